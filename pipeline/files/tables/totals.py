"""Tells a report's totals from its data. A total adds up other rows, and its wording alone never makes it one."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from pipeline.files.columns.counts import is_missing, parse_count
from pipeline.files.notes import Tally
from pipeline.files.table import Block, Row, cell, cell_text, filled, is_number

_WORDS = (
    "(?:grand |sub-?|sous-)?total(?:s|e|es|i|t)?(?: general| général| geral)?|sum|gesamt(?:summe|ergebnis)?|"
    "(?:zwischen)?summe|insgesamt|(?:eind)?totaal|somme|suma|summa|razem|łącznie|celkem|yhteensä|i alt|toplam|"
    "összesen|итого|всего|合計|総計|总计|合计|總計|합계|총계|الإجمالي"
)
_WORDING = re.compile(rf"(?i:{_WORDS})\s?(?:$|(?:[:：(]|[-–—] )(?!\s*\d))|.* Total$")
_ANY_WORD = re.compile(_WORDS.lower())
_EDGE = 12  # Google Ads closes a report with several totals
_MOST_COLUMNS = 4
_BEYOND_CHANCE = 50


@dataclass
class Sum:
    total: int = 0
    largest: int = 0
    addends: int = 0

    def add(self, count: int, times: int = 1) -> None:
        if count:
            self.total += count * times
            self.largest = max(self.largest, count)
            self.addends += times


class Totals:
    """Is shown a table's rows in order, and keeps the sums of its columns of whole numbers."""

    def __init__(self, sample: list[Row]) -> None:
        def mostly(column: int, is_kind: Callable[[str], bool]) -> bool:
            return 2 * sum(map(is_kind, (cell_text(row, column) for row in sample))) > len(sample)

        columns = range(min(max(map(len, sample), default=0), 50))
        self._summed = [at for at in columns if mostly(at, lambda text: _number(text) is not None)][-_MOST_COLUMNS:]
        self._worded = [at for at in columns if mostly(at, lambda text: bool(text) and not is_number(text))]
        self._whole, self._part = self._no_sums(), self._no_sums()
        self._is_first = True
        self.left_out = Tally("Left out totals")

    def removed_from(self, block: Block, is_last: bool) -> Block:
        """The next rows without their totals. With `is_last`, their table ends, and a new one may start."""
        found = self._find(block, is_last)
        for position in sorted(found):
            self.left_out.add(block.lines[position])
        return block.without(found) if found else block

    def _find(self, block: Block, is_last: bool) -> set[int]:
        rows, found = block.rows, set[int]()
        if not self._summed or not rows:
            return found
        last = self._closing_rows(rows) if is_last else len(rows)
        first = 0
        if self._is_first:
            first = next((at for at in range(min(last, _EDGE)) if not self._label(rows[at])), 0)
        start = first
        for position in self._subtotal_candidates(block, first, last):
            self._add(rows[start:position])
            start = position
            if _equal(self._values(rows[position]), self._part):
                found.add(position)
                start, self._part = position + 1, self._no_sums()
        self._add(rows[start:last])
        found |= self._at_edge(rows, range(last, len(rows)), closes=True)
        found |= self._at_edge(rows, range(first), closes=False)
        self._is_first = is_last
        if is_last:
            self._whole, self._part = self._no_sums(), self._no_sums()
        return found

    def _closing_rows(self, rows: list[Row]) -> int:
        """Where the rows start that may be totals: those that read like one, or else the last with numbers."""
        lowest = max(len(rows) - _EDGE, 1)
        start = next((at for at in reversed(range(lowest, len(rows))) if self._has_numbers(rows[at])), len(rows))
        while lowest < start < len(rows) and (self._label(rows[start - 1]) or self._prefix(rows[start - 1])):
            start -= 1
        return start

    def _subtotal_candidates(self, block: Block, first: int, last: int) -> list[int]:
        texts = block.texts(self._worded[0] if self._worded else 0)
        if "".join(texts).islower():
            return []
        return [at for at in range(first + 1, last) if not texts[at].islower() and _WORDING.match(texts[at])]

    def _at_edge(self, rows: list[Row], edge: range, closes: bool) -> set[int]:
        found = set()
        for position in edge:
            row, label = rows[position], self._label(rows[position])
            values = self._values(row)
            equal = _equal(values, self._whole) or _equal(values, self._part)
            # A report may list only the top rows, or leave some out for privacy, so its total may exceed their sum.
            pairs = [(value, each) for value, each in zip(values, self._whole, strict=True) if value and each.total]
            covering = [value for value, each in pairs if value >= (each.largest if closes else each.total)]
            is_summary = len(covering) > 1 or self._has_sibling(rows, position) or self._lacks_details(row)
            is_bare = closes and bool(_ANY_WORD.fullmatch(label.lower().rstrip(":")))
            is_large = any(each.addends > 1 and each.total >= _BEYOND_CHANCE for each in equal)
            if label:
                is_total = equal or covering and not label.islower() and (is_summary or is_bare)
            else:
                is_total = _beyond_chance(equal) or is_large and self._has_sibling(rows, position)
            is_footer = not self._has_numbers(row) or covering and self._prefix(row)
            if is_total or closes and position - 1 in found and is_footer:
                found.add(position)
            elif closes:
                self._add([row])
        prefixes = {self._prefix(rows[position]) for position in found} - {""}
        return found | {position for position in edge if self._prefix(rows[position]) in prefixes}

    def _label(self, row: Row) -> str:
        return next((text for text in filled(row) if _WORDING.match(text)), "")

    def _prefix(self, row: Row) -> str:
        """`Gesamt` for `Gesamt: Konto`."""
        match = re.match(r"([^\W\d_][^:：]{1,19})(: |：)", next(iter(filled(row)), ""))
        return match[1] if match else ""

    def _has_sibling(self, rows: list[Row], position: int) -> bool:
        prefixes = [self._prefix(row) for row in rows[max(position - 1, 0) : position + 2]]
        return bool(prefix := self._prefix(rows[position])) and prefixes.count(prefix) > 1

    def _has_numbers(self, row: Row) -> bool:
        return any(value is not None for value in self._values(row))

    def _lacks_details(self, row: Row) -> bool:
        return any(is_missing(cell_text(row, column)) for column in self._worded)

    def _values(self, row: Row) -> list[int | None]:
        return [_number(cell(row, column)) for column in self._summed]

    def _no_sums(self) -> list[Sum]:
        return [Sum() for _ in self._summed]

    def _add(self, rows: list[Row]) -> None:
        for column, whole, part in zip(self._summed, self._whole, self._part, strict=True):
            for value, times in Counter(Block(rows, ()).scalars(column)).items():
                count = _number(value) or 0
                whole.add(count, times)
                part.add(count, times)


def _number(value: object) -> int | None:
    if isinstance(value, str) and value.isdecimal() and len(value) < 16:
        return int(value)
    return None if is_missing(cell_text([value], 0)) else parse_count(value)


def _equal(values: list[int | None], sums: list[Sum]) -> list[Sum]:
    return [each for value, each in zip(values, sums, strict=True) if value and value == each.total]


def _beyond_chance(equal: list[Sum]) -> bool:
    """1, 2, 3 and 100, 200, 300 add up by chance. Several sums, or an unround sum of several rows, do not."""
    addends = max((each.addends for each in equal), default=0)
    digits = {int(str(each.total).rstrip("0")) for each in equal if each.addends > 1}
    return addends + len(digits) > 3 and math.prod(digits) >= _BEYOND_CHANCE
