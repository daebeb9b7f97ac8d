"""From a table to the categories' keywords."""

import re
from typing import Any

from pipeline.files.columns.category_names import CategoryNames
from pipeline.files.limits import MAX_TEXT_LENGTH
from pipeline.files.names import TEXT_NAMES, family, is_label_name
from pipeline.files.notes import error_at
from pipeline.files.read.answers import CategoryCells
from pipeline.files.records import Reading
from pipeline.files.table import Row, Table, as_text, cell, cell_text, check_column_count, filled, valid_unicode
from pipeline.normalise import collapse, query_key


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
