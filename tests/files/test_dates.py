"""When and where queries occurred, and how a file's rows add up."""

import datetime

import openpyxl
import pandas as pd
import pytest

from pipeline import ReadOptions, UserError
from pipeline.data.edits.incoming import read_file
from pipeline.data.state.taxonomy import Taxonomy
from pipeline.files.records import Reading
from pipeline.progress import silent


def incoming(source, **options):
    return read_file("queries", source, ReadOptions(**options), Taxonomy([]), None, silent, Reading())


def entries(source, **options):
    file = incoming(source, **options)
    found, texts = file.occurrences, file.texts.to_pylist()
    rows = zip(found.queries, found.days, found.segments, found.counts, strict=True)
    return [(texts[query], str(day), (*found.segment_names, None)[segment], n) for query, day, segment, n in rows]


def days(source, **options):
    return [day for _, day, _, _ in entries(source, **options)]


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-01-31",
        "2024/1/31",
        "2024-01-31 23:59:59",
        "2024-01-31T23:10:00.123Z",
        "2024-01-31T01:00:00+09:00",
        "2024-01-31 10:00:00 UTC",
        "20240131",
        "31.01.2024",
        "31.01.24",
        "31/01/2024",
        "1/31/2024",
        "1/31/24 11:05 PM",
        "Jan 31, 2024",
        "Wed, Jan 31, 2024",
        "31 January 2024",
        "31-Jan-24",
        "January 31st, 2024",
        "31. Januar 2024",
        "31 janv. 2024",
        "31 de enero de 2024",
        "2024年1月31日",
    ],
)
def test_a_date_is_recognised_by_its_value(spelling, file):
    assert days(file("a.csv", f"query;whenever\na;{spelling}\n")) == ["2024-01-31"]


@pytest.mark.parametrize("spelling", ["2024-01", "Jan 2024", "01/2024", "202401", "Jan-24", "45292", "1704067200000"])
def test_months_and_numbers_under_a_heading_for_dates(spelling, file):
    assert days(file("a.csv", f"query,month\na,{spelling}\n")) == ["2024-01-01"]


@pytest.mark.parametrize("value", ["45292", "1.2.10", "2019.5", "may", "3/4", "12345678"])
def test_other_values_are_no_dates(value, file):
    assert incoming(file("a.csv", f"query,other\na,{value}\n")).occurrences is None


def test_typed_dates(tmp_path):
    frame = pd.DataFrame({"query": ["a", "b"], "at": pd.to_datetime(["2024-01-31 23:00", None], utc=True)})
    frame.to_parquet(tmp_path / "a.parquet")
    book = openpyxl.Workbook()
    for row in (["query", "at"], ["a", datetime.date(2024, 1, 31)], ["b", None]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert days(frame) == days(tmp_path / "a.parquet") == days(tmp_path / "a.xlsx") == ["2024-01-31", "NaT"]


def test_the_whole_column_settles_whether_the_day_comes_first(file):
    start = "query,date\n" + "a,1/2/2024\n" * 30_000
    assert days(file("a.csv", start + "b,13/2/2024\n")) == ["2024-02-01", "2024-02-13"]
    assert days(file("a.csv", start + "b,2/13/2024\n")) == ["2024-01-02", "2024-02-13"]
    path = file("a.csv", start)
    with pytest.raises(UserError, match="line 2.*1/2/2024.*--date-order"):
        incoming(path)
    assert days(path, date_order="mdy") == ["2024-01-02"]
    assert incoming(path, date_column="none").occurrences is None


@pytest.mark.parametrize("last", ["1/13/2024", "soon", "30/2/2024"])
def test_a_bad_date_is_refused_with_its_line(last, file):
    with pytest.raises(UserError, match=f"line 4.*{last}.*--date-column"):
        incoming(file("a.csv", f"query,date\na,13/1/2024\nb,14/1/2024\nc,{last}\n"))


def test_a_whole_file_can_be_dated_and_a_segment_named(file):
    path = file("a.csv", "query,shop\na,North\na,NORTH\na,\n")
    assert incoming(path).occurrences is None
    expected = [("a", "2024-03-01", None, 1), ("a", "2024-03-01", "North", 2)]
    assert entries(path, date="2024-03", segment_column="shop") == expected
    with pytest.raises(UserError, match="--date"):
        incoming(path, date="1/2/2024")


@pytest.mark.parametrize(
    ("heading", "first"), [("Search Volume", 400), ("Searches", 400), ("Hakumäärä", 400), ("Clicks", 800)]
)
def test_a_volume_counts_once_for_each_date_and_segment(heading, first, file):
    places = ["2024-01,UK", "2024-01,UK", "2024-01,US", "2024-02,UK"]
    rows = "".join(f"a,/page{at},{place},400\n" for at, place in enumerate(places))
    path = file("a.csv", f"Keyword,URL,Month,Country,{heading}\n{rows}")
    assert entries(path) == [
        ("a", "2024-01-01", "UK", first),
        ("a", "2024-01-01", "US", 400),
        ("a", "2024-02-01", "UK", 400),
    ]
    assert incoming(path).counts.tolist() == [first + 800]


@pytest.mark.parametrize("heading", ["Updated", "Timestamp"])
def test_the_day_of_a_crawl_does_not_repeat_a_volume(heading, file):
    path = file("a.csv", f"Keyword,Volume,{heading}\na,400,2024-01-01\na,400,2024-01-09\n")
    assert incoming(path).counts.tolist() == [400]


def test_counts_add_up_exactly_or_are_refused(file):
    assert incoming(file("a.csv", "query,count\n" + f"a,{10**15 - 1}\n" * 11)).counts.tolist() == [11 * (10**15 - 1)]
    with pytest.raises(UserError, match="add up to more"):
        incoming(file("a.csv", "query,count\n" + f"a,{10**15}\n" * 10_000))


def test_a_month_of_bing_queries(shared_data):
    path = shared_data / "bing-2020" / "january.tsv"
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").split("\n")[1:-1]]
    found = incoming(path).occurrences
    assert found.counts.sum() == len(rows)
    assert set(map(str, found.days)) == {row[0] for row in rows}
    assert set(found.segment_names) == {row[3] for row in rows} - {""}
