"""A corrected query keeps its labels, its counts and its earlier spellings."""

import pytest

from pipeline import UserError
from pipeline.data.edits.answers import save_answers
from pipeline.data.edits.spellings import correct_queries, people_answers_by_key

TRAVEL, FOOD, BARGAINS = "Living\\Travel", "Living\\Food & Cooking", "Shopping\\Bargains"


@pytest.fixture
def project(tiny):
    tiny.label("cheap flights", [TRAVEL])
    tiny.label("coupon codes", [BARGAINS])
    return tiny


def test_a_correction_keeps_labels_and_counts(project, pool_of, labels_of):
    project.import_data(queries=["coupon codes"] * 2)
    project.train()
    project.correct({"Coupon Codes": "voucher  deals"})
    assert (labels_of(project)["voucher deals"], pool_of(project)["voucher deals"]) == ([BARGAINS], 3)
    assert "coupon codes" not in pool_of(project)
    assert "train" in project.status().stale


def test_earlier_spellings_are_still_the_same_query(project, pool_of):
    project.correct({"coupon codes": "vouchers"})
    project.correct({"vouchers": "voucher deals"})
    (summary,) = project.import_data(queries=["Coupon codes", "vouchers", "voucher deals"])
    assert (summary.new_queries, pool_of(project)["voucher deals"]) == (0, 4)
    answers = people_answers_by_key(project.workspace, project.workspace.snapshot())
    assert answers["coupon codes"] == answers["vouchers"] == answers["voucher deals"] == (BARGAINS,)
    assert project.predict(["coupon codes"])[0].by_people
    project.correct({"voucher deals": "coupon codes"})
    assert pool_of(project)["coupon codes"] == 4


def test_correcting_to_another_querys_spelling_merges_the_two(project, pool_of, labels_of):
    project.import_data(queries=["chep flights", "cheap flihgts"])
    project.label("chep flights", [FOOD], "bo")
    for _ in range(2):
        correct_queries(project.workspace, {6: "Cheap Flights", 7: "cheap flights"})
    assert (pool_of(project)["cheap flights"], len(pool_of(project))) == (3, 6)
    assert project.desk.team().disagreements[0].answers == {"me": (TRAVEL,), "bo": (FOOD,)}
    assert project.import_data(queries=["chep flights"])[0].new_queries == 0
    with pytest.raises(UserError, match="merged"):
        save_answers(project.workspace, [6], [FOOD], "bo", "screen")
    project.undo_import(2)
    assert pool_of(project)["cheap flights"] == 2
    assert project.predict(["x"])


def test_an_answer_and_its_spelling_are_saved_together_or_not_at_all(project, labels_of):
    before = labels_of(project)
    with pytest.raises(UserError, match="characters"):
        save_answers(project.workspace, [0], [FOOD], "me", "review", spelling=" ")
    with pytest.raises(UserError, match='me answered "cheap flights"'):
        save_answers(project.workspace, [0], [FOOD], "me", "review", seen=0, spelling="cheap bites")
    assert labels_of(project) == before
    save_answers(project.workspace, [0], [FOOD], "me", "review", seen=2, spelling="cheap bites")
    assert labels_of(project) == {"cheap bites": [FOOD], "coupon codes": [BARGAINS]}


@pytest.mark.parametrize(
    "corrections",
    [{"coupon codes": " "}, {"unknown": "x"}, {"coupon codes": "tennis shoes", "tennis shoes": "coupon codes"}],
)
def test_refused_corrections_change_nothing(project, pool_of, corrections):
    before = pool_of(project)
    with pytest.raises(UserError):
        project.correct(corrections)
    assert pool_of(project) == before
