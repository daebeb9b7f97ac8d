"""fastText's `__label__A __label__B text` lines, in both directions."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote

from pipeline.files.names import CATEGORIES, NONE_MARKER, QUERY
from pipeline.files.read.text import TextFile
from pipeline.files.table import Block, Row, Table
from pipeline.normalise import collapse

PREFIX = "__label__"
EXTENSIONS = (".ft", ".fasttext")

_LOOKS_LIKE_LABEL = re.compile(rf"(?<!\S)(?=\\*{PREFIX})")
_ESCAPED_WORD = re.compile(rf"(?<!\S)\\(?=\\*{PREFIX})")


def fasttext_line(text: str, categories: Iterable[str]) -> str:
    labels = [PREFIX + re.sub(r"[\s%\0]", lambda match: quote(match[0]), name) for name in categories]
    return " ".join([*labels, _LOOKS_LIKE_LABEL.sub(r"\\", collapse(text))])


def fasttext_answer(text: str, categories: tuple[str, ...] | None) -> str:
    return fasttext_line(text, () if categories is None else categories or (NONE_MARKER,))


def is_fasttext(text: TextFile) -> bool:
    lines = [line for line in text.head if line.strip()]
    return 2 * sum(line.lstrip().startswith(PREFIX) or f" {PREFIX}" in line for line in lines) > len(lines)


def fasttext_table(text: TextFile) -> Table:
    return Table([QUERY, CATEGORIES], _blocks(text))


def _blocks(text: TextFile) -> Iterator[Block]:
    first = 1
    for lines in text.line_blocks():
        yield Block([_row(line) for line in lines], range(first, first + len(lines)))
        first += len(lines)


def _row(line: str) -> Row:
    words = line.split()
    text = " ".join(word for word in words if not word.startswith(PREFIX))
    labels = [unquote(word.removeprefix(PREFIX)) for word in words if word.startswith(PREFIX)]
    return _ESCAPED_WORD.sub("", text), labels
