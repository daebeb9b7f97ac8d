"""Opens any source as a table, by its content where that tells and otherwise by its extension."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import IO, Any, cast

from pipeline.errors import UserError
from pipeline.files.columns.header import Expected
from pipeline.files.names import FASTTEXT_EXTENSIONS
from pipeline.files.notes import listed
from pipeline.files.records import Reading, ReadOptions
from pipeline.files.sources import Source, extension, first_bytes, is_frame, open_bytes, source_name
from pipeline.files.table import Table, arrow_type, in_blocks, kinds_in
from pipeline.files.tables import archives, fasttext, json_files
from pipeline.files.tables.delimited import delimited_table
from pipeline.files.tables.text import TextFile
from pipeline.files.tables.xlsx import xlsx_table

_ZIP = b"PK\x03\x04"
_OTHER_FILES = (b"\xd0\xcf\x11\xe0", b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"\xfd7zXZ", b"(\xb5/\xfd", b"{\\rtf")


@contextmanager
def open_table(source: Source, options: ReadOptions, expected: Expected, reading: Reading) -> Iterator[Table]:
    reading.name = source_name(source)
    with ExitStack() as stack:
        if isinstance(source, list):
            reading.unit = "item"
            table = Table(None, in_blocks(zip(source)))
        elif is_frame(source):
            reading.unit = "row"
            table = _frame_table(source)
        else:
            stream, name = stack.enter_context(open_bytes(cast("IO[bytes]", source))), reading.name
            if first_bytes(stream, 4) == _ZIP and extension(name) != ".xlsx":
                stream, name, options = _from_archive(stream, options, expected, reading, stack)
            table = _file_table(stream, extension(name), options, expected, reading)
        reading.columns = table.names
        yield table


def _file_table(stream: IO[bytes], suffix: str, options: ReadOptions, expected: Expected, reading: Reading) -> Table:
    start = first_bytes(stream, 8)
    if start.startswith(_ZIP) or suffix == ".xlsx":
        return xlsx_table(stream, options.sheet, expected, reading)
    if start.startswith(b"PAR1\x15") or suffix == ".parquet":
        from pipeline.files.tables.parquet import parquet_table

        return parquet_table(stream, reading)
    if start.startswith(_OTHER_FILES):
        raise UserError(f"{reading.name} is in a format that cannot be read. Save it as plain text, CSV or xlsx.")
    text = TextFile(stream, options.encoding, reading)
    if suffix in json_files.EXTENSIONS or suffix not in (".csv", ".tsv") and json_files.is_json(text):
        return json_files.json_table(text, suffix, expected)
    if suffix in FASTTEXT_EXTENSIONS or suffix not in (".csv", ".tsv") and fasttext.is_fasttext(text):
        return fasttext.fasttext_table(text, expected.categories)
    return delimited_table(text, suffix, expected)


def _from_archive(
    stream: IO[bytes], options: ReadOptions, expected: Expected, reading: Reading, stack: ExitStack
) -> tuple[IO[bytes], str, ReadOptions]:
    """The one file of a zip that has a column of texts. A workbook is a zip too, and is given back as it is."""

    def unpacked(name: str) -> IO[bytes]:
        copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with archive.open(name) as member:
            shutil.copyfileobj(member, copy)
        return copy

    def has_texts(name: str) -> bool:
        try:
            header = _file_table(unpacked(name), extension(name), inner, expected, Reading(name)).header
        except UserError:
            return False
        return expected.names_text(header or [])

    inner = replace(options, sheet=None)
    try:
        with zipfile.ZipFile(stream) as archive:
            names = archives.members(archive, stream, reading)
            if "[Content_Types].xml" in names or "mimetype" in names:
                return stream, reading.name, options
            reading.sheets = names
            if options.sheet:
                found = [archives.named_sheet(names, options.sheet, reading)]
            else:
                found = names if len(names) == 1 else list(filter(has_texts, names[: archives.MOST_MEMBERS]))
            if len(found) != 1:
                choices = listed(found or names) or "it is empty"
                raise UserError(
                    f"Cannot tell which file in {reading.name} to read: {choices}. Choose one with --sheet."
                )
            archives.note_sheet(found[0], reading)
            return unpacked(found[0]), found[0], inner
    except archives.ZIP_ERRORS as error:
        raise UserError(f"{reading.name} is a damaged or locked zip file. Download it again, or unpack it.") from error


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
