"""Every version must open a project written in store format 1. Change the code, never the fixture."""

import random
import shutil
import tarfile
from pathlib import Path

import pytest

from pipeline import Project, StoreError, UserError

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


def stored_format(project):
    with project.workspace.work.environment.read() as values:
        return values.get("format", int)


@pytest.mark.parametrize("change", ["save", "forget"])
def test_the_first_change_migrates_it_whole(project, pool_of, labels_of, change):
    before = project.status(), project.workspace.snapshot().labels.entries
    with pytest.raises(UserError):
        project.label("pasta", ["No such category"])
    assert stored_format(project) == 1
    if change == "save":
        project.categories.add("Travel")
    else:
        project.forget("never seen")
    project = Project(project.folder)
    assert stored_format(project) == 2
    assert (project.status(), project.workspace.snapshot().labels.entries) == before
    test_all_of_peoples_work_is_there(project, pool_of, labels_of)


def test_its_files_are_recognised_after_merges_and_other_settings(project, tmp_path):
    (tmp_path / "a.csv").write_text("query,category,labeler\ncafé,Food,ann\ncoupons,Bargains,ann\n", "utf-8")
    (tmp_path / "gold.tsv").write_text("wimbledon\tTennis\nrome\tTravel\tFood\n")
    (tmp_path / "keywords.tsv").write_text("Travel\tflights\thotels\n")
    queries = [
        "Cheap Flights",
        "café",
        "cheap flights",
        "tenis shoes",
        "coupons",
        "laptops",
        "rome",
        "a secret",
        "pasta",
    ]
    project.forget("coupons")
    project.categories.merge("Travel", "Food")
    project.configure(max_labels=1)
    summaries = project.import_data(queries, *(tmp_path / name for name in ("a.csv", "gold.tsv", "keywords.tsv")))
    assert [each.repeated for each in summaries] == [True] * 4
    with pytest.raises(UserError, match="was imported"):
        project.export(tmp_path / "gold.tsv")


@pytest.mark.parametrize("stored", [1, 2])
def test_a_flipped_bit_in_any_key_is_noticed(project, tmp_path_factory, stored):
    if stored == 2:
        project.label("pasta", ["Food"])
    project.backup(sound := tmp_path_factory.mktemp("sound") / "project")
    with project.workspace.work.read() as work:
        keys = work.values.all_keys()
    data, rng = (sound / "work.lmdb/data.mdb").read_bytes(), random.Random(0)
    for key in keys:
        for place in (rng.randrange(len(key)), len(key) - 1):
            flipped = key[:place] + bytes([key[place] ^ 1 << rng.randrange(3)]) + key[place + 1 :]
            folder = shutil.copytree(sound, tmp_path_factory.mktemp("damaged") / "project")
            (folder / "work.lmdb/data.mdb").write_bytes(data.replace(key, flipped))
            with pytest.raises(StoreError, match="damaged"):
                Project(folder)
