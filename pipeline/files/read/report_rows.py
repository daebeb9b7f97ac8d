"""Takes out the rows of a report that are not data: titles, repeated headers and totals."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

from pipeline.errors import UserError
from pipeline.files.limits import MAX_COLUMNS
from pipeline.files.names import ANSWERED_BY, COUNT_NAMES, LABELER, column_key, is_label_name
from pipeline.files.notes import Tally, error_at
from pipeline.files.records import Reading
from pipeline.files.table import Block, Table, as_text, filled, is_number

_SUM_ROW = re.compile(r"(Total|TOTAL|Grand [Tt]otal|Sum)s?:?")


def below_header(
    blocks: Iterator[Block],
    position: int | None,
    reading: Reading,
    check_width: bool = False,
    types: list[Any] | None = None,
) -> Table:
    """The table whose header is the row at `position`, or which has none."""
    if position is None:
        return Table(None, blocks, types or [])
    header, rest = _take_header(blocks, position, reading)
    check_column_count(len(header), reading)
    if len(header) > 1:
        rest = _without_extras(rest, header, reading)
        if check_width and not is_label_name(header[-1]):
            rest = _no_wider_than(rest, len(header), reading)
    return Table([name.strip() for name in header], rest, types or [])


def check_column_count(count: int, reading: Reading) -> None:
    if count > MAX_COLUMNS:
        raise UserError(f"{reading.name} has more than {MAX_COLUMNS:,} columns, the limit. Keep the ones you need.")


def _take_header(blocks: Iterator[Block], position: int, reading: Reading) -> tuple[list[str], Iterator[Block]]:
    titles = Tally("Left out the title above the header")
    for block in blocks:
        for line, row in zip(block.lines, block.rows[:position], strict=False):
            if filled(row):
                titles.add(line)
        if position < len(block.rows):
            titles.report(reading)
            rest = Block(block.rows[position + 1 :], block.lines[position + 1 :])
            return [as_text(value) for value in block.rows[position]], chain([rest], blocks)
        position -= len(block.rows)
    return [], blocks


def _without_extras(blocks: Iterator[Block], header: list[str], reading: Reading) -> Iterator[Block]:
    keys = {column_key(name) for name in header}
    is_report = bool(keys.intersection(COUNT_NAMES)) and not keys & {LABELER, column_key(ANSWERED_BY)}
    totals, repeats = Tally("Left out totals"), Tally("Left out the repeated header")
    nonempty = (block.without(_empty_lines(block)) if [] in block.rows else block for block in blocks)
    for block, following in pairwise(chain((block for block in nonempty if block.rows), [None])):
        assert block is not None
        repeated = {at for at, row in enumerate(block.rows) if row == header} if header in block.rows else set()
        summed = _totals(block, is_last=following is None) if is_report else set()
        for tally, positions in ((repeats, repeated), (totals, summed)):
            for position in sorted(positions):
                tally.add(block.lines[position])
        yield block.without(repeated | summed) if repeated or summed else block
    repeats.report(reading)
    totals.report(reading)


def _empty_lines(block: Block) -> set[int]:
    return {position for position, row in enumerate(block.rows) if not row}


def _totals(block: Block, is_last: bool) -> set[int]:
    """Google Ads' `Total: Account` rows, and a spreadsheet's closing row of sums. `total gym` is a query."""
    found = {position for position, text in enumerate(block.texts(0)) if text.startswith("Total: ")}
    last = next((at for at in reversed(range(len(block.rows))) if filled(block.rows[at])), None) if is_last else None
    if last is not None:
        name, *sums = filled(block.rows[last])
        if _SUM_ROW.fullmatch(name) and all(map(is_number, sums)):
            found.add(last)
    return found


def _no_wider_than(blocks: Iterator[Block], width: int, reading: Reading) -> Iterator[Block]:
    for block in blocks:
        if max(map(len, block.rows), default=0) > width:
            for line, row in zip(block.lines, block.rows, strict=True):
                if filled(row[width:]):
                    problem = f"{len(row)} cells under a header of {width}. Put quotes around text with separators."
                    raise error_at(reading, line, problem)
        yield block
