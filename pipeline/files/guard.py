"""Keeps CSV cells from running as spreadsheet formulas, in a way that reading undoes exactly."""

import re

# Apostrophes already there are counted in, so that `=1` and `'=1` stay different.
_ACTIVE = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def guard(text: str) -> str:
    return "'" + text if _ACTIVE.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _ACTIVE.match(text) else text
