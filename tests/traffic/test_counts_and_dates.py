import pandas as pd
import pytest

from pipeline import Project, ReadOptions


def export(days, site="uk", counts=(5, 3)):
    rows = [
        (query, count, f"2024-01-{day:02}", site)
        for day in days
        for query, count in zip(("flights", "tennis"), counts, strict=True)
    ]
    return pd.DataFrame(rows, columns=["query", "count", "date", "site"])


def test_predictions_for_the_pool_add_up_to_the_upload(make, tmp_path):
    counts = {"flights": 10**15, "tennis": 0, "hotels": 2}
    project = make(pd.DataFrame({"query": [*counts, "Hotels"], "count": [*counts.values(), 5]}))
    project.import_data(labels=pd.DataFrame({"query": ["pie"], "category": ["Home\\Recipes"]}))
    project.predict_to(tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv").set_index("query")["count"].to_dict()
    assert written == counts | {"hotels": 7, "pie": 0}


def test_days_that_two_exports_repeat_count_once_whichever_is_undone(make, pool_of):
    project = make(pd.concat([export(range(1, 10)), export([10], counts=(2, 1))]))  # exported during the 10th
    (summary,) = project.import_data(queries=export(range(6, 16), "UK"))
    assert "35 of this file's 80 occurrences were there already" in str(summary)
    project.import_data(queries=export(range(8, 13)))
    assert pool_of(project) == {"flights": 75, "tennis": 45}
    project.undo_import(2)
    assert pool_of(project) == {"flights": 60, "tennis": 36}
    project.undo_import(1)
    assert pool_of(project) == {"flights": 25, "tennis": 15}


@pytest.mark.parametrize(("site", "is_told"), [("uk", True), ("de", False)])
def test_other_rows_of_the_same_day_are_added(make, pool_of, site, is_told):
    project = make(export([1]))
    (summary,) = project.import_data(queries=export([1], site, (4, 9)))
    assert pool_of(project) == {"flights": 9, "tennis": 12} and ("counts were added" in str(summary)) == is_told


@pytest.mark.parametrize("left_out", [["site"], ["site", "date"]])
def test_a_possible_overlap_that_cannot_be_told_is_mentioned(make, left_out):
    (summary,) = make(export([1, 2])).import_data(queries=export([2, 3]).drop(columns=left_out))
    assert "counts were added" in str(summary)


def test_dates_and_segments_follow_merging_erasing_undoing_and_backup(make, tmp_path):
    project = make(export([1, 2]))
    rows = pd.DataFrame({"query": ["tenis", "secret"], "count": [4, 6], "site": ["UK", "private-site"]})
    project.import_data(queries=rows, options=ReadOptions(date="2024-02"))
    project.correct({"tenis": "tennis"})
    project.forget(["secret"])
    project.label("tennis", ["Home\\Tennis"])
    project.label("flights", [])
    project.backup(tmp_path / "copy")

    def tennis(of, by):
        return {row.group: row.share for row in of.shares(by) if row.category == "Home\\Tennis"}

    assert tennis(Project(tmp_path / "copy"), "month") == {"2024-01": 0.375, "2024-02": 1}
    assert tennis(project, "segment") == pytest.approx({"uk": 0.5})
    assert not any(b"private-site" in path.read_bytes() for path in project.folder.rglob("*") if path.is_file())
    project.undo_import(2)
    assert tennis(project, "day") == {"2024-01-01": 0.375, "2024-01-02": 0.375}
