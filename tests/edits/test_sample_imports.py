"""Every file of tests/inputs, through a real project."""

import json
from pathlib import Path

import pytest

from pipeline import Project, ReadOptions, UserError

INPUTS = Path(__file__).parents[1] / "inputs"
CASES = {
    folder + name: case
    for folder in ("", "exports/")
    for name, case in json.loads((INPUTS / folder / "expected.json").read_text(encoding="utf-8")).items()
}
REPAIRED = "half-emoji.jsonl"  # its case allows a repair in place of a refusal


@pytest.fixture
def name():
    return "doccano.jsonl"


@pytest.fixture
def project(name, tmp_path):
    categories = (INPUTS / name).with_name(CASES[name].get("project", "categories.txt"))
    return Project.init(tmp_path / "project", categories, encoder="none")


def cases_with(key):
    return [name for name, case in CASES.items() if key in case and name != REPAIRED]


@pytest.mark.parametrize("name", cases_with("queries"))
def test_queries(name, project, pool_of):
    options = ReadOptions(text_column=CASES[name].get("options", [None])[-1])
    summary = str(project.import_data(queries=INPUTS / name, options=options)[0])
    assert "Took no counts" not in summary or "counts" not in CASES[name]
    pool = pool_of(project)
    assert list(pool) == CASES[name]["queries"]
    assert list(pool.values()) == CASES[name].get("counts", list(pool.values()))


@pytest.mark.parametrize("name", cases_with("labels"))
def test_labels(name, project, pool_of, labels_of):
    project.import_data(labels=INPUTS / name)
    assert labels_of(project) == CASES[name]["labels"]
    assert pool_of(project).keys() >= CASES[name]["labels"].keys()


@pytest.mark.parametrize("name", cases_with("categories"))
def test_categories(name, tmp_path):
    project = Project.init(tmp_path / "project", INPUTS / name, encoder="none")
    assert [category.name for category in project.categories.all()] == CASES[name]["categories"]


@pytest.mark.parametrize("name", cases_with("error_names"))
def test_a_refusal_leaves_the_project_unchanged(name, project):
    data = project.folder / "work.lmdb" / "data.mdb"
    before = data.read_bytes()
    good = INPUTS / ("exports/one-hot.csv" if "/" in name else "lost-tab.tsv")
    with pytest.raises(UserError) as refusal:
        project.import_data(**{"queries": INPUTS / "repeats.txt", CASES[name]["as"]: (good, INPUTS / name)})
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


def test_a_list_of_paths_is_several_files(project, pool_of):
    paths = [INPUTS / "repeats.txt", INPUTS / "search-console.csv"]
    with pytest.raises(UserError, match="names a file"):
        project.import_data(queries=list(map(str, paths)))
    assert len(project.import_data(queries=paths)) == 2
    assert "hotels, rome" in pool_of(project)


def test_a_dry_run_shows_the_rows_and_stores_nothing(project, cli, file):
    log = file("log.csv", "day,query,country,clicks", "31.01.2024,tea,UK,1200", "31.01.2024,Tea,UK,4")
    shown = cli("import", project.folder, "--dry-run", "--queries", log, "--labels", INPUTS / "lost-tab.tsv").stdout
    assert "tea 1,204 2024-01-31 UK" in " ".join(shown.split())
    assert "total count of 1,204" in shown and "Living\\Travel; Shopping\\Bargains" in shown
    assert not project.status().imports
