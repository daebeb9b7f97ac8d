"""Plain lines, the KDD layout, and CSV with any usual separator."""

import csv
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from pipeline.files.columns.header import Expected, find_header, named_header
from pipeline.files.guard import unguard
from pipeline.files.limits import MAX_CELL_LENGTH, MAX_LINE_LENGTH
from pipeline.files.notes import error_at
from pipeline.files.table import BLOCK_CHARACTERS, BLOCK_ROWS, Block, Row, Table, filled, is_comment, is_number
from pipeline.files.tables.report_rows import below_header, without_titles
from pipeline.files.tables.text import TextFile
from pipeline.normalise import LEVEL_SEPARATOR

_SEPARATORS = "\t,;|"

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))


def delimited_table(text: TextFile, extension: str, expected: Expected) -> Table:
    is_csv = extension == ".csv"
    separator = _separator(text, extension, expected)
    if separator is None:
        return _one_column(text, is_csv, expected)
    head = _head(text, separator)
    position = find_header(head, expected, usual=is_csv or separator != "\t")
    # The KDD layout has no quoting, and many of its queries start with a quote.
    may_quote = is_csv or position is not None or _quotes_later_cells(text, expected)
    is_quoted = separator != "\t" or may_quote and _is_well_quoted(text, separator)
    blocks = _csv_blocks(text, separator) if is_quoted else _split_blocks(text, separator, extension == ".tsv")
    if position is None and expected.header_row is None and not expected.every_row:
        blocks = without_titles(blocks, head if is_quoted else _tabbed_head(text), separator == "\t", text.reading)
    return below_header(blocks, position, expected, text.reading, check_width=is_quoted)


def _one_column(text: TextFile, is_csv: bool, expected: Expected) -> Table:
    may_have_header = is_csv or expected.headings or expected.header_row
    position = named_header(_head(text, "\t"), expected) if may_have_header else None
    if is_csv and position is None and text.head and expected.header_row is None:
        text.reading.notes.append(
            "Found no header, so the first line is read as data. To change that, use --header-row."
        )
    if not is_csv or not _is_well_quoted(text, ","):
        return below_header(_split_blocks(text, None, False), position, expected, text.reading)
    # With one column, a comma outside quotes is part of the text.
    blocks = (Block([[",".join(row)] for row in block.rows], block.lines) for block in _csv_blocks(text, ","))
    return below_header(blocks, position, expected, text.reading)


def _separator(text: TextFile, extension: str, expected: Expected) -> str | None:
    lines = [line.strip() for line in text.head if line.strip() and not is_comment([line])]
    tabbed = [line.partition("\t")[2] for line in lines if "\t" in line]
    if extension != ".csv" and expected.categories and tabbed:
        return "\t"
    present = [separator for separator in _SEPARATORS if any(separator in line for line in text.head)]
    for separator in present:
        rows = _head(text, separator)
        position = named_header(rows, replace(expected, header_row=expected.header_row or None))
        if position is not None and len(rows[position]) > 1:
            split = [len(row) > 1 for row in rows[position:] if filled(row) and not is_comment(row)]
            if extension == ".csv" or extension == ".tsv" and separator == "\t" or 2 * sum(split) > len(split):
                return separator
    if 2 * len(tabbed) > len(lines) or any(LEVEL_SEPARATOR in rest for rest in tabbed):
        return "\t"
    is_report = bool(text.head) and is_comment(text.head[:1]) and not expected.lists_categories
    likeliest = _likeliest(text, present, expected, is_csv=extension == ".csv", is_report=is_report)
    return likeliest or ("\t" if extension in (".tsv", ".tab") or expected.categories and extension != ".csv" else None)


def _likeliest(text: TextFile, present: list[str], expected: Expected, is_csv: bool, is_report: bool) -> str | None:
    """With no header to go by: the separator that sets categories apart, or else gives a CSV file even rows."""
    first_line = filled([line.strip().strip('"') for line in text.head[:1]])
    if first_line and expected.is_name(first_line[0]):
        return None
    scores = {}
    for separator in present:
        rows = _head(text, separator)
        known = expected.categories.is_known if expected.categories else lambda _: False
        categories = sum(any(map(known, row[:20])) for row in rows if len(row) > 1)
        heads_numbers = find_header(rows, expected, usual=False) is not None
        has_columns = is_csv or is_report and heads_numbers
        if categories or has_columns and _evenness(rows) > 0.7:
            scores[separator] = (categories, heads_numbers, _evenness(rows))
    return max(scores, key=scores.__getitem__, default=None)


def _evenness(rows: list[Row]) -> float:
    """The share of rows that have the commonest number of cells, if that is two or more. A short title is no row."""
    first = next((at for at, row in enumerate(rows[:6]) if len(row) > 1), 0)
    if first and (not filled(rows[first - 1]) or any(map(is_number, chain.from_iterable(rows[first + 1 : first + 2])))):
        rows = rows[first:]
    widths = Counter(len(row) for row in rows if filled(row) and not is_comment(row))
    return max((count for width, count in widths.items() if width > 1), default=0) / max(widths.total(), 1)


def _head(text: TextFile, separator: str) -> list[Row]:
    rows: list[Row] = []
    if separator == "\t":  # a line a row, since an open quote may be just a quote
        return [[value.strip('"') for value in row] for row in _tabbed_head(text)]
    with suppress(csv.Error):
        rows.extend(csv.reader(text.head, delimiter=separator, skipinitialspace=True))
    return rows


def _tabbed_head(text: TextFile) -> list[Row]:
    return [line.rstrip("\r\n").split("\t") for line in text.head]


def _quotes_later_cells(text: TextFile, expected: Expected) -> bool:
    """Quotes around a query may be the searcher's own. Around a category, they are a spreadsheet's."""
    later = (value for row in _tabbed_head(text) for value in row[1:20])
    return any(
        value.startswith('"')
        and value.endswith('"')
        and not (expected.categories and expected.categories.is_exact(value))
        for value in later
    )


def _is_well_quoted(text: TextFile, separator: str) -> bool:
    """Whether quotes follow CSV's rules throughout. If not, they are part of the texts."""
    if not any('"' in chunk for chunk in text.chunks()):
        return True
    rows = csv.reader(chain.from_iterable(text.line_blocks(report=False)), delimiter=separator, strict=True)
    try:
        return not any(separator == "\t" and _swallowed_rows(row) for row in rows)
    except csv.Error:
        return False


def _swallowed_rows(row: list[str]) -> bool:
    return any("\n" in value and "\t" in value for value in row)


def _split_blocks(text: TextFile, separator: str | None, guarded: bool) -> Iterator[Block]:
    first = 1
    for lines in text.line_blocks():
        bare = [line.rstrip("\r\n") for line in lines]
        rows: list[Row] = [line.split(separator) for line in bare] if separator else list(zip(bare))
        if guarded and "'" in "".join(bare):
            rows = [[unguard(value) for value in row] for row in rows]
        yield Block(rows, range(first, first + len(rows)))
        first += len(rows)


def _csv_blocks(text: TextFile, separator: str) -> Iterator[Block]:
    padded = any(f'{separator} "' in line for line in text.head) and all(
        f"{separator} " in line for line in text.head if separator in line
    )
    lines = chain.from_iterable(text.line_blocks())
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=padded)
    block, starts, size, line = list[Row](), list[int](), 0, 1
    try:
        for row in reader:
            joined = "".join(row)
            # Tuples of strings are soon dropped from the garbage collector's rounds, and lists never.
            block.append(tuple(map(unguard, row) if "'" in joined else row))
            starts.append(line)
            size, line = size + len(joined) + len(row), reader.line_num + 1
            if size > BLOCK_CHARACTERS or len(block) == BLOCK_ROWS:
                yield Block(block, starts)
                block, starts, size = [], [], 0
    except csv.Error as error:
        problem = 'a quote is not closed where its cell ends. Put the cell in quotes and double those inside it ("").'
        if "field limit" in str(error):
            problem = f"a quoted cell runs past the limit of {MAX_CELL_LENGTH:,} characters. Shorten or close it."
        elif text.last_cut >= line:
            problem = f"a quoted cell has a line past the limit of {MAX_LINE_LENGTH:,} characters. Shorten it."
        raise error_at(text.reading, line, problem) from error
    yield Block(block, starts)
