"""How several people's answers become one."""

import pytest

from pipeline.data.state.voting import combine, combine_with_imports


def test_several_peoples_answers_are_combined_by_vote():
    assert combine([(0, 1), (0, 2), (0, 1)], 5) == (0, 1)
    assert combine([(), (), (1,)], 5) == ()
    assert combine([(0,), (1,), (2,)], 5) == (2,)
    assert combine([(0,), (1,)], 1) == (1,)


@pytest.mark.parametrize("most", [1, 5])
@pytest.mark.parametrize("held", [(), (0,), (0, 1)])
@pytest.mark.parametrize("imported", [(), (0,), (2,), (2, 3)])
def test_one_imported_answer_never_changes_a_persons_but_two_outvote_it(held, imported, most):
    held, imported = held[:most], imported[:most]
    assert combine_with_imports([held], [imported], most) == held
    assert combine_with_imports([held], [imported, imported], most) == imported
