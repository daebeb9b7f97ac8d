"""The one shape that every format is read into."""

import datetime
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from pipeline.errors import UserError
from pipeline.files.limits import MAX_COLUMNS
from pipeline.files.names import column_key
from pipeline.files.records import Reading

Row = Sequence[Any]

SAMPLE_ROWS = 1_000
BLOCK_ROWS = 20_000
BLOCK_CHARACTERS = 1 << 20

_SURROGATE = re.compile("[\ud800-\udfff]")
_NUMBER_OR_DATE = re.compile(r"[-+<>$€£]? ?\d[\d\s.,:/'’TZ+-]*[%€]?|\d+([.,]\d+)?[KM]|-+")
_ADDRESS = re.compile(r"(https?://|/)\S*|[^\s@]+@[^\s@]+\.\w+")
_ZEROS = re.compile(r"(?<=^[01])([.,]0{1,2})?(e\+?0+)?$")  # 1.0, and 1E+00
_COMMENT = re.compile(r"#($|[\s#=-])")
_FLAGS = {"0": False, "false": False, "no": False, "n": False, "": False}
_FLAGS |= {"1": True, "true": True, "yes": True, "y": True, "x": True, "✓": True}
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
            values = list(map(itemgetter(column), self.rows))
        except IndexError:
            values = self.values(column)
        return values if set(map(type, values)) == {str} else list(map(as_text, values))

    def scalars(self, column: int) -> list[Any]:
        """As `texts`, but fractions keep their type, since as text 1.234 could be a thousand and more."""
        texts = self.texts(column)
        if "." not in "".join(texts):
            return texts
        pairs = zip(self.values(column), texts, strict=True)
        return [value if "." in text and isinstance(value, float | Decimal) else text for value, text in pairs]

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
    sample: list[Row] = field(default_factory=list)  # the first rows that hold anything

    def __post_init__(self) -> None:
        self.blocks = iter(self.blocks)
        seen: list[Block] = []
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

    def record_choice(self, reading: Reading, **columns: Iterable[int | None]) -> None:
        names = dict(enumerate(self.names))
        reading.chosen |= {
            role: [names[at] for at in some if at is not None and at in names] for role, some in columns.items()
        }

    def pieces(self, size: int) -> Iterator[Block]:
        return (piece for block in self.blocks for piece in block.pieces(size))

    def rows(self) -> Iterator[tuple[int, Row]]:
        for block in self.blocks:
            yield from zip(block.lines, block.rows, strict=True)


def in_blocks(rows: Iterable[Row], first_line: int = 1) -> Iterator[Block]:
    remaining = iter(rows)
    while some := list(islice(remaining, BLOCK_ROWS)):
        yield Block(some, range(first_line, first_line + len(some)))
        first_line += len(some)


def check_column_count(count: int, reading: Reading) -> None:
    if count > MAX_COLUMNS:
        raise UserError(f"{reading.name} has more than {MAX_COLUMNS:,} columns, the limit. Keep the ones you need.")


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
    if isinstance(value, float) and value.is_integer() or isinstance(value, Decimal) and _is_whole(value):
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _is_whole(value: Decimal) -> bool:
    return value.is_finite() and value == value.to_integral_value()


def valid_unicode(text: str) -> str:
    """Halves of characters, as left by cutting an emoji in two, cannot be stored or written."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def is_number(text: str) -> bool:
    """Also true of dates, shares and prices: anything that is plainly no query column's kind of value."""
    return bool(_NUMBER_OR_DATE.fullmatch(text))


def is_address(text: str) -> bool:
    return bool(_ADDRESS.fullmatch(text))


def is_comment(row: Row) -> bool:
    """`# Start date` is one. `#1 hits` is not, nor a header that starts with a column called `#`."""
    first = cell_text(row, 0)
    return bool(_COMMENT.match(first)) and (first != "#" or len(filled(row)) == 1)


def flag(text: str) -> bool | None:
    """What a cell of a one-hot column says."""
    return _FLAGS.get(_ZEROS.sub("", text.lower()))


def is_flag(text: str) -> bool:
    return flag(text) is not None


def kind_of(value: Any) -> type:
    # Integers that a float cannot hold are identifiers, which are safest as text.
    return str if type(value) is int and abs(value) > 2**53 else type(value)


def kinds_in(values: list[Any]) -> set[type]:
    kinds = set(map(type, values))
    return set(map(kind_of, values)) if int in kinds else kinds


def arrow_type(kinds: set[type]) -> str:
    return _ARROW_TYPES.get(frozenset(kinds - {type(None)}), "string")
