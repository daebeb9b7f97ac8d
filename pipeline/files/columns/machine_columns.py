"""What only a file of a machine's answers has: guesses that are meant to be read, and a confidence."""

import re
from dataclasses import replace

from pipeline.files import names
from pipeline.files.notes import Tally
from pipeline.files.records import Reading, ReadOptions
from pipeline.files.table import Block, Table, cell_text
from pipeline.normalise import query_key

_ANSWER_NAMES = names.keys("suggestion, suggestions, suggested, predicted, prediction, predictions")
_CONFIDENCE_NAMES = names.keys("confidence, probability, probabilities, prob, score, certainty")
_FIRST_NUMBER = re.compile(r"\[?(\d*[.,]?\d+(?:[eE]-\d+)?)\s*(%?)")


def confidence_column(table: Table) -> int | None:
    return next((at for at, name in enumerate(table.header or []) if names.mentions(name, _CONFIDENCE_NAMES)), None)


def with_answer_columns(table: Table, options: ReadOptions) -> ReadOptions:
    """Columns such as `prediction` are passed over in people's files. Here they are the answers."""
    headings = [name for name in table.header or [] if not names.mentions(name, _CONFIDENCE_NAMES)]
    guesses = tuple(name for name in headings if names.mentions(name, _ANSWER_NAMES))
    return replace(options, label_columns=options.label_columns or guesses)


def read_confidences(block: Block, column: int | None, reading: Reading) -> list[float | None]:
    """From 0 to 1. A column in which most numbers pass 1 holds percentages."""
    texts = [cell_text(row, column) for row in block.rows]
    matches = [_FIRST_NUMBER.match(query_key(text)) for text in texts]
    numbers = [float(each[1].replace(",", ".")) / (100 if each[2] else 1) if each else None for each in matches]
    given = [number for number in numbers if number is not None]
    scale = 100 if 2 * sum(number > 1 for number in given) > len(given) else 1
    confidences = [None if number is None or number > scale else number / scale for number in numbers]
    unread = Tally("Kept the answer without its confidence, which is no number from 0 to 1 and no percentage")
    for text, confidence, line in zip(texts, confidences, block.lines, strict=True):
        if text and confidence is None:
            unread.add(line)
    unread.report(reading)
    return confidences
