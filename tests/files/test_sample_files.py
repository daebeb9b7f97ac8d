"""The files in tests/inputs, and the public data where it is present."""

import json
from collections import Counter
from pathlib import Path

import pytest

from pipeline.errors import UserError
from pipeline.files.read.readers import read_categories, read_keywords
from pipeline.files.records import Reading, ReadOptions
from pipeline.normalise import category_key, query_key

INPUTS = Path(__file__).parents[1] / "inputs"
CASES = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))
DATA = Path(__file__).parents[3] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data is not here")


def categories(path):
    return [each.name for each in read_categories(path, ReadOptions(), Reading())]


def cases_with(key):
    return [name for name, case in CASES.items() if key in case and name != "half-emoji.jsonl"]


@pytest.mark.parametrize("name", cases_with("queries"))
def test_queries(name, read):
    found = Counter(map(query_key, read.queries(INPUTS / name)))
    assert list(found) == [query_key(text) for text in CASES[name]["queries"]]
    assert list(found.values()) == CASES[name].get("counts", [1] * len(found))


@pytest.mark.parametrize("name", cases_with("labels"))
def test_labels(name, read):
    found = {}
    for text, chosen in read.labels(INPUTS / name, categories(INPUTS / "categories.txt")):
        if chosen is not None:
            found.setdefault(text, []).extend(chosen)
    assert found == CASES[name]["labels"]


@pytest.mark.parametrize("name", cases_with("error_names"))
def test_refusals(name, read):
    with pytest.raises(UserError) as refusal:
        (read.labels if CASES[name]["as"] == "labels" else read.queries)(INPUTS / name)
    assert all(part in str(refusal.value) for part in CASES[name]["error_names"])


def test_repairs_are_reported(read):
    assert read.queries(INPUTS / "half-emoji.jsonl") == ["cheap flights", "party ideas \ufffd"]
    assert "line 2" in read.notes
    read.labels(INPUTS / "lost-tab.tsv")
    assert "Repaired" in read.notes and "line 1" in read.notes


def test_reports_count_impressions_and_say_so(read):
    assert read.counted(INPUTS / "ads-report-excel.csv") == [("cheap flights", 1204), ("total gym price", 8)]
    assert '"Impr.", not "Clicks"' in read.notes
    assert [count for _, count in read.counted(INPUTS / "ads-report.csv", count_column="clicks")] == [12, 0]


@needs_data
@pytest.mark.parametrize(
    ("name", "listing", "rows"),
    [
        ("kdd2005/CategorizedQuerySample.txt", "Categories.txt", 111),
        *((f"kdd2005/labeler{judge}.txt", "Categories.txt", 800) for judge in (1, 2, 3)),
        ("banking77/train.csv", "categories.txt", 10003),
        ("banking77/test.csv", "categories.txt", 3080),
    ],
)
def test_public_labels(name, listing, rows, read):
    labels = read.labels(DATA / name, categories((DATA / name).with_name(listing)))
    assert len(labels) == rows
    assert all(chosen for _, chosen in labels)
    assert read.queries(DATA / name) == [text for text, _ in labels]


@needs_data
@pytest.mark.parametrize("name", ["train.csv", "test.csv"])
@pytest.mark.parametrize(("listing", "depth"), [("categories.txt", 1), ("subcategories.txt", 3)])
def test_magnetic_is_read_at_the_projects_depth(name, listing, depth, read):
    rows = read.rows(DATA / "magnetic" / name, categories(DATA / "magnetic" / listing))
    assert all(len(row.categories) == 1 and row.count is not None for row in rows)
    assert max(row.categories[0].count("\\") + 1 for row in rows) == depth


@needs_data
def test_web_queries_and_keywords(read):
    path = DATA / "web-queries" / "queries.txt"
    assert read.queries(path) == path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    known = {category_key(name): name for name in categories(DATA / "kdd2005" / "Categories.txt")}
    keywords = read_keywords(DATA.parent / "kdd-keywords.tsv", known, ReadOptions(), Reading())
    assert len(keywords) == 67
    assert keywords["Computers\\Hardware"][:2] == ["laptop", "printer"]
