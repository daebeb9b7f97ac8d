import gzip
import io
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.errors import UserError
from pipeline.normalise import keys_of_spellings, query_key, query_spelling


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "query\ntext,message\nb\nc\n", ["query", "text,message", "b", "c"]),
        ("a.txt", "a\tb\nc\nd\n", ["a\tb", "c", "d"]),
        ("a.txt", "a\rb\r\nc\u2028d", ["a", "b", "c\u2028d"]),
        ("a.txt", '"a\tX\\Y\n"b c"\tX\\Z\n', ['"a', '"b c"']),
        ("a.tsv", "keyword\tcard_arrival\nb\tcard_arrival\n", ["keyword", "b"]),
        ("a.tsv", 'query\tcount\n"a\t1\nb"\t2\n', ['"a', 'b"']),
        ("a.tsv", 'query\tcount\n"27"" tv"\t1\n', ['27" tv']),
        ("a.tsv", "1\ta\n2\tb\n", ["a", "b"]),
        ("a.csv", 'query\nparis, france\n"b, c"\n', ["paris, france", "b, c"]),
        ("a.csv", 'a\n"half open\nb, c\nd\n', ["a", '"half open', "b, c", "d"]),
        ("a.csv", "sep=;\nSuchanfrage;Klicks\na, b;1\nc;2\n", ["a, b", "c"]),
        ("a.csv", "Keyword,Search term,Clicks\nk,a,1\nKeyword,Search term,Clicks\nk,b,1\nTotal,,2\n", ["a", "b"]),
        ("a.csv", "query,count\ntotal,1\ntotal: recall,2\n", ["total", "total: recall"]),
        ("a.csv", "id,body,date\n1,a,2026-01-02\n2,b,2026-01-03\n", ["a", "b"]),
        ("a.json", '["a", "b"]', ["a", "b"]),
        ("a.json", '{"rows": [{"query": "a"}, {"query": 7}]}', ["a", "7"]),
        ("a.json", '{"text": "a"}\n\n{"text": "b"}\n', ["a", "b"]),
        ("a.txt", "__label__x a b\n__label__y c\n", ["a b", "c"]),
    ],
)
def test_layouts(name, content, expected, file, read):
    assert read.queries(file(name, content)) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a, b\nc\n", [("a, b", None), ("c", None)]),
        ("query,count\na,2\n", [("a", 2)]),
        ('{"text": "a"}', [("a", None)]),
    ],
)
def test_standard_input_is_recognised_by_content(content, expected, read, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(content.encode()))))
    assert read.counted("-") == expected


def test_windows_1252_is_announced(file, read):
    assert read.queries(file("a.txt", "piñata".encode("cp1252"))) == ["piñata"]
    assert "Windows-1252" in read.notes


def test_uploads_frames_and_lists(read):
    upload = io.BytesIO(gzip.compress(b"query;count\na;2\n"))
    upload.name = "folder/log.csv.gz"
    assert read.counted(upload) == [("a", 2)]
    assert read.reading.name == "log.csv.gz"
    assert read.counted(pd.DataFrame({"text": ["a", None, 7], "count": [2, 3, None]})) == [("a", 2), ("7", 1)]
    assert read.queries(["query", " ", "b\ud83c"]) == ["query", "b\ufffd"]


def test_the_sheet_with_queries_is_chosen(tmp_path, read):
    book = openpyxl.Workbook()
    for sheet, rows in ((book.active, [["Date", "Clicks"], ["x", 1]]), (book.create_sheet("Q"), [["Query"], [1099]])):
        for row in rows:
            sheet.append(row)
    hidden = book.create_sheet("Hidden", 0)
    hidden.append(["Query"])
    hidden.sheet_state, book.active = "hidden", 1
    book.save(tmp_path / "a.xlsx")
    assert read.queries(tmp_path / "a.xlsx") == ["1099"]
    assert '"Q"' in read.notes
    assert read.queries(tmp_path / "a.xlsx", sheet="sheet", text_column="Date") == ["x"]


@pytest.mark.parametrize("count", ["1204", "1,204", "1.204", "1\u00a0204", "1'204", "1204.0", "1,204.00"])
def test_thousands_separators(count, file, read):
    assert read.counted(file("a.csv", f"query;count\na;{count}\n")) == [("a", 1204)]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("query,count\na,1\nb,2\nc,1.5\n", {}, "line 4.*1.5.*--count-column"),
        ("query,count\na,1\nb,c,2\n", {}, "line 3.*3 cells"),
        ('query,count\na,1\n"b,2\nc,3\n', {}, "line 3.*quote"),
        ("query,count\na,1\n", {"text_column": "body"}, "body.*--text-column.*query"),
        ("query\na\n", {"encoding": "klingon"}, "--encoding"),
    ],
)
def test_refusals_name_the_place_and_the_way_out(content, options, message, file, read):
    with pytest.raises(UserError, match=message):
        read.queries(file("a.csv", content), **options)


@pytest.mark.parametrize(("last", "encoding"), [("x×y", "utf-8"), ("piñata", "cp1252"), ("😀 é", "utf-16")])
def test_the_first_accent_may_come_late(last, encoding, file, read):
    assert read.queries(file("a.txt", ("cheap flights\n" * 50_000 + last).encode(encoding)))[-1] == last


@pytest.mark.parametrize(("last", "encoding"), [("погода", "cp1251"), ("北京天气", "gbk"), ("a", "utf-16-le")])
def test_other_encodings_must_be_named(last, encoding, file, read):
    path = file("a.txt", ("cheap flights\n" * 500 + last).encode(encoding))
    with pytest.raises(UserError, match="--encoding"):
        read.queries(path)
    assert read.queries(path, encoding=encoding)[-1] == last


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", "a\n\n{}\n"), ("a.csv", "id,query\n1,a\n2,\n3,{}\n"), ("a.csv", "query\na\n\n{}\n")],
)
def test_inputs_keep_blank_and_long_rows(name, content, file, read):
    (batch,) = read.inputs(file(name, content.format("x" * 200_000)))
    assert batch.texts == ["a", "", "x" * 200_000]


def test_inputs_come_in_bounded_batches(file, read):
    sizes = [len(batch.texts) for batch in read.inputs(file("a.txt", "a\n" * 50_000))]
    assert sum(sizes) == 50_000 and max(sizes) <= 20_000


@settings(derandomize=True, deadline=None, database=None)
@given(st.text() | st.text("aK\u212a\u00a0\u0301 \t"))
def test_the_quick_key_is_the_key(text):
    assert keys_of_spellings([query_spelling(text)]) == [query_key(text)]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(min_codepoint=0xA1, exclude_categories=("C", "Z")), min_size=1) | st.just("x×y"))
def test_valid_utf_8_is_never_garbled(read, text):
    assert read.queries(io.BytesIO(f"a{text}".encode())) == [f"a{text}"]


def test_csv_needs_no_heavy_library(file):
    script = """
import sys
from pathlib import Path
from pipeline.files.read import readers
from pipeline.files import records
from pipeline.files.write import writers
path = Path(sys.argv[1])
(batch,) = readers.read_inputs(path, records.ReadOptions(), records.Reading(), True)
answers = records.PredictionBatch([records.Prediction("a", ())], batch.columns)
writers.write_predictions(path.with_name("out.csv"), [answers], 1)
print(*{"pandas", "pyarrow.parquet", "xlsxwriter", "python_calamine"} & set(sys.modules))
"""
    command = [sys.executable, "-c", script, file("a.csv", "id,query\n1,a\n")]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip() == ""
