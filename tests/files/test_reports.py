"""Exports of search tools: their counts, and the rows that are not data."""

import io
import zipfile
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.errors import UserError

BOTH = [("a", 90), ("b", 240)]


@pytest.mark.parametrize(
    "content",
    [
        "query,Last 28 days Impressions,Previous 28 days Impressions\na,90,1\nb,240,2\n",
        "query,Impressions change,Impr. (Top) %,Clicks,Total impressions\na,1,50%,3,90\nb,2,0%,4,240\n",
        "Terme de recherche;Clics;Impressions\na;1;90\nb;2;240\n",
        "Hakulauseke,Klikkaukset,Näyttökerrat,CTR,Sijainti\na,9,90,10%,2\nb,12,240,5%,3\n",
        "Sökfråga;Visningar;Klick;CTR\na;90;9;0,1\nb;240;12;0,05\n",
        "search_term,word count,Sessions\na,1,90\nb,1,240\n",
        "#,Keyword,KD,Global volume,Volume\n1,a,5,900,90\n2,b,6,900,240\n",
        "Page,Keywords,Top keyword,Top keyword: Volume\n/x,3,a,90\n/y,4,b,240\n",
        "Report,January 2026\nOrganic search query,Position,Organic clicks\na,1.5,90\nb,2.5,240\n",
        "query|count\na|90\nb|240\n",
        "a,90\nb,240\nTotal,330\n",
        "Label,Searches\na,90\nb,240\n",
        "query,count\na,90.00\nb,2.4e2\n",
    ],
)
def test_counts_are_found_by_heading_or_by_shape(content, file, read):
    assert read.counted(file("a.csv", content)) == BOTH


def test_the_number_that_a_report_is_sorted_by_is_its_count(file, read):
    assert read.counted(file("a.csv", "Haku,Määrä\na,240\nb,90\nc,7\n")) == [("a", 240), ("b", 90), ("c", 7)]


@pytest.mark.parametrize("heading", ["stars", "word count", "PopularityScore", "Määrä"])
def test_numbers_that_are_not_taken_are_pointed_out(heading, file, read):
    assert read.counted(file("a.csv", f"query,{heading}\na,3\nb,9\nc,1\n")) == [(text, None) for text in "abc"]
    assert f'Took no counts, so each row counts once. If they are in column "{heading}"' in read.notes


@pytest.mark.parametrize(
    ("cells", "counts"),
    [
        (["1.2K", "3,5 k", "2M"], [1200, 3500, 2_000_000]),
        (["125.000", "1200.000"], [125, 1200]),
        (["125.000", "7"], [125_000, 7]),
        (["--", "", "n/a", "0"], [0, 1, 1, 0]),
    ],
)
def test_spellings_of_counts(cells, counts, file, read):
    path = file("a.csv", "query;count\n" + "".join(f"q{at};{cell}\n" for at, cell in enumerate(cells)))
    assert [count for _, count in read.counted(path)] == counts


@pytest.mark.parametrize("fraction", [1.234, Decimal("1.234")])
def test_a_typed_fraction_is_never_read_as_thousands(fraction, tmp_path, read):
    pq.write_table(pa.table({"query": list("abc"), "count": [type(fraction)(7)] * 2 + [fraction]}), tmp_path / "a.pq")
    with pytest.raises(UserError, match="row 3.*1.234"):
        read.counted(tmp_path / "a.pq")
    assert read.counted(pd.DataFrame({"query": ["a"], "count": [Decimal("125.000")]})) == [("a", 125)]


@pytest.mark.parametrize(
    "content",
    [
        "query,clicks\na,90\nb,240\nTotal,330\n",
        "query,clicks\nTotal,330\na,90\nb,240\n",
        "query,clicks\na,90\nb,240\nИтого,330\n\n",
        "query,clicks\na,90\nb,240\nGrand Total,1000\n",
        "query,clicks,impr\na,7,90\nb,12,240\nKokku,19,330\n",
        "query,clicks\na,90\nb,240\nKokku: päringud,330\nKokku: konto,900\n",
        "query,campaign,clicks\na,x,90\nb,y,240\nTotal: Account,--,900\n",
        "query,clicks\na,90\nShoes Total,90\nb,240\nHats Total,240\nGrand Total,330\n",
        "query,clicks\na,90\nTotal,90\n\nquery,clicks\nb,240\nTotal,240\n",
        "# Account: Acme, Inc\n# 2026\nquery,clicks\na,90\n# a remark\nb,240\n",
        "query,clicks\na,90\nb,240\n\nCountries\nCountry,Users,Sessions\nChile,4,5\n",
        "query,clicks\na,90\nb,240\n,\nCountry,Users\nChile,4\n",
        "# x\nNth day,Users\n"
        + "1,5\n" * 300
        + "\n# y\nSearch term,Event count\na,90\nb,240\n\n# z\nCity,Users\nc,1\n",
        "query,clicks\na,90\nb,240\nTotal,330\n\nMade on Monday\n",
        "```csv\nquery,clicks\na,90\nb,240\n```\n",
        "query,clicks\na,90\nb,240\n합계: 검색어,330\n전체: 계정,900\n",
        "query,clicks\n\na,90\n\nb,240\n\n",
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_only_the_table_is_read(name, content, file, read):
    assert read.counted(file(name, content)) == BOTH


@pytest.mark.parametrize(
    "rows",
    [
        ["a,1", "b,2", "c,3"],
        ["a,100", "b,200", "c,300", "d,600"],
        ["a,1", "b,2", "Total: 3 items missing,5"],
        ["a,1", "b,2", "Total: 3 items missing,3"],
        ["a,5", "b,2", "wrong total,7"],
        ["total,900", "a,5", "total gym,2"],
        ["a,9", "b,5", "Total,2"],
        ["a,1", "Re: hello,1", "Re: hello again,1"],
        ["# of days in a year,4", "#1 hits,3", "#,2"],
    ],
)
def test_rows_that_only_look_like_totals_or_comments_stay(rows, file, read):
    assert read.queries(file("a.csv", "\n".join(["query,count", *rows]))) == [row.split(",")[0] for row in rows]


def test_a_total_under_many_blocks_of_rows(file, read):
    rows = "".join(f"q{number},{number}\n" for number in range(45_000))
    assert len(read.queries(file("a.csv", f"query,clicks\n{rows}Kokku,{sum(range(45_000))}\n"))) == 45_000
    assert "totals: line 45002" in read.notes


@pytest.mark.parametrize(
    "content",
    [
        "T-1,pizza cold\nT-2,hotel\n",
        "https://example.com/a,pizza cold\nhttps://example.com/b,hotel\n",
        "2026-01-01,pizza cold\n2026-01-02,hotel\n",
        "Tickets\n\nT-1,pizza cold\nT-2,hotel\n",
        "sep=;\n# Exported today\nT-1;pizza cold\nT-2;hotel\n",
        "Ticket,Body\nT-1,pizza cold\nT-2,hotel\n",
    ],
)
def test_a_first_row_like_the_others_is_no_header(content, file, read):
    assert read.queries(file("a.csv", content)) == ["pizza cold", "hotel"]


def test_a_guessed_header_is_announced_and_can_be_overruled(file, read):
    path = file("a.csv", "pizza,ann\nhotel,bob\ntea,cy\n")
    assert read.queries(path, text_column="1") == ["hotel", "tea"]
    assert "--header-row" in read.notes
    assert read.queries(path, text_column="1", header_row=0) == ["pizza", "hotel", "tea"]
    assert read.queries(path, text_column="hotel", header_row=2) == ["tea"]
    with pytest.raises(UserError, match="no row 9"):
        read.queries(path, header_row=9)


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def test_search_consoles_zip(file, read):
    members = {
        "Countries.csv": "Country,Clicks,Impressions\nChile,1,2\n",
        "Queries.csv": "Top queries,Clicks,Impressions\na,1,90\nb,2,240\n",
        "Filters.csv": "Filter,Value\nSearch type,Web\nQuery,+a\n",
        "__MACOSX/._Queries.csv": "query\nx\n",
    }
    path = file("a.zip", zipped(members))
    assert read.counted(path) == BOTH
    assert read.queries(path, sheet="countries") == ["Chile"]
    with pytest.raises(UserError, match="x.csv.*y.csv.*--sheet"):
        read.queries(file("b.zip", zipped({"x.csv": "query\na\n", "y.csv": "query\nb\n"})))
    with pytest.raises(UserError, match="damaged"):
        read.queries(file("c.zip", zipped(members)[:-30]))
    with pytest.raises(UserError, match="unpacks to more than"):
        read.queries(file("d.zip", zipped({"a.txt": b" " * 110_000_000})))


@pytest.mark.parametrize(
    "content",
    [
        '{"train": ["a"], "test": ["b"]}',
        '{"train": [{"text": "a"}], "oos_val": [{"text": "b"}]}',
        '{"text": ["a", "b"], "n": [1, 2]}',
        '{"text": {"0": "a", "1": "b"}}',
        '{"columns": ["id", "query"], "index": [0, 1], "data": [[1, "a"], [2, "b"]]}',
        '{"rows": [{"keys": ["a"], "clicks": 1}, {"keys": ["b"], "clicks": 2}]}',
    ],
)
def test_tables_inside_json(content, file, read):
    assert read.queries(file("a.json", content)) == ["a", "b"]


@pytest.mark.parametrize(
    ("line", "times", "message"),
    [
        ("x" * 999 + "\n", 10_001, "limit of 10,000,000"),
        ("x\n" + "y" * 999, 1, None),
        ("x" * 1_100_000, 1, "limit of 1,"),
    ],
    ids=["cell", "fits", "line"],
)
def test_a_quoted_cell_past_the_limit_is_called_that(line, times, message, file, read):
    path = file("a.csv", 'query,count\n"a\n' + line * times + '",1\nb,2\n')
    if message is None:
        assert len(read.queries(path)) == 2
    else:
        with pytest.raises(UserError, match=f"line 2.*{message}"):
            read.queries(path)
