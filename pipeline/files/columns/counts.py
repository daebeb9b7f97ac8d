"""Counts, as reports print them."""

import re
from collections.abc import Sequence

from pipeline.files.limits import MAX_COUNT
from pipeline.files.notes import error_at, quoted
from pipeline.files.records import Reading

# A count is whole, so a mark before three digits is a thousands separator in any country.
_GROUPED = re.compile(r"([1-9]\d{0,2}([,.'’\s])(?:\d{2,3}\2)*\d{3}|\d+)(?:[.,]0{1,2})?")
_SCIENTIFIC = re.compile(r"\d(\.\d+)?[eE]\+?\d\d?")
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null")
_NOTHING = ("--", "-", "–", "—")


def parse_count(text: str) -> int | None:
    """None for what is no count. An empty cell counts once, like a row of a file without counts."""
    text = text.strip()
    if text.lower() in _MISSING:
        return 1
    if text in _NOTHING:
        return 0
    if len(text) > 30:
        return None
    if match := _GROUPED.fullmatch(text):
        count = int(re.sub(r"\D", "", match[1]))
    elif _SCIENTIFIC.fullmatch(text) and float(text).is_integer():
        count = int(float(text))
    else:
        return None
    return count if count <= MAX_COUNT else None


def read_counts(texts: list[str], lines: Sequence[int], reading: Reading) -> list[int]:
    counts = {}
    for text in dict.fromkeys(texts):
        if (count := parse_count(text)) is None:
            problem = f"the count {quoted(text)} is not a whole number from 0 to {MAX_COUNT:.0e}."
            advice = "Correct it, or give --count-column another column or `none`."
            raise error_at(reading, lines[texts.index(text)], f"{problem} {advice}")
        counts[text] = count
    return [counts[text] for text in texts]
