"""The one import path. Each function fills in `reading` with the file's name and what it did."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from pipeline.errors import UserError
from pipeline.files.columns.category_names import CategoryNames
from pipeline.files.columns.header import Expected
from pipeline.files.columns.roles import text_column
from pipeline.files.read.answers import answers_in
from pipeline.files.read.keywords import keywords_in
from pipeline.files.read.queries import queries_in
from pipeline.files.read.taxonomies import TAXONOMY_HEADINGS, categories_in
from pipeline.files.read.text_checks import TextChecks
from pipeline.files.records import NO_COLUMN, InputBatch, LabelRow, ListedCategory, QueryBatch, Reading, ReadOptions
from pipeline.files.sources import Source
from pipeline.files.table import BLOCK_ROWS
from pipeline.files.tables.detect import open_table


def read_queries(
    source: Source, options: ReadOptions, reading: Reading, known: Mapping[str, str] | None = None
) -> Iterator[QueryBatch]:
    """Texts as read, never blank, with repeats left in. `known` serves to notice categories beside them."""
    expected, found = _expected(options), False
    with open_table(source, options, expected, reading) as table:
        for batch in queries_in(table, CategoryNames(known or {}), expected, options, reading):
            found = True
            yield batch
    if not found:
        raise _nothing_in(reading, "queries")


def read_labels(source: Source, known: Mapping[str, str], options: ReadOptions, reading: Reading) -> list[LabelRow]:
    """One row for each row of the file. `known` maps `category_key(name)` to the project's spelling."""
    names = CategoryNames(known)
    expected = replace(_expected(options), categories=names)
    with open_table(source, options, expected, reading) as table:
        rows = answers_in(table, names, expected, options, reading) if table.sample else []
    if not rows:
        raise _nothing_in(reading, "labels")
    if options.date or options.date_column or options.segment_column:
        reading.notes.append("Dates and segments are read only from files that are imported with --queries.")
    return rows


def read_categories(source: Source, options: ReadOptions, reading: Reading) -> list[ListedCategory]:
    """Distinct categories, in the file's order."""
    expected = replace(_expected(options, *TAXONOMY_HEADINGS), lists_categories=True)
    with open_table(source, options, expected, reading) as table:
        categories = categories_in(table, options, reading) if table.sample else []
    if not categories:
        raise _nothing_in(reading, "categories")
    return categories


def read_keywords(
    source: Source, known: Mapping[str, str], options: ReadOptions, reading: Reading
) -> dict[str, list[str]]:
    """Each category's distinct keywords."""
    names = CategoryNames(known)
    with open_table(source, options, Expected(categories=names, header_row=options.header_row), reading) as table:
        keywords = keywords_in(table, names, reading) if table.sample else {}
    if not keywords:
        raise _nothing_in(reading, "keywords")
    return keywords


def read_inputs(source: Source, options: ReadOptions, reading: Reading, keep_columns: bool) -> Iterator[InputBatch]:
    """Exactly one text for each row under the header: blank and over-long ones, totals and repeated headers too."""
    expected, checks = replace(_expected(options), every_row=True), TextChecks()
    with open_table(source, options, expected, reading) as table:
        text = text_column(table, options, expected, reading)
        if keep_columns:
            from pipeline.files.columns.kept_columns import kept_columns
        for block in table.pieces(BLOCK_ROWS):
            yield InputBatch(checks.repaired(block, text), kept_columns(table, block, text) if keep_columns else None)
    checks.report(reading)


def _expected(options: ReadOptions, *headings: str) -> Expected:
    named: tuple[str | None, ...] = (
        options.text_column,
        options.count_column,
        options.date_column,
        options.segment_column,
    )
    named += (*options.label_columns, *headings)
    return Expected(tuple(name for name in named if name and name != NO_COLUMN), header_row=options.header_row)


def _nothing_in(reading: Reading, what: str) -> UserError:
    reasons = "".join(f" {note}" for note in reading.notes if note.startswith("Left out"))
    return UserError(f"{reading.name} holds no {what}.{reasons} Check that it is the right file, and was saved.")
