import gzip
import tracemalloc
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.errors import UserError
from pipeline.files.limits import MAX_CATEGORIES, MAX_JSON_DEPTH, MAX_TEXT_LENGTH
from pipeline.files.read.readers import read_categories
from pipeline.files.records import Reading, ReadOptions


@pytest.mark.parametrize("length", [MAX_TEXT_LENGTH + 1, 40_000_000])
@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.txt", "a\n@\nb\n", 2),
        ("a.csv", 'query,count\r\na,1\r\n"@",2\r\nb,3\r\n', 3),
        ("a.jsonl", '{"text": "a"}\n{"text": "@"}\n{"text": "b"}\n', 2),
    ],
)
def test_an_absurd_line_is_left_out_in_bounded_memory(name, content, line, length, file, read):
    path = file(name, content.replace("@", "x, y" * (length // 4 + 1)))
    tracemalloc.start()
    try:
        assert read.queries(path) == ["a", "b"]
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()
    assert f"characters: line {line}." in read.notes
    assert sum(len(batch.texts) for batch in read.inputs(path)) == 3


def test_gzip_bomb(file, read):
    with pytest.raises(UserError, match="unpacks to more than"):
        read.queries(file("a.txt.gz", gzip.compress(b"a" * 10**7) * 500))


def test_zip_bomb(tmp_path, read):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 110_000_000)
    with pytest.raises(UserError, match="unpacks to more than"):
        read.queries(tmp_path / "a.xlsx")


def test_parquet_bomb(tmp_path, read):
    repeats = pa.DictionaryArray.from_arrays([0] * 10_000, ["x" * 1_000_000])
    pq.write_table(pa.table({"query": repeats}), tmp_path / "a.parquet", store_schema=False)
    with pytest.raises(UserError, match="unpacks to more than"):
        read.queries(tmp_path / "a.parquet")


def test_a_cell_in_the_far_corner(tmp_path, read):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "query"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(UserError, match="cells, the limit"):
        read.queries(tmp_path / "a.xlsx")


@pytest.mark.parametrize("depth", [MAX_JSON_DEPTH + 1, 200_000])
@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_deep_json(name, depth, file, read):
    with pytest.raises(UserError, match="nested"):
        read.queries(file(name, '{"text": "a", "x": ' + "[" * depth + "]" * depth + "}"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "query" + ",x" * 2_000 + "\na\n", "2,000 columns"),
        ("a.csv", f"query,count\na,1\nb,{10**15 + 1}\n", "line 3.*whole number"),
        ("a.json", '["' + "x" * 1_000 + '"]', "limit of"),
    ],
    ids=["columns", "count", "json"],
)
def test_other_limits(name, content, message, file, read, monkeypatch):
    monkeypatch.setattr("pipeline.files.tables.json_files.MAX_JSON_LENGTH", 1_000)
    with pytest.raises(UserError, match=message):
        read.queries(file(name, content))


def test_a_long_category_name():
    with pytest.raises(UserError, match="over 500 characters"):
        read_categories(["x" * 501], ReadOptions(), Reading())


def test_too_many_categories():
    with pytest.raises(UserError, match="10,000 categories"):
        read_categories([f"c{number}" for number in range(MAX_CATEGORIES + 1)], ReadOptions(), Reading())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.gz", gzip.compress(b"a\n" * 99)[:-9]),
        ("a.xlsx", b"PK\x03\x04x"),
        ("a.parquet", b"PAR1"),
        ("a.pdf", b"%PDF-1"),
    ],
)
def test_damaged_and_foreign_files(name, content, file, read):
    with pytest.raises(UserError, match=name):
        read.queries(file(name, content))
