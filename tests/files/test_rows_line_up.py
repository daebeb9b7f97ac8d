"""`predict` writes one row for each row of its input, in order, from every format and to every format."""

import csv
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline import Project, UserError
from pipeline.files.guard import unguard
from pipeline.normalise import collapse

TRAPS = [("", ""), ("query", "clicks"), ("Total", "3"), ("Total: Account", "9"), ("# note", ""), ("Country", "Users")]
TRAPS += [("=1", "1"), ('a "b", c\nd', "2"), ("", "5")]
ROWS = st.lists(st.sampled_from(TRAPS) | st.tuples(st.text("ab é,", max_size=5), st.sampled_from("123")), max_size=8)
INPUTS = [".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".jsonl", ".json"]
OUTPUTS = [".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".jsonl", ".ft"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rows")
    (folder / "categories.txt").write_text("1 - Food\n2 - Sport\n")
    (folder / "labels.tsv").write_text("bean stew\tFood\nlemon tea\tFood\nski poles\tSport\ntennis ball\tSport\n")
    project = Project.init(folder / "project", folder / "categories.txt", encoder="none", max_labels=1)
    project.import_data(labels=folder / "labels.tsv")
    return project


def write(path, rows):
    header = ("query", "clicks")
    records = [dict(zip(header, row, strict=True)) for row in rows]
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in (header, *rows):
            book.active.append(row)
        for (cell,) in book.active.iter_rows(max_col=1):
            cell.data_type = "s"
        book.save(path)
    elif path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), path)
    elif path.suffix in (".csv", ".tsv"):
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t")
            writer.writerows(row if any(row) else () for row in (header, *rows))
    else:
        lines = {".txt": [collapse(row[0]) for row in rows], ".jsonl": map(json.dumps, records)}
        path.write_text("\n".join(lines.get(path.suffix, [json.dumps(records)])) + "\n", encoding="utf-8")


def texts_in(path):
    if path.suffix == ".xlsx":
        return [row[0] or "" for row in openpyxl.load_workbook(path).active.iter_rows(min_row=2, values_only=True)]
    if path.suffix == ".parquet":
        return pq.read_table(path)["query"].to_pylist()
    content = path.read_bytes().decode("utf-8-sig")
    if path.suffix == ".csv":
        return [unguard(row[0]) for row in csv.reader(io.StringIO(content, newline=""))][1:]
    text_of = {
        ".jsonl": lambda line: json.loads(line)["query"],
        ".tsv": lambda line: unguard(line.split("\t")[0]),
        ".txt": lambda line: line.split("\t")[0],
        ".ft": lambda line: " ".join(word for word in line.split() if "__label__" not in word).removeprefix("\\"),
    }
    return list(map(text_of[path.suffix], content.split("\n")[:-1]))


@pytest.mark.parametrize("suffix", INPUTS)
@settings(derandomize=True, deadline=None, max_examples=15, database=None)
@given(rows=ROWS)
def test_one_prediction_for_each_row_in_order(suffix, project, rows):
    rows = [*rows, ("last", "1")]  # a sheet cannot end in an empty row
    source = project.folder.with_name(f"in{suffix}")
    write(source, rows)
    for output in (source.with_name(f"out{each}") for each in OUTPUTS):
        project.predict_to(output, source)
        assert list(map(collapse, texts_in(output))) == [collapse(text) for text, _ in rows]


def test_kept_columns_and_ids_reach_tsv_and_standard_output(project, file, capsys):
    source = file("in.csv", "ticket,query\n=7,ski poles\n")
    output = source.with_name("out.tsv")
    project.predict_to(output, source, keep_columns=True)
    project.predict_to(None, source, keep_columns=True)
    for content, ticket in ((output.read_text(), "'=7"), (capsys.readouterr().out, "=7")):
        (row,) = csv.DictReader(io.StringIO(content), delimiter="\t")
        assert (row["ticket"], row["category_1"], row["category_id_1"]) == (ticket, "Sport", "2")
    with pytest.raises(UserError, match="--keep-columns"):
        project.predict_to(source.with_name("out.ft"), source, keep_columns=True)
    project.predict_to(source.with_name("out.jsonl"), source)
    assert json.loads(source.with_name("out.jsonl").read_text())["category_ids"] == ["2"]
