"""Excel workbooks, in both directions."""

import datetime
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from pipeline.errors import UserError
from pipeline.files.columns.header import Hints, find_header, named_header
from pipeline.files.limits import MAX_SHEET_CELLS, MAX_SHEET_ROWS
from pipeline.files.notes import quoted
from pipeline.files.read.report_rows import below_header
from pipeline.files.records import Reading
from pipeline.files.sources import check_unpacked_size, size_of
from pipeline.files.table import Row, Table, arrow_type, as_text, filled, in_blocks, kind_of

_HEAD_ROWS = 200
_CELL_LENGTH = 32_767  # Excel's own limit
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>/]*>""")


def xlsx_table(stream: IO[bytes], reading: Reading, hints: Hints) -> Table:
    from python_calamine import CalamineError

    reading.unit = "row"
    try:
        _check_size(stream, reading.name)
        rows = _data_sheet(stream, reading, hints)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        problem = "is damaged, locked or not an xlsx workbook. Unpack it if it is an archive, or save it as CSV."
        raise UserError(f"{reading.name} {problem}") from error
    position = find_header(rows[:_HEAD_ROWS], hints, usual=True)
    data = rows[0 if position is None else position + 1 :]
    types = [arrow_type({kind_of(row[column]) for row in data}) for column in range(len(rows[0]) if rows else 0)]
    return below_header(in_blocks(rows), position, reading, types=types)


def _check_size(stream: IO[bytes], name: str) -> None:
    packed_bytes = size_of(stream)
    with zipfile.ZipFile(stream) as archive:
        check_unpacked_size(name, sum(part.file_size for part in archive.infolist()), packed_bytes)
        for part in archive.infolist():
            with archive.open(part) as content:
                if _cells_spanned(content) > MAX_SHEET_CELLS:
                    problem = f"spans over {MAX_SHEET_CELLS:,} cells, the limit. Delete stray cells, or save it as CSV."
                    raise UserError(f"A sheet of {name} {problem}")


def _cells_spanned(content: IO[bytes]) -> int:
    """The reader allocates the whole rectangle, so one cell in a far corner would exhaust memory."""
    height, width, overlap = 0, 0, b""
    while chunk := content.read(1 << 20):
        cells = _FILLED_CELL.findall(overlap + chunk)
        overlap = chunk[-500:]
        height = max([height, *(int(row) for _, row in cells)])
        for letters in {letters for letters, _ in cells}:
            width = max(width, sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))))
    return height * width


def _data_sheet(stream: IO[bytes], reading: Reading, hints: Hints) -> list[Row]:
    """The first visible sheet with a header that we recognise, or else the first that holds anything."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    stream.seek(0)
    book = CalamineWorkbook.from_filelike(stream)
    sheets = []
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            head = book.get_sheet_by_name(about.name, load_merged_cells=False).to_python(
                skip_empty_area=False, nrows=_HEAD_ROWS
            )
            position = named_header(head, hints)
            if any(map(filled, head)):
                sheets.append((about.name, position is not None and hints.names_text(head[position])))
    if not sheets:
        return []
    name = max(sheets, key=lambda sheet: sheet[1])[0]
    if len(sheets) > 1:
        reading.notes.append(f"Read the sheet {quoted(name)} and left out {len(sheets) - 1} more.")
    return [
        [_typed(value) for value in row]
        for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    ]


def _typed(value: Any) -> Any:
    return None if value == "" else int(value) if isinstance(value, float) and value.is_integer() else value


def write_xlsx(path: Path, rows: Iterable[Row]) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "remove_timezone": True, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(path, options | {"default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
                _fill(book, _within_row_limit(rows))
        except FileCreateError as error:
            raise OSError(str(error)) from error


def _within_row_limit(rows: Iterable[Row]) -> Iterator[Row]:
    for number, row in enumerate(rows):
        if number == MAX_SHEET_ROWS:
            raise UserError(f"An xlsx sheet holds at most {MAX_SHEET_ROWS:,} rows. Write .csv or .parquet instead.")
        yield row


def _fill(book: Any, rows: Iterable[Row]) -> None:
    sheet = book.add_worksheet()
    as_typed = book.add_format({"num_format": "@"})  # so that editing the cell does not turn it into a formula
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, 0, 45)
    sheet.set_column(1, 30, 22)
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            if kind_of(value) in (int, bool) or type(value) is float and abs(value) < 1e300:
                sheet.write(number, column, value)
            elif isinstance(value, datetime.date):
                sheet.write_datetime(number, column, value)
            elif (text := as_text(value)[:_CELL_LENGTH]).startswith("<r>") and text.endswith("</r>"):
                # XlsxWriter would take this for its own markup; as three runs it is escaped.
                sheet.write_rich_string(number, column, text[0], text[1], text[2:], as_typed)
            elif text:
                sheet.write_string(number, column, text, as_typed)
