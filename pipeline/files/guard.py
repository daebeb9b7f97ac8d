"""Keeps text from being taken for a formula or a fastText label, in a way that reading undoes exactly."""

import re

FASTTEXT_LABEL = "__label__"
FASTTEXT_COMMENT = "__comment__"

# Apostrophes and backslashes already there are counted in, so that `=1` and `'=1` stay different.
_ACTIVE = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
_FASTTEXT_WORD = rf'\\*(?:"?{FASTTEXT_LABEL}|{FASTTEXT_COMMENT})'
_FASTTEXT_COMMA = r"\\*,(?!\S)"


def guard(text: str) -> str:
    return "'" + text if not text[:1].isalnum() and _ACTIVE.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _ACTIVE.match(text) else text


def guard_fasttext(text: str) -> str:
    return re.sub(rf"(?<!\S)(?={_FASTTEXT_WORD})|^(?={_FASTTEXT_COMMA})", r"\\", text)


def unguard_fasttext(text: str) -> str:
    return re.sub(rf"(?<!\S)\\(?={_FASTTEXT_WORD})|^\\(?={_FASTTEXT_COMMA})", "", text)
