"""Which column says how often a query occurred, and its numbers as reports print them."""

import re
from decimal import Decimal
from itertools import pairwise, permutations
from typing import Any

from pipeline.files.columns.roles import describe, is_declined, named_column
from pipeline.files.limits import MAX_COUNT
from pipeline.files.names import COUNT_NAMES, VOLUME_NAMES, column_key, is_label_name, keys, mentions
from pipeline.files.notes import error_at, quoted
from pipeline.files.records import Reading, ReadOptions
from pipeline.files.table import Block, Table, as_text, cell, cell_text, is_address

# A count is whole, so a mark before three digits is a thousands separator in any country.
_GROUPED = re.compile(r"([1-9]\d{0,2}([,.'’\s])(?:\d{2,3}\2)*\d{3}|\d+)(?:[.,]0+)?")
_SCIENTIFIC = re.compile(r"\d([.,]\d+)?[eE]\+?\d\d?")
_SHORTENED = re.compile(r"(\d+(?:[.,]\d{1,2})?)\s?([KkMB])")
_THOUSANDS = {"K": 1, "M": 2, "B": 3}
_THREE_DECIMALS = re.compile(r"(0|\d{4,})([.,])000")
_SHARE = re.compile(r"(\d+(?:[.,]\d+)?)\s?(%?)")
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null")
_NOTHING = ("--", "-", "–", "—")
_OTHER_MEASURES = keys(
    "id, rank, position, pos, rate, ratio, share, percent, per, change, difference, diff, score, rating, stars, "
    "year, month, week, day, hour, length, word, words, results, price, cost, difficulty, index, unnamed"
)


def parse_count(value: Any) -> int | None:
    """None for what is no count. An empty cell counts once, like a row of a file without counts."""
    text = as_text(value).strip()
    if text.lower() in _MISSING:
        return 1
    if text in _NOTHING:
        return 0
    if len(text) > 30 or isinstance(value, float | Decimal) and not text.isdecimal():
        return None
    if text.isdecimal():
        count = Decimal(text)
    elif match := _GROUPED.fullmatch(text):
        count = Decimal(re.sub(r"\D", "", match[1]))
    elif match := _SHORTENED.fullmatch(text):
        count = Decimal(match[1].replace(",", ".")) * 1000 ** _THOUSANDS[match[2].upper()]
    elif _SCIENTIFIC.fullmatch(text):
        count = Decimal(text.replace(",", "."))
    else:
        return None
    return int(count) if count <= MAX_COUNT and count == int(count) else None


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING or text in _NOTHING


def read_counts(table: Table, block: Block, column: int, reading: Reading) -> list[int]:
    values = block.scalars(column)
    # `1200.000` and `0.000` cannot be grouped thousands, so in their column `125.000` is 125.
    decimals = next((match[2] + "000" for match in map(_THREE_DECIMALS.fullmatch, table.examples(column)) if match), "")
    counts = {}
    for value in dict.fromkeys(values):
        if (count := parse_count(value.strip().removesuffix(decimals) if isinstance(value, str) else value)) is None:
            problem = f"the count {quoted(as_text(value))} is not a whole number from 0 to {MAX_COUNT:.0e}."
            advice = "Correct it, or give --count-column another column or `none`."
            raise error_at(reading, block.lines[values.index(value)], f"{problem} {advice}")
        counts[value] = count
    return list(map(counts.__getitem__, values))


def count_column(table: Table, text: int, taken: set[int | None], options: ReadOptions, reading: Reading) -> int | None:
    """`taken` holds the columns that serve another purpose."""
    if is_declined(table, options.count_column):
        return None
    if options.count_column:
        return named_column(table, options.count_column, "--count-column", reading)
    free = [column for column in range(min(len(table.names), 200)) if column != text and column not in taken]
    numeric = [column for column in free if _share_of_counts(table, column) >= 0.5]
    found = _by_name(table, free, numeric) or _by_shape(table, text, numeric)
    if found:
        others = f", not {describe(table, found[1:6])}" if found[1:] else ""
        advice = "To change that, use --count-column."
        reading.notes.append(f"Took the counts from column {describe(table, found[:1])}{others}. {advice}")
        return found[0]
    if unused := [at for at in free if at in numeric or any(mentions(table.names[at], tier) for tier in COUNT_NAMES)]:
        reading.notes.append(
            f"Took no counts, so each row counts once. If they are in column {describe(table, unused[:6])}, "
            "choose it with --count-column."
        )
    return None


def counts_are_volumes(table: Table, text: int, count: int) -> bool:
    """Whether a number belongs to the keyword, so that its repeats, one for each ranking page, do not add up."""
    name = table.names[count]
    if mentions(name, VOLUME_NAMES):
        return True
    if any(mentions(name, tier) for tier in (COUNT_NAMES[0], *COUNT_NAMES[3:])):
        return False
    return _repeats_for_each_page(table, text, count)


def _repeats_for_each_page(table: Table, text: int, column: int) -> bool:
    pairs = [(cell_text(row, text), cell_text(row, column)) for row in table.sample]
    repeats_agree = len(set(pairs)) == len(dict(pairs)) < len(pairs)
    return repeats_agree and any(is_address(as_text(value)) for value in table.sample[0])


def whole_numbers(table: Table, column: int) -> list[int]:
    """The first values, if all are counts."""
    counts = [parse_count(cell(row, column)) for row in table.sample if not is_missing(cell_text(row, column))]
    return [] if None in counts else [count or 0 for count in counts]


def _share_of_counts(table: Table, column: int) -> float:
    values = [cell(row, column) for row in table.sample[:200] if cell_text(row, column)]
    return sum(parse_count(value) is not None for value in values) / max(len(values), 1)


def _by_name(table: Table, free: list[int], numeric: list[int]) -> list[int]:
    """Best first. A heading that only mentions a measure must have nothing but counts under it."""
    names, found = table.names, list[int]()
    for tier in COUNT_NAMES:
        for column in free:
            starts_later = len(table.sample) > 100 and not table.examples(column)
            if column_key(names[column]) in tier and (column in numeric or starts_later):
                found.append(column)
        if tier is not COUNT_NAMES[0]:  # `word count` and `review count` count something else
            found += [
                column
                for column in numeric
                if mentions(names[column], tier) and not _measures_something_else(names[column])
                if whole_numbers(table, column)
            ]
    return list(dict.fromkeys(found))


def _measures_something_else(name: str) -> bool:
    period = re.sub(r"\b(last|previous|this|\d+) (year|month|week|day|hour)\b", "", column_key(name))
    return "%" in name or is_label_name(name) or mentions(period, _OTHER_MEASURES)


def _by_shape(table: Table, text: int, numeric: list[int]) -> list[int]:
    """For headings in any language: what a click-through rate divides by, a volume, or what the rows are sorted by."""
    if table.header is None:
        return numeric if len(table.names) == 2 and text == 0 else []
    whole = [at for at in numeric[:12] if not _measures_something_else(table.names[at]) and whole_numbers(table, at)]
    rates = [column for column in range(min(len(table.names), 20)) if column not in numeric]
    for clicks, shown in permutations(whole, 2):
        if any(_is_quotient(table, rate, clicks, shown) for rate in rates):
            return [shown, clicks]
    volumes = [at for at in whole if _repeats_for_each_page(table, text, at) and max(whole_numbers(table, at)) > 100]
    if len(volumes) == 1:
        return volumes
    if len(whole) == 1:
        counts = whole_numbers(table, whole[0])
        steps = [above - below for above, below in pairwise(counts)]
        if len(steps) > 1 and min(steps) >= 0 and max(steps) > 1 and counts[0] > 5 and counts[0] >= 1.5 * counts[-1]:
            return whole
    return []


def _is_quotient(table: Table, rate: int, above: int, below: int) -> bool:
    agreeing = 0
    for row in table.sample[:50]:
        match = _SHARE.fullmatch(cell_text(row, rate))
        part, whole = parse_count(cell(row, above)), parse_count(cell(row, below))
        if match and part and whole:
            share = float(match[1].replace(",", ".")) / (100 if match[2] else 1)
            if share > 1 or abs(share - part / whole) > 0.0006 + 0.05 * share:
                return False
            agreeing += 1
    return agreeing > 0
