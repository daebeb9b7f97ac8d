"""Excel workbooks."""

import re
import zipfile
from typing import IO, Any

from pipeline.errors import UserError
from pipeline.files.columns.header import HEAD_ROWS, Expected, find_header, named_header
from pipeline.files.limits import MAX_SHEET_CELLS
from pipeline.files.records import Reading
from pipeline.files.sources import check_unpacked_size, size_of
from pipeline.files.table import Row, Table, arrow_type, filled, in_blocks, kind_of
from pipeline.files.tables.archives import ZIP_ERRORS, named_sheet, note_sheet
from pipeline.files.tables.report_rows import below_header

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>/]*>""")


def xlsx_table(stream: IO[bytes], sheet: str | None, expected: Expected, reading: Reading) -> Table:
    from python_calamine import CalamineError

    reading.unit = "row"
    try:
        _check_size(stream, reading.name)
        rows = _data_sheet(stream, sheet, expected, reading)
    except (CalamineError, *ZIP_ERRORS) as error:
        problem = "is damaged, locked or not an xlsx workbook. Save it as xlsx or CSV."
        raise UserError(f"{reading.name} {problem}") from error
    position = find_header(rows[:HEAD_ROWS], expected, usual=True)
    data = rows[0 if position is None else position + 1 :]
    types = [arrow_type({kind_of(row[column]) for row in data}) for column in range(len(rows[0]) if rows else 0)]
    return below_header(in_blocks(rows), position, expected, reading, types=types)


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


def _data_sheet(stream: IO[bytes], sheet: str | None, expected: Expected, reading: Reading) -> list[Row]:
    """The first visible sheet with a header that we recognise, or else the first that holds anything."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    stream.seek(0)
    book = CalamineWorkbook.from_filelike(stream)
    sheets = []
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            head = book.get_sheet_by_name(about.name, load_merged_cells=False).to_python(
                skip_empty_area=False, nrows=HEAD_ROWS
            )
            position = named_header(head, expected)
            if any(map(filled, head)):
                sheets.append((about.name, position is not None and expected.names_text(head[position])))
    if not sheets:
        return []
    reading.sheets = [name for name, _ in sheets]
    name = named_sheet(reading.sheets, sheet, reading) if sheet else max(sheets, key=lambda each: each[1])[0]
    note_sheet(name, reading)
    return [
        [_typed(value) for value in row]
        for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    ]


def _typed(value: Any) -> Any:
    return None if value == "" else int(value) if isinstance(value, float) and value.is_integer() else value
