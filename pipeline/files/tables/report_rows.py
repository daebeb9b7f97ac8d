"""Takes out the rows of a report that are not data: titles, comments, repeated headers, totals and other tables."""

from collections.abc import Iterator
from itertools import chain, pairwise, takewhile
from typing import Any

from pipeline.errors import UserError
from pipeline.files.columns.counts import is_missing
from pipeline.files.columns.header import Expected
from pipeline.files.names import ANSWERED_BY, LABELER, is_label_name
from pipeline.files.notes import Tally, error_at
from pipeline.files.records import Reading
from pipeline.files.table import (
    Block,
    Row,
    Table,
    as_text,
    cell_text,
    check_column_count,
    filled,
    is_comment,
    is_number,
)
from pipeline.files.tables.totals import Totals


def below_header(
    blocks: Iterator[Block],
    position: int | None,
    expected: Expected,
    reading: Reading,
    check_width: bool = False,
    types: list[Any] | None = None,
) -> Table:
    """The table whose header is the row at `position`, or which has none."""
    if position is None and expected.header_row:
        raise UserError(f"{reading.name} has no row {expected.header_row} near its start. Check --header-row.")
    if position is None:
        may_have_totals = not (expected.every_row or expected.categories or expected.lists_categories)
        return Table(None, _without_totals(blocks, reading) if may_have_totals else blocks, types or [])
    header, rest = _take_header(blocks, position, reading)
    if expected.header_row is None and not any(map(expected.is_name, header)):
        took = f"Took {reading.unit} {reading.header_row} for the header."
        reading.notes.append(f"{took} If the file has none, give --header-row `none`.")
    check_column_count(len(header), reading)
    if len(header) > 1:
        rest = _ReportRows(header, check_width, reading).data(rest, expected.every_row)
    return Table([name.strip() for name in header], rest, types or [])


def without_titles(blocks: Iterator[Block], head: list[Row], is_kdd: bool, reading: Reading) -> Iterator[Block]:
    """With no header: leaves out the comments, or a few lone cells and a gap, above the first full row."""
    above = list(takewhile(lambda row: len(filled(row)) < 2, head))
    # A KDD query may start with # and stand alone, so there a comment must read like `# Exported: today`.
    are_comments = all(is_comment(row) and (":" in row[0] or not is_kdd) for row in above if filled(row))
    is_title = 0 < len(above) < 6 and not filled(above[-1])
    count = len(above) if (are_comments or is_title) and len(above) < len(head) else 0
    return _after_titles(blocks, count, reading)


def _after_titles(blocks: Iterator[Block], count: int, reading: Reading) -> Iterator[Block]:
    titles = Tally("Left out what stands above the table")
    for block in blocks:
        for line, row in zip(block.lines, block.rows[:count], strict=False):
            if filled(row):
                titles.add(line)
        if count < len(block.rows):
            titles.report(reading)
            return chain([Block(block.rows[count:], block.lines[count:])], blocks)
        count -= len(block.rows)
    return blocks


def _take_header(blocks: Iterator[Block], position: int, reading: Reading) -> tuple[list[str], Iterator[Block]]:
    rest = _after_titles(blocks, position, reading)
    first = next(rest, Block([[]], [0]))
    reading.header_row = first.lines[0]
    return [as_text(value) for value in first.rows[0]], chain([Block(first.rows[1:], first.lines[1:])], rest)


def _with_last_marked(blocks: Iterator[Block]) -> Iterator[tuple[Block, bool]]:
    for block, following in pairwise(chain((block for block in blocks if block.rows), [None])):
        assert block is not None
        yield block, following is None


def _without_totals(blocks: Iterator[Block], reading: Reading) -> Iterator[Block]:
    totals = None
    for block, is_last in _with_last_marked(blocks):
        totals = totals or Totals([row for row in block.rows[:200] if len(row) > 1])
        yield totals.removed_from(block, is_last)
    if totals:
        totals.left_out.report(reading)


class _ReportRows:
    def __init__(self, header: list[str], check_width: bool, reading: Reading) -> None:
        self._header, self._reading = header, reading
        self._check_width = check_width and not is_label_name(header[-1])
        self._is_ours = LABELER in header or ANSWERED_BY in header  # then every row is data, whatever it says
        self._numeric: list[int] = []
        self._after_gap = self._in_other_table = False
        self._repeats, self._comments = Tally("Left out the repeated header"), Tally("Left out comments")
        self._others = Tally("Left out another table")

    def data(self, blocks: Iterator[Block], every_row: bool) -> Iterator[Block]:
        totals = None
        for block, is_last in _with_last_marked(blocks):
            if totals is None:
                first = self._first_rows(block)
                columns = range(0 if self._is_ours else len(self._header))
                self._numeric = [at for at in columns if _mostly_numbers([cell_text(row, at) for row in first])]
                totals = Totals([] if self._is_ours else first)
            sections = self._sections(block)
            kept = _joined([totals.removed_from(each, is_last or each is not sections[-1]) for each in sections])
            if self._check_width:
                self._refuse_wider_rows(kept)
            yield block if every_row else kept
        if totals and not every_row:
            for tally in (self._repeats, self._comments, self._others, totals.left_out):
                tally.report(self._reading)

    def _first_rows(self, block: Block) -> list[Row]:
        """Those before any comment or gap, which may be followed by another table."""
        rows: list[Row] = []
        for row in block.rows[:200]:
            if filled(row) and not is_comment(row):
                rows.append(row)
            elif len(rows) > 1:
                break
        return rows

    def _sections(self, block: Block) -> list[Block]:
        """The rows that belong to the table. A section ends where the header comes again, or another table starts."""
        starts = block.texts(0)
        is_plain = all(starts) and "\n#" not in "\n".join(["", *starts]) and self._header[0] not in starts
        if is_plain and not self._after_gap and not self._in_other_table:
            return [block]
        sections: list[tuple[list[Row], list[int]]] = [([], [])]
        for position, (line, row) in enumerate(zip(block.lines, block.rows, strict=True)):
            after_gap, self._after_gap = self._after_gap, False
            if not starts[position].strip() and not filled(row):
                self._after_gap = True
            elif starts[position] == self._header[0] and filled(row) == filled(self._header):
                self._repeats.add(line)
                self._in_other_table = False
                sections.append(([], []))
            elif starts[position].startswith("#") and self._is_comment(row, after_gap):
                self._comments.add(line)
                self._after_gap = True
            elif self._in_other_table or after_gap and self._starts_table(block.rows[position : position + 3]):
                if not self._in_other_table:
                    sections.append(([], []))
                self._others.add(line)
                self._in_other_table = True
            else:
                sections[-1][0].append(row)
                sections[-1][1].append(line)
        return [Block(*section) for section in sections]

    def _is_comment(self, row: Row, after_gap: bool) -> bool:
        """`# of days in a year` is a query where it has its numbers or its category."""
        if not is_comment(row) or self._is_ours or any(is_number(cell_text(row, at)) for at in self._numeric):
            return False
        return len(row) == 1 or bool(self._numeric) and (after_gap or len(filled(row)) == 1)

    def _starts_table(self, rows: list[Row]) -> bool:
        """A row of words where this table has numbers, perhaps under a title."""
        row = next((row for row in rows if len(filled(row)) > 1), [])
        if not self._numeric or any(map(is_number, filled(row))) or filled(row) == filled(self._header):
            return False
        return sum(not is_missing(text) for text in filled(row)) > 1 and (
            len(row) != len(self._header) or any(not is_missing(cell_text(row, at)) for at in self._numeric)
        )

    def _refuse_wider_rows(self, block: Block) -> None:
        width = len(self._header)
        if max(map(len, block.rows), default=0) > width:
            for line, row in zip(block.lines, block.rows, strict=True):
                if filled(row[width:]):
                    problem = f"{len(row)} cells under a header of {width}. Put quotes around text with separators."
                    raise error_at(self._reading, line, problem)


def _joined(blocks: list[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    return Block([row for block in blocks for row in block.rows], [line for block in blocks for line in block.lines])


def _mostly_numbers(texts: list[str]) -> bool:
    return 2 * sum(map(is_number, texts)) > len(texts)
