"""From a table to a list of categories, or to their keywords."""

import re
from collections.abc import Iterator
from typing import Any

from pipeline.errors import UserError
from pipeline.files.columns.category_names import CategoryNames
from pipeline.files.columns.label_columns import joined_levels
from pipeline.files.columns.roles import describe, named_column
from pipeline.files.limits import MAX_CATEGORIES, MAX_CATEGORY_LENGTH, MAX_TEXT_LENGTH
from pipeline.files.names import TEXT_NAMES, column_key, family, is_label_name
from pipeline.files.notes import Tally, error_at
from pipeline.files.read.answers import CategoryCells
from pipeline.files.read.report_rows import check_column_count
from pipeline.files.records import Reading, ReadOptions
from pipeline.files.table import Row, Table, as_text, cell, cell_text, filled, is_number, valid_unicode
from pipeline.normalise import LEVEL_SEPARATOR, category_key, category_name, collapse, query_key

CATEGORY_HEADINGS = ("name",)


def categories_in(table: Table, options: ReadOptions, reading: Reading) -> list[str]:
    found: dict[str, str] = {}
    merged = Tally("Merged repeats of a category, and spellings that differ only in case or spacing")
    for line, text in _listed_names(table, options, reading):
        name = category_name(valid_unicode(text))
        if len(name) > MAX_CATEGORY_LENGTH:
            raise error_at(reading, line, f"a category's name is over {MAX_CATEGORY_LENGTH} characters. Shorten it.")
        if (key := category_key(name)) in found:
            merged.add(line)
        elif key:
            found[key] = name
        if len(found) > MAX_CATEGORIES:
            limit = f"more than {MAX_CATEGORIES:,} categories, the limit"
            raise UserError(f"{reading.name} lists {limit}. Check that it is the category file.")
    merged.report(reading)
    return list(found.values())


def _listed_names(table: Table, options: ReadOptions, reading: Reading) -> Iterator[tuple[int, str]]:
    if table.header is None and any(isinstance(cell(row, 1), list | dict) for row in table.sample):
        return ((line, name) for line, row in table.rows() for name in _paths({as_text(row[0]): cell(row, 1)}))
    columns = _name_columns(table, options, reading)
    if table.header:
        reading.notes.append(f"Took the categories from column {describe(table, columns)}.")
    if _are_levels(table, columns):
        return _level_names(table, columns)
    return ((line, name) for line, row in table.rows() for column in columns for name in _paths(cell(row, column)))


def _name_columns(table: Table, options: ReadOptions, reading: Reading) -> list[int]:
    if options.label_columns:
        return [named_column(table, name, "--label-column", reading) for name in options.label_columns]
    check_column_count(len(table.names), reading)
    headed = [column for column, name in enumerate(table.names) if is_label_name(name)]
    if headed and not any(map(table.examples, headed)):
        return headed
    used = [column for column in range(len(table.names)) if table.examples(column)]
    wordy = [column for column in used if not all(map(is_number, table.examples(column)))] or used
    named = [column for column in wordy if is_label_name(table.names[column])]
    named = named or [column for column in wordy if column_key(table.names[column]) in CATEGORY_HEADINGS]
    with_levels = [column for column in wordy if any(LEVEL_SEPARATOR in text for text in table.examples(column))]
    if named or with_levels or len(wordy) == 1:
        return named or with_levels or wordy
    raise UserError(
        f"Cannot tell which column of {reading.name} lists the categories: {describe(table, wordy[:12])}. "
        'Head it "category" (and a second level "subcategory"), or give one name a line in a .txt file.'
    )


def _are_levels(table: Table, columns: list[int]) -> bool:
    families = {family(table.names[column]) for column in columns}
    return len(columns) > 1 and table.header is not None and (len(families) > 1 or families == {"level"})


def _level_names(table: Table, columns: list[int]) -> Iterator[tuple[int, str]]:
    """People write a parent once and leave the cells under it empty."""
    above: list[str] = []
    for line, row in table.rows():
        levels = [cell_text(row, column) for column in columns]
        if any(levels):
            first = next(depth for depth, level in enumerate(levels) if level)
            above = above[:first] + levels[first:]
            yield line, joined_levels(above, list(range(len(above))))


def _paths(tree: Any) -> Iterator[str]:
    """`{"Living": ["Travel"]}` gives `Living\\Travel`."""
    if isinstance(tree, dict):
        for parent, children in tree.items():
            yield from [parent + LEVEL_SEPARATOR + path for path in _paths(children)] or [parent]
    elif isinstance(tree, list):
        for child in tree:
            yield from _paths(child)
    else:
        yield as_text(tree)


def keywords_in(table: Table, known: CategoryNames, reading: Reading) -> dict[str, list[str]]:
    rows = [(line, _split_at_colon(row, known)) for line, row in table.rows() if filled(row)]
    check_column_count(max(len(row) for _, row in rows), reading)
    category, others = _keyword_columns(table, [row for _, row in rows], known)
    # A comma is part of a keyword in a file that has another separator.
    uses_commas = not any(re.search(r"[;|]", cell_text(row, column)) for _, row in rows for column in others)
    separator = re.compile(r"[,\n]" if uses_commas else r"[;|\n]")
    cells, keywords = CategoryCells(known, reading), dict[str, dict[str, str]]()
    for line, row in rows:
        words = [word for column in others for word in _keywords(cell(row, column), separator)]
        if any(len(word) > MAX_TEXT_LENGTH for word in words):
            raise error_at(reading, line, f"a keyword is over {MAX_TEXT_LENGTH:,} characters. Shorten it.")
        if words and not cell_text(row, category):
            raise error_at(reading, line, "these keywords have no category. Write it beside them.")
        for name in cells.read(known.entries(cell(row, category)), line):
            for word in words:
                keywords.setdefault(name, {}).setdefault(query_key(word), word)
    cells.report()
    return {name: list(words.values()) for name, words in keywords.items()}


def _split_at_colon(row: Row, known: CategoryNames) -> Row:
    return as_text(row[0]).split(":", 1) if len(row) == 1 and not known.is_known(as_text(row[0])) else row


def _keyword_columns(table: Table, rows: list[Row], known: CategoryNames) -> tuple[int, list[int]]:
    columns = range(max(map(len, rows)))
    header = dict(enumerate(table.header or []))
    category = max(
        columns[:20],
        key=lambda at: (is_label_name(header.get(at, "")), sum(known.is_known(cell_text(row, at)) for row in rows)),
    )
    others = [column for column in columns if column != category]
    named = [column for column in others if any(family(header.get(column, "")) in tier for tier in TEXT_NAMES)]
    return category, [column for column in others if not named or column in named or not header.get(column)]


def _keywords(value: Any, separator: re.Pattern[str]) -> list[str]:
    parts = map(as_text, value) if isinstance(value, list) else separator.split(as_text(value))
    return [word for part in parts if (word := collapse(valid_unicode(part)))]
