"""Which columns hold the texts and the counts."""

import re
from collections.abc import Iterable

from pipeline.errors import UserError
from pipeline.files.columns.counts import parse_count
from pipeline.files.columns.header import Hints
from pipeline.files.names import ANSWERED_BY, COUNT_NAMES, QUERY, TEXT_NAMES, column_key, is_recognised
from pipeline.files.notes import listed, quoted
from pipeline.files.records import Reading, ReadOptions
from pipeline.files.table import Table, is_number

_NO_COUNTS = "none"
_IDENTIFIER = re.compile(r"(.* )?(id|uuid|url|date|time|timestamp)")


def named_column(table: Table, name: str, option: str, reading: Reading) -> int:
    """The column that an option names, by its heading or by its number from 1."""
    names = table.names
    found = names.index(name) if name in names else table.find(name) if column_key(name) else None
    if found is not None:
        return found
    if name.isdecimal() and 1 <= int(name) <= len(names):
        return int(name) - 1
    raise UserError(f"{reading.name} has no column {quoted(name)}. Give {option} one of {listed(names)}.")


def describe(table: Table, columns: Iterable[int]) -> str:
    names = table.header or []
    return ", ".join(quoted(names[at]) if at < len(names) and names[at] else str(at + 1) for at in columns)


def text_column(table: Table, options: ReadOptions, hints: Hints, reading: Reading) -> int:
    if options.text_column:
        return named_column(table, options.text_column, "--text-column", reading)
    candidates = _text_candidates(table, hints)
    if len(candidates) != 1:
        raise UserError(
            f"Cannot tell which column of {reading.name} holds the texts: "
            f"{describe(table, (candidates or range(len(table.names)))[:12])}. Choose one with --text-column."
        )
    if table.header or len(table.names) > 1 and (candidates[0] > 0 or not hints.categories):
        reading.notes.append(f"Took the texts from column {describe(table, candidates)}.")
    return candidates[0]


def _text_candidates(table: Table, hints: Hints) -> list[int]:
    names = table.names
    if len(names) == 1 or not table.sample and not table.header:
        return [0]
    if QUERY in names and ANSWERED_BY in names:
        return [names.index(QUERY)]
    for tier in TEXT_NAMES:
        if found := [column for column, name in enumerate(names) if column_key(name) in tier]:
            return found
    wordy = (column for column in range(min(len(names), 200)) if _holds_texts(table, column, hints))
    if table.header is None:
        return [next(wordy, 0) if len(table.sample) > 1 else 0]
    return [at for at in wordy if not is_recognised(names[at]) and not _IDENTIFIER.fullmatch(column_key(names[at]))]


def _holds_texts(table: Table, column: int, hints: Hints) -> bool:
    examples = table.examples(column)[:50]
    if all(map(is_number, examples)):
        return False
    return not all(hints.is_category(text) for text in examples)


def count_column(table: Table, text: int, options: ReadOptions, reading: Reading) -> int | None:
    if options.count_column == _NO_COUNTS and table.find(_NO_COUNTS) is None:
        return None
    if options.count_column:
        return named_column(table, options.count_column, "--count-column", reading)
    found = [column for name in COUNT_NAMES if (column := table.find(name)) is not None and column != text]
    if table.header is None and len(table.names) == 2 and text == 0:
        found = [1]
    usable = [column for column in found if _holds_counts(table, column)]
    if usable:
        others = f", not {describe(table, usable[1:])}" if usable[1:] else ""
        reading.notes.append(f"Took the counts from column {describe(table, usable[:1])}{others} (--count-column).")
    return usable[0] if usable else None


def _holds_counts(table: Table, column: int) -> bool:
    examples = table.examples(column)
    if table.header and not examples:
        return len(table.sample) > 100  # the counts may start further down
    return 2 * sum(parse_count(text) is not None for text in examples) > len(examples)
