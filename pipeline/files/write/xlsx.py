"""Writes Excel workbooks."""

import datetime
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pipeline.errors import UserError
from pipeline.files.limits import MAX_SHEET_ROWS
from pipeline.files.table import Row, as_text, kind_of

_CELL_LENGTH = 32_767  # Excel's own limit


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
