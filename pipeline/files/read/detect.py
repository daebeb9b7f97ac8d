"""Opens any source as a table, by its content where that tells and otherwise by its extension."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, cast

from pipeline.errors import UserError
from pipeline.files import fasttext
from pipeline.files.columns.header import Hints
from pipeline.files.read import json_files
from pipeline.files.read.delimited import delimited_table
from pipeline.files.read.text import TextFile
from pipeline.files.records import Reading
from pipeline.files.sources import Source, extension, first_bytes, is_frame, open_bytes, source_name
from pipeline.files.table import Table, arrow_type, in_blocks, kinds_in
from pipeline.files.xlsx import xlsx_table

_OTHER_FILES = (b"\xd0\xcf\x11\xe0", b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"\xfd7zXZ", b"(\xb5/\xfd", b"{\\rtf")


@contextmanager
def open_table(source: Source, encoding: str | None, hints: Hints, reading: Reading) -> Iterator[Table]:
    reading.name = source_name(source)
    if isinstance(source, list):
        reading.unit = "item"
        yield Table(None, in_blocks(zip(source)))
    elif is_frame(source):
        reading.unit = "row"
        yield _frame_table(source)
    else:
        with open_bytes(cast("IO[bytes]", source)) as stream:
            yield _file_table(stream, encoding, hints, reading)


def _file_table(stream: IO[bytes], encoding: str | None, hints: Hints, reading: Reading) -> Table:
    start, suffix = first_bytes(stream, 8), extension(reading.name)
    if start.startswith(b"PK\x03\x04") or suffix == ".xlsx":
        return xlsx_table(stream, reading, hints)
    if start.startswith(b"PAR1\x15") or suffix == ".parquet":
        from pipeline.files.parquet import parquet_table

        return parquet_table(stream, reading)
    if start.startswith(_OTHER_FILES):
        raise UserError(f"{reading.name} is in a format that cannot be read. Save it as plain text, CSV or xlsx.")
    text = TextFile(stream, encoding, reading)
    if suffix in json_files.EXTENSIONS or suffix not in (".csv", ".tsv") and json_files.is_json(text):
        return json_files.json_table(text, suffix, hints)
    if suffix in fasttext.EXTENSIONS or suffix not in (".csv", ".tsv") and fasttext.is_fasttext(text):
        return fasttext.fasttext_table(text)
    return delimited_table(text, suffix, hints)


def _frame_table(frame: Any) -> Table:
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()  # as after `groupby("query")`
    columns = [_python_values(frame.iloc[:, position]) for position in range(frame.shape[1])]
    types = [arrow_type(kinds_in(values)) for values in columns]
    numbered = list(frame.columns) == list(range(frame.shape[1]))
    header = None if numbered else [str(name) for name in frame.columns]
    return Table(header, in_blocks(zip(*columns, strict=True)), types)


def _python_values(series: Any) -> list[Any]:
    return [
        None if missing else value.tolist() if hasattr(value, "tolist") else value
        for value, missing in zip(series.tolist(), series.isna().tolist(), strict=True)
    ]
