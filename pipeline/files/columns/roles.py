"""Columns that an option names, and which one holds the texts."""

import re
from collections.abc import Iterable

from pipeline.errors import UserError
from pipeline.files.columns.header import Expected
from pipeline.files.names import ANNOTATION, ANSWERED_BY, QUERY, TEXT_NAMES, column_key, is_recognised
from pipeline.files.notes import listed, quoted
from pipeline.files.records import NO_COLUMN, Reading, ReadOptions
from pipeline.files.table import Table, is_address, is_flag, is_number

_IDENTIFIER_NAME = re.compile(r"(.* )?(id|uuid|url|date|time|timestamp)")
_CODE = re.compile(r"(?=.*\d)[!-~]+")


def named_column(table: Table, name: str, option: str, reading: Reading) -> int:
    """The column that an option names, by its heading or by its number from 1."""
    names = table.names
    found = names.index(name) if name in names else table.find(name) if column_key(name) else None
    if found is not None:
        return found
    if name.isdecimal() and 1 <= int(name) <= len(names):
        return int(name) - 1
    raise UserError(f"{reading.name} has no column {quoted(name)}. Give {option} one of {listed(names)}.")


def is_declined(table: Table, choice: str | None) -> bool:
    return choice == NO_COLUMN and table.find(NO_COLUMN) is None


def describe(table: Table, columns: Iterable[int]) -> str:
    names = table.header or []
    return ", ".join(quoted(names[at]) if at < len(names) and names[at] else str(at + 1) for at in columns)


def text_column(table: Table, options: ReadOptions, expected: Expected, reading: Reading) -> int:
    if options.text_column:
        return named_column(table, options.text_column, "--text-column", reading)
    candidates = _text_candidates(table, expected)
    if len(candidates) != 1:
        raise UserError(
            f"Cannot tell which column of {reading.name} holds the texts: "
            f"{describe(table, (candidates or range(len(table.names)))[:12])}. Choose one with --text-column."
        )
    if table.header or len(table.names) > 1 and (candidates[0] > 0 or not expected.categories):
        reading.notes.append(f"Took the texts from column {describe(table, candidates)}.")
    return candidates[0]


def _text_candidates(table: Table, expected: Expected) -> list[int]:
    names = table.names
    if len(names) == 1 or not table.sample and not table.header:
        return [0]
    if QUERY in names and ANSWERED_BY in names:
        return [names.index(QUERY)]
    columns = [at for at in range(len(names)) if not names[at].startswith(ANNOTATION)]
    tiers = [[at for at in columns if column_key(names[at]) in tier] for tier in TEXT_NAMES]
    wordy = [at for at in columns[:200] if _holds_texts(table, at, expected)]
    if table.header is None:
        sentences = [at for at in wordy[:2] if not _holds_codes(table, at)]
        # In a label file, what follows a column of part numbers is their categories.
        return ((wordy if expected.categories else sentences or wordy) + [0])[:1] if len(table.sample) > 1 else [0]
    endings = [[at for at in wordy if _ends_in(names[at], tier)] for tier in TEXT_NAMES]
    # `Keywords` may head a number of keywords. A part number may be a query, where nothing else is on offer.
    headed = [[at for at in tier if not _holds_numbers(table, at)] for tier in tiers]
    others = [
        at for at in wordy if not is_recognised(names[at]) and not _IDENTIFIER_NAME.fullmatch(column_key(names[at]))
    ]
    sentences = [at for at in others if not _holds_codes(table, at)]
    return next(filter(None, (*headed, *tiers[:2], *endings, sentences, tiers[2], others, wordy)), [])


def _ends_in(name: str, phrases: frozenset[str]) -> bool:
    return any(column_key(name).endswith(f" {phrase}") for phrase in phrases)


def _holds_numbers(table: Table, column: int) -> bool:
    examples = table.examples(column)
    return bool(examples) and all(map(is_number, examples))


def _holds_codes(table: Table, column: int) -> bool:
    """Like `T-1` and `u_83f2`."""
    return all(map(_CODE.fullmatch, table.examples(column)[:50]))


def _holds_texts(table: Table, column: int, expected: Expected) -> bool:
    examples = table.examples(column)[:50]
    return not any(all(map(is_kind, examples)) for is_kind in (is_number, is_flag, is_address, expected.is_category))
