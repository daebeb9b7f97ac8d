import numpy as np
import pytest

from pipeline import Project
from pipeline.evaluation.levels import confusions, level_scores
from pipeline.model.tree import CategoryTree
from pipeline.numerics.metrics import Judged

NAMES = ["Home\\Garden\\Tools", "home\\Garden\\Seeds", "Home\\Kitchen", "Home", "Cars"]


@pytest.mark.parametrize(
    ("exclusive", "expected"), [(True, [0.9, 0.7, 0.4]), (False, [1 - 0.6 * 0.7 * 0.81, 0.58, 0.4])]
)
def test_a_branch_is_as_likely_as_its_categories_together(exclusive, expected):
    probabilities = np.array([[0.4, 0.3, 0.1, 0.1, 0.1]] * 2)
    found = CategoryTree(NAMES).above(np.array([0, 4]), probabilities, exclusive)
    assert found == pytest.approx(np.array([expected, [0.1] * 3]))


def test_scores_rise_towards_the_top_and_confusions_are_counted():
    given, truth = (np.eye(5, dtype=bool)[each] for each in ([0, 0, 0, 2, 4], [1, 1, 0, 0, 3]))
    judges = [Judged(np.arange(5), truth)]
    assert [each.f1 for each in level_scores(NAMES, given, judges, None)] == pytest.approx([0.8, 0.6, 0.2])
    assert level_scores(list("abcde"), given, judges, None) == []
    first = confusions(NAMES, given, judges)[0]
    assert (first.wanted, first.given, first.queries) == (NAMES[1], NAMES[0], 2)


def test_an_unsure_category_gives_way_to_the_deepest_sure_branch(tmp_path, cli):
    leaves = [
        f"Garden\\{kind}\\{leaf}"
        for kind, leaves in (("Tools", ["Spades", "Rakes", "Hoes"]), ("Seeds", ["Tomato", "Bean"]))
        for leaf in leaves
    ]
    project = Project.init(tmp_path / "project", [*leaves, "Cars\\Tyres", "Cars\\Oil"], max_labels=1, encoder="none")
    project.import_data(queries=["spades", "rakes", "tomato seeds", "tyres", "oil", "bean", "hoes"])
    project.pack(tmp_path / "model")
    printed = cli("predict", tmp_path / "model", "--parents", input="spades\nspades rakes hoes\n").stdout
    sure, branch = (line.split("\t")[1] for line in printed.splitlines())
    assert (sure, branch) == (leaves[0], "Garden\\Tools")
    (cautious,) = project.predict("spades rakes hoes", precision=0.7, parents=True)
    assert cautious.categories == ("Garden\\Tools",) and cautious.probabilities[0] >= 0.7
