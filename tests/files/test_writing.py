import csv
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pipeline.errors import UserError
from pipeline.files.atomic import refuse_overwrite, whole_file
from pipeline.files.records import LabelRow, Prediction, PredictionBatch
from pipeline.files.write import xlsx
from pipeline.files.write.writers import holds_labelers, write_labels, write_predictions
from pipeline.normalise import category_key, category_name, collapse

WITH_COLUMNS = [".csv", ".csv.gz", ".xlsx", ".jsonl", ".parquet"]
TRAPS = ["=1", "'=1", "'", '"', ",", ";", "|", " ", "\\", "%20", "_x000D_", "<r>", "</r>", "__label__", "\ufeff", "007"]
TRAPS += ["query", "Total: ", "[]", "skipped", "\0", "__comment__", "# ", ", "]

pieces = st.lists(st.text(max_size=6) | st.sampled_from(TRAPS), min_size=1, max_size=3).map("".join)
texts = pieces.map(collapse).filter(bool)


@st.composite
def projects(draw):
    names = draw(
        st.lists(pieces.map(category_name).filter(category_key), min_size=1, max_size=4, unique_by=category_key)
    )
    chosen = st.lists(st.sampled_from(names), unique=True).map(tuple)
    extras = {"labeler": st.none() | texts, "count": st.none() | st.integers(0, 10**12)}
    answers = st.builds(LabelRow, texts, st.none() | chosen, **extras)
    skips = st.builds(LabelRow, texts, st.none(), st.just(True), **extras)
    return names, [*draw(st.lists(answers | skips, max_size=5)), LabelRow(draw(texts), (names[0],))]


@pytest.mark.parametrize("suffix", [*WITH_COLUMNS, ".tsv", ".ft"])
@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(project=projects())
@example(project=(["A"], [LabelRow(text, ("A",)) for text in ("\ufeffa", "<r>a</r>", "a\x01_x0041_", "Total: a")]))
@example(project=(["A"], [LabelRow('"', None), LabelRow("a", ("A",))]))
def test_exported_labels_import_unchanged(suffix, project, read, tmp_path_factory):
    names, rows = project
    path = tmp_path_factory.getbasetemp() / f"labels{suffix}"
    write_labels(path, rows)
    if not holds_labelers(path):
        kept = [row for row in rows if not row.skipped]
        rows = [LabelRow(row.text, row.categories if suffix == ".ft" else row.categories or None) for row in kept]
    assert read.rows(path, names) == rows


def test_the_kdd_layout_is_raw_and_says_what_it_lost(tmp_path):
    rows = [LabelRow('"a\t\nb', ("X", "Y")), LabelRow("c", ()), LabelRow("d", None, skipped=True)]
    notes = " ".join(write_labels(tmp_path / "a.tsv", rows))
    assert (tmp_path / "a.tsv").read_bytes() == b'"a b\tX\tY\nc\n'
    assert "none applies" in notes and "skipped" in notes


def test_tsv_is_guarded_and_txt_and_standard_output_are_raw(tmp_path, capsys, read):
    batches = [PredictionBatch([Prediction("=1+1", ("-x",))])]
    for path in (tmp_path / "a.tsv", tmp_path / "a.txt", None):
        write_predictions(path, batches, 1)
    assert (tmp_path / "a.tsv").read_text() == "'=1+1\t'-x\n"
    assert (tmp_path / "a.txt").read_text() == capsys.readouterr().out == "=1+1\t-x\n"
    assert read.labels(tmp_path / "a.tsv", ["-x"]) == [("=1+1", ("-x",))]


def test_text_never_becomes_a_formula(tmp_path):
    active = ["=1+1", "+44", "-5 c", "@home", " =1", "\t=1", "{=A1}"]
    batch = PredictionBatch([Prediction(text, ("=c",), (0.5,)) for text in active], pa.table({"=h": active}))
    for suffix in (".csv", ".xlsx"):
        write_predictions(tmp_path / f"a{suffix}", [batch], 1)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.strip().startswith(tuple("=+-@"))]
    rows = list(openpyxl.load_workbook(tmp_path / "a.xlsx").active.iter_rows())
    assert [row[0].value for row in rows[1:]] == active
    assert {cell.data_type for row in rows for cell in row} == {"s", "n"}


@pytest.mark.parametrize("suffix", WITH_COLUMNS)
def test_guesses_come_back_marked(suffix, tmp_path, read):
    guess = PredictionBatch([Prediction("a", ("X",), (0.9,))], pa.table({"answered_by": ["people"], "label": ["X"]}))
    answers = [Prediction("b", ("X", "Y", "Z"), by_people=True), Prediction("c", (), by_people=True)]
    people = PredictionBatch(answers, pa.table({"answered_by": ["", ""], "label": ["X", "X"]}))
    path = tmp_path / f"a{suffix}"
    write_predictions(path, [guess, people], 2)
    rows = [(row.text, row.categories, row.by_model, row.probability) for row in read.rows(path, "XYZ")]
    assert rows == [("a", ("X",), True, 0.9), ("b", ("X", "Y", "Z"), False, None), ("c", (), False, None)]
    assert read.queries(path) == ["a", "b", "c"]


@pytest.mark.parametrize("source", ["in.parquet", "in.jsonl"])
def test_kept_columns_keep_their_types_and_never_clash(source, tmp_path, read):
    record = {"id": 7, "text": "a", "categories": "007"}
    pq.write_table(pa.Table.from_pylist([record]), tmp_path / "in.parquet")
    (tmp_path / "in.jsonl").write_text(json.dumps(record))
    (batch,) = read.inputs(tmp_path / source, keep_columns=True)
    write_predictions(tmp_path / "a.jsonl", [PredictionBatch([Prediction("a", ("X",), (0.12346,))], batch.columns)], 1)
    ours = {"query": "a", "categories": ["X"], "probabilities": [0.1235], "answered_by": "model"}
    assert json.loads((tmp_path / "a.jsonl").read_text()) == ours | {"id": 7, "text": "a", "input_categories": "007"}


def test_standard_output_has_a_line_for_every_row(capsys):
    write_predictions(None, [PredictionBatch([Prediction("a\nb", ("X", "Y")), Prediction("", ())])], 5)
    assert capsys.readouterr().out == "a b\tX\tY\n\n"


def test_no_predictions_still_give_a_file_with_columns(tmp_path):
    write_predictions(tmp_path / "a.parquet", [], 1)
    assert pq.read_table(tmp_path / "a.parquet").column_names[0] == "query"


@pytest.mark.parametrize(("name", "message"), [("a.doc", "extension"), ("missing/a.csv", "does not exist")])
def test_a_bad_output_is_refused_before_any_work(name, message, tmp_path):
    batches = iter([PredictionBatch([])])
    with pytest.raises(UserError, match=message):
        write_predictions(tmp_path / name, batches, 1)
    assert len(list(batches)) == 1


def test_too_many_rows_for_xlsx_leave_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_SHEET_ROWS", 3)
    with pytest.raises(UserError, match="at most 3 rows"):
        write_predictions(tmp_path / "a.xlsx", [PredictionBatch([Prediction("a", ())] * 3)], 1)
    assert not list(tmp_path.iterdir())


def test_a_long_text_is_cut_to_what_an_xlsx_cell_holds(tmp_path):
    write_predictions(tmp_path / "a.xlsx", [PredictionBatch([Prediction("a" * 40_000, ())])], 1)
    assert len(openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"].value) == 32_767


def test_an_interrupted_write_keeps_the_old_file(file, tmp_path):
    path = file("a.csv", "old")
    with pytest.raises(KeyboardInterrupt), whole_file(path) as temporary:
        temporary.write_text("new")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_never_replaced(link, file, tmp_path):
    source = file("a.csv", "query\na\n")
    getattr(tmp_path / "b.csv", link)(source)
    refuse_overwrite(tmp_path / "c.csv", [source])
    with pytest.raises(UserError, match="would replace"):
        refuse_overwrite(tmp_path / "b.csv", [source])
