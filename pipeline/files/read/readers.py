"""The one import path. Each function fills in `reading` with the file's name and what it did."""

from collections.abc import Iterator, Mapping

from pipeline.errors import UserError
from pipeline.files.columns.category_names import CategoryNames
from pipeline.files.columns.counts import read_counts
from pipeline.files.columns.header import Hints
from pipeline.files.columns.roles import count_column, text_column
from pipeline.files.read.answers import answers_in
from pipeline.files.read.category_lists import CATEGORY_HEADINGS, categories_in, keywords_in
from pipeline.files.read.detect import open_table
from pipeline.files.read.unusable_texts import Screening
from pipeline.files.records import InputBatch, LabelRow, QueryBatch, Reading, ReadOptions
from pipeline.files.sources import Source
from pipeline.files.table import BLOCK_ROWS, Block, Table

_QUERY_BATCH = 100_000


def read_queries(source: Source, options: ReadOptions, reading: Reading) -> Iterator[QueryBatch]:
    """Texts as read, never blank, with repeats left in."""
    hints, screening, found = _hints(options), Screening(), False
    with open_table(source, options.encoding, hints, reading) as table:
        text = text_column(table, options, hints, reading)
        count = count_column(table, text, options, reading)
        for block in _pieces(table, _QUERY_BATCH):
            texts, kept = screening.usable(block, text)
            if texts:
                found = True
                yield QueryBatch(texts, None if count is None else read_counts(kept.texts(count), kept.lines, reading))
    screening.report(reading)
    if not found:
        raise _nothing_in(reading, "queries")


def read_labels(source: Source, known: Mapping[str, str], options: ReadOptions, reading: Reading) -> list[LabelRow]:
    """One row for each row of the file. `known` maps `category_key(name)` to the project's spelling."""
    names = CategoryNames(known)
    hints = _hints(options, names)
    with open_table(source, options.encoding, hints, reading) as table:
        rows = answers_in(table, names, hints, options, reading) if table.sample else []
    if not rows:
        raise _nothing_in(reading, "labels")
    return rows


def read_categories(source: Source, options: ReadOptions, reading: Reading) -> list[str]:
    """Distinct names, in the file's order."""
    hints = Hints((*_hints(options).columns, *CATEGORY_HEADINGS), lists_categories=True)
    with open_table(source, options.encoding, hints, reading) as table:
        categories = categories_in(table, options, reading) if table.sample else []
    if not categories:
        raise _nothing_in(reading, "categories")
    return categories


def read_keywords(
    source: Source, known: Mapping[str, str], options: ReadOptions, reading: Reading
) -> dict[str, list[str]]:
    """Each category's distinct keywords."""
    names = CategoryNames(known)
    with open_table(source, options.encoding, Hints(categories=names), reading) as table:
        keywords = keywords_in(table, names, reading) if table.sample else {}
    if not keywords:
        raise _nothing_in(reading, "keywords")
    return keywords


def read_inputs(source: Source, options: ReadOptions, reading: Reading, keep_columns: bool) -> Iterator[InputBatch]:
    """Exactly one text for each data row, blank and over-long ones included."""
    hints, screening = _hints(options), Screening()
    with open_table(source, options.encoding, hints, reading) as table:
        text = text_column(table, options, hints, reading)
        if keep_columns:
            from pipeline.files.columns.kept_columns import kept_columns
        for block in _pieces(table, BLOCK_ROWS):
            yield InputBatch(
                screening.repaired(block, text), kept_columns(table, block, text) if keep_columns else None
            )
    screening.report(reading)


def _hints(options: ReadOptions, names: CategoryNames | None = None) -> Hints:
    named = (options.text_column, options.count_column, *options.label_columns)
    return Hints(tuple(name for name in named if name and name != "none"), names)


def _pieces(table: Table, size: int) -> Iterator[Block]:
    return (piece for block in table.blocks for piece in block.pieces(size))


def _nothing_in(reading: Reading, what: str) -> UserError:
    reasons = "".join(f" {note}" for note in reading.notes if note.startswith("Left out"))
    return UserError(f"{reading.name} holds no {what}.{reasons} Check that it is the right file, and was saved.")
