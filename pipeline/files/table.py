"""The one shape that every format is read into."""

import datetime
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from pipeline.files.names import column_key

Row = Sequence[Any]

SAMPLE_ROWS = 1_000
BLOCK_ROWS = 20_000
BLOCK_CHARACTERS = 1 << 20

_SURROGATE = re.compile("[\ud800-\udfff]")
_NUMBER_OR_DATE = re.compile(r"[-+<>$€£]? ?\d[\d\s.,:/'’TZ+-]*[%€]?|-+")
_ARROW_TYPES = {
    frozenset({bool}): "bool",
    frozenset({int}): "int64",
    frozenset({float}): "double",
    frozenset({int, float}): "double",
    frozenset({datetime.date}): "date32",
    frozenset({datetime.datetime}): "timestamp[us]",
}


@dataclass(frozen=True)
class Block:
    """Consecutive rows, which may differ in length, and where each starts in the file."""

    rows: list[Row]
    lines: Sequence[int]

    def values(self, column: int) -> list[Any]:
        return [cell(row, column) for row in self.rows]

    def texts(self, column: int) -> list[str]:
        try:
            return [value if type(value := row[column]) is str else as_text(value) for row in self.rows]
        except IndexError:
            return [as_text(value) for value in self.values(column)]

    def without(self, positions: set[int]) -> "Block":
        kept = [position for position in range(len(self.rows)) if position not in positions]
        return Block([self.rows[position] for position in kept], [self.lines[position] for position in kept])

    def pieces(self, size: int) -> Iterator["Block"]:
        for start in range(0, len(self.rows), size):
            yield Block(self.rows[start : start + size], self.lines[start : start + size])


@dataclass
class Table:
    header: list[str] | None
    blocks: Iterator[Block]
    types: list[Any] = field(default_factory=list)  # Arrow types or their names, where the format has types
    sample: list[Row] = field(init=False)

    def __post_init__(self) -> None:
        self.blocks = iter(self.blocks)
        seen: list[Block] = []
        self.sample = []
        for block in islice(self.blocks, 8):
            seen.append(block)
            self.sample += islice(filter(filled, block.rows), SAMPLE_ROWS - len(self.sample))
            if len(self.sample) == SAMPLE_ROWS:
                break
        self.blocks = chain(seen, self.blocks)

    @property
    def names(self) -> list[str]:
        """The header, or the columns' numbers."""
        return self.header or [str(number + 1) for number in range(max(map(len, self.sample), default=1))]

    def find(self, *names: str) -> int | None:
        """The first column that has one of these names."""
        keys = {column_key(name) for name in names}
        return next((index for index, name in enumerate(self.header or []) if column_key(name) in keys), None)

    def examples(self, column: int) -> list[str]:
        return [text for row in self.sample if (text := cell_text(row, column))]

    def rows(self) -> Iterator[tuple[int, Row]]:
        for block in self.blocks:
            yield from zip(block.lines, block.rows, strict=True)


def in_blocks(rows: Iterable[Row], first_line: int = 1) -> Iterator[Block]:
    remaining = iter(rows)
    while some := list(islice(remaining, BLOCK_ROWS)):
        yield Block(some, range(first_line, first_line + len(some)))
        first_line += len(some)


def cell(row: Row, column: int | None) -> Any:
    return row[column] if column is not None and column < len(row) else None


def cell_text(row: Row, column: int | None) -> str:
    return as_text(cell(row, column)).strip()


def filled(row: Row) -> list[str]:
    return [text for value in row if (text := as_text(value).strip())]


def as_text(value: Any) -> str:
    """A cell as a person would have typed it: the number 1099.0 is `1099`."""
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, float) and math.isnan(value):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def valid_unicode(text: str) -> str:
    """Halves of characters, as left by cutting an emoji in two, cannot be stored or written."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def is_number(text: str) -> bool:
    """Also true of dates, shares and prices: anything that is plainly no query column's kind of value."""
    return bool(_NUMBER_OR_DATE.fullmatch(text))


def kind_of(value: Any) -> type:
    # Integers that a float cannot hold are identifiers, which are safest as text.
    return str if type(value) is int and abs(value) > 2**53 else type(value)


def kinds_in(values: list[Any]) -> set[type]:
    kinds = set(map(type, values))
    return set(map(kind_of, values)) if int in kinds else kinds


def arrow_type(kinds: set[type]) -> str:
    return _ARROW_TYPES.get(frozenset(kinds - {type(None)}), "string")
