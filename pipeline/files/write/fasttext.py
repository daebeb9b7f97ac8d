"""fastText's `__label__A __label__B text` lines."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from pipeline.files.guard import FASTTEXT_LABEL, guard_fasttext
from pipeline.files.names import NONE_MARKER
from pipeline.normalise import collapse


def fasttext_line(text: str, categories: Iterable[str]) -> str:
    labels = [FASTTEXT_LABEL + re.sub(r"[\s%\0]", lambda match: quote(match[0]), name) for name in categories]
    return " ".join([*labels, guard_fasttext(collapse(text))])


def fasttext_answer(text: str, categories: tuple[str, ...] | None) -> str:
    return fasttext_line(text, () if categories is None else categories or (NONE_MARKER,))
