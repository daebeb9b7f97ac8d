"""Every version must open a project written in store format 1. Change the code, never the fixture."""

import tarfile
from pathlib import Path

import pytest

from pipeline import Project

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1.tar.gz"


@pytest.fixture
def project(tmp_path):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    return Project(tmp_path)


def test_all_of_peoples_work_is_there(project, pool_of, labels_of):
    once = ["café", "tennis shoes", "coupons", "laptops", "rome", "pasta"]
    assert pool_of(project) == {"Cheap Flights": 2} | dict.fromkeys(once, 1)
    assert labels_of(project) == {
        "Cheap Flights": ["Travel"],
        "café": ["Food"],
        "tennis shoes": ["Sports\\Tennis"],
        "coupons": ["Deals"],
        "laptops": [],
    }
    categories = {each.name: each.keywords for each in project.categories.all()}
    assert categories == {"Travel": ("flights", "hotels"), "Food": (), "Sports\\Tennis": (), "Deals": ()}

    snapshot = project.workspace.snapshot()
    labels = snapshot.labels
    assert (labels.skipped, labels.audited, labels.tokens) == ({7}, {2}, {"request-1": 1})
    assert labels.standing(1, settled=False) == {"ann": (1,), "bo": (0,)}
    assert [(judge.name, judge.answers) for judge in snapshot.pool.judges] == [("gold.tsv", {8: (2,), 5: (0, 1)})]
    assert list(project.status().imports) == [1, 2, 3, 4]
    with project.workspace.work.read() as work:
        assert (work.queue().waiting, work.queue().arms) == ((7,), {0: "picked", 7: "random"})
        assert work.solution().membership == snapshot.pool.membership
        assert work.solution().clusters.tolist() == [0, 1, 0, 1, -1, 0, 1]


def test_the_work_goes_on(project, tmp_path):
    (tmp_path / "labels.csv").write_text("query,category,labeler\ncafé,Food,ann\n", "utf-8")
    (tmp_path / "gold.tsv").write_text("wimbledon\tTennis\nrome\tTravel\tFood\n")
    assert [
        each.repeated for each in project.import_data(labels=tmp_path / "labels.csv", gold=tmp_path / "gold.tsv")
    ] == [False, True]
    project.label("pasta", ["Food"])
    evaluation = project.evaluate()
    assert (evaluation.labels, evaluation.queries) == (5, 2)
