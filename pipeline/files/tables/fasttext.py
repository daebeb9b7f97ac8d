"""fastText's `__label__A __label__B text` lines, also as doccano and fastText's own examples write them."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from pipeline.files.columns.category_names import CategoryNames
from pipeline.files.guard import FASTTEXT_COMMENT, FASTTEXT_LABEL, unguard_fasttext
from pipeline.files.names import ANNOTATION, CATEGORIES, QUERY
from pipeline.files.notes import error_at, quoted
from pipeline.files.table import Block, Row, Table
from pipeline.files.tables.text import TextFile

_COMMENT = re.compile(rf"(?<!\S){FASTTEXT_COMMENT}.*")
_LONGEST_NAME = 12  # in words


def is_fasttext(text: TextFile) -> bool:
    lines = [line for line in text.head if line.strip()]
    labelled = [line for line in lines if re.search(rf'(^"|^|\s){FASTTEXT_LABEL}', line)]
    return 2 * len(labelled) > len(lines) or bool(labelled) and labelled[0] is lines[0]


def fasttext_table(text: TextFile, known: CategoryNames | None) -> Table:
    return Table([QUERY, ANNOTATION + CATEGORIES], _blocks(text, known))


def _blocks(text: TextFile, known: CategoryNames | None) -> Iterator[Block]:
    # doccano leaves the spaces in names, and ends each line with a space or a comment.
    raw_names = any(line.rstrip('\r\n"').endswith(" ") or _COMMENT.search(line) for line in text.head)

    def row(line: str, number: int) -> Row:
        line = line.strip()
        if line.startswith(f'"{FASTTEXT_LABEL}') and line.endswith('"'):
            line = line[1:-1].replace('""', '"')
        words, labels, rest = _COMMENT.sub("", line).split()[::-1], [], []
        while words:
            word = words.pop()
            if not word.startswith(FASTTEXT_LABEL):
                rest.append(word)
                continue
            name = unquote(word.removeprefix(FASTTEXT_LABEL))
            if known and (more := _further_words(name, words, known)):
                whole = " ".join([name, *(words.pop() for _ in range(more))])
                if known.is_known(name) and not raw_names:
                    problem = f"the label could be {quoted(name)} or {quoted(whole)}. Save the labels as CSV instead."
                    raise error_at(text.reading, number, problem)
                name = whole
            labels.append(name)
            if words[-1:] == [","]:
                words.pop()
        return unguard_fasttext(" ".join(rest)), labels

    first = 1
    for lines in text.line_blocks():
        numbers = range(first, first + len(lines))
        yield Block(list(map(row, lines, numbers)), numbers)
        first += len(lines)


def _further_words(name: str, reversed_words: list[str], known: CategoryNames) -> int:
    """How many of the next words make the label a longer category, in its own letter case."""
    following = reversed_words[: -_LONGEST_NAME - 1 : -1]
    for more in range(len(following), 0, -1):
        whole = " ".join([name, *following[:more]])
        if (found := known.find(whole)) and (found.endswith(following[more - 1]) or not known.is_known(name)):
            return more
    return 0
