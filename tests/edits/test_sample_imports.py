"""Every file of tests/inputs, through a real project."""

import json
from pathlib import Path

import pytest

from pipeline import Project, UserError

INPUTS = Path(__file__).parents[1] / "inputs"
CASES = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))
REPAIRED = "half-emoji.jsonl"  # its case allows a repair in place of a refusal


@pytest.fixture
def project(tmp_path):
    return Project.init(tmp_path / "project", INPUTS / "categories.txt", encoder="none")


def cases_with(key):
    return [name for name, case in CASES.items() if key in case and name != REPAIRED]


@pytest.mark.parametrize("name", cases_with("queries"))
def test_queries(name, project, pool_of):
    project.import_data(queries=INPUTS / name)
    pool = pool_of(project)
    assert list(pool) == CASES[name]["queries"]
    assert list(pool.values()) == CASES[name].get("counts", list(pool.values()))


@pytest.mark.parametrize("name", cases_with("labels"))
def test_labels(name, project, pool_of, labels_of):
    project.import_data(labels=INPUTS / name)
    assert labels_of(project) == CASES[name]["labels"]
    assert pool_of(project).keys() >= CASES[name]["labels"].keys()


@pytest.mark.parametrize("name", cases_with("error_names"))
def test_a_refusal_leaves_the_project_unchanged(name, project):
    data = project.folder / "work.lmdb" / "data.mdb"
    before = data.read_bytes()
    with pytest.raises(UserError) as refusal:
        project.import_data(
            **{"queries": INPUTS / "repeats.txt", CASES[name]["as"]: (INPUTS / "lost-tab.tsv", INPUTS / name)}
        )
    assert all(part in str(refusal.value) for part in CASES[name]["error_names"])
    assert data.read_bytes() == before


def test_an_unanswered_row_joins_the_pool_unlabelled(project):
    project.import_data(labels=INPUTS / "doccano.jsonl")
    assert (project.status().queries, project.status().labeled) == (3, 2)


@pytest.mark.parametrize("name", [REPAIRED, "looks-active.txt", "odd-but-real.txt"])
@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".xlsx", ".parquet", ".jsonl", ".ft"])
def test_odd_texts_survive_export_and_import(name, suffix, project, tmp_path, pool_of, labels_of):
    project.import_data(queries=INPUTS / name)
    for text in pool_of(project):
        project.label(text, ["Living\\Food & Cooking", "Living\\Travel"])
    project.export(tmp_path / f"labels{suffix}")
    fresh = Project.init(tmp_path / "fresh", INPUTS / "categories.txt", encoder="none")
    fresh.import_data(labels=tmp_path / f"labels{suffix}")
    assert labels_of(fresh) == labels_of(project)
    assert pool_of(fresh) == pool_of(project)
