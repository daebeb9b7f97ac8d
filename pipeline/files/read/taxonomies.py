"""From a table to a list of categories, with their levels, ids and descriptions."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pipeline.errors import UserError
from pipeline.files.columns.label_columns import by_rank, joined_levels
from pipeline.files.columns.roles import describe, named_column
from pipeline.files.limits import MAX_CATEGORIES, MAX_CATEGORY_LENGTH, MAX_TEXT_LENGTH
from pipeline.files.names import column_key, family, is_label_name, is_text_name, keys, mentions
from pipeline.files.notes import Tally, error_at, quoted
from pipeline.files.read.category_paths import ID, Listed, as_paths, has_levels
from pipeline.files.records import ListedCategory, Reading, ReadOptions
from pipeline.files.table import (
    Row,
    Table,
    as_text,
    cell,
    cell_text,
    check_column_count,
    filled,
    is_comment,
    is_number,
    valid_unicode,
)
from pipeline.normalise import LEVEL_SEPARATOR, category_key, category_name, collapse

_NAMES = keys("name, title, display name")
_PATHS = keys("path, full name, full path, category path, breadcrumb")
_IDS = keys("id, code")
_PARENTS = keys("parent")
_DESCRIPTIONS = keys("description, definition, beschreibung, descripción")
_CHILDREN = keys("children, subcategories")
TAXONOMY_HEADINGS = ("name", "unique id", "parent id", "full name", "description")


def categories_in(table: Table, options: ReadOptions, reading: Reading) -> list[ListedCategory]:
    found: dict[str, ListedCategory] = {}
    merged = Tally("Merged repeats of a category, and spellings that differ only in case or spacing")
    for line, listed in as_paths(_listed(table, options, reading), reading):
        name, code = category_name(valid_unicode(listed.name)), collapse(valid_unicode(listed.code))
        if max(len(name), len(code)) > MAX_CATEGORY_LENGTH:
            raise error_at(reading, line, f"a category's name is over {MAX_CATEGORY_LENGTH} characters. Shorten it.")
        if (key := category_key(name)) in found:
            merged.add(line)
        elif key:
            found[key] = ListedCategory(name, code, collapse(valid_unicode(listed.description))[:MAX_TEXT_LENGTH])
        if len(found) > MAX_CATEGORIES:
            limit = f"more than {MAX_CATEGORIES:,} categories, the limit"
            raise UserError(f"{reading.name} lists {limit}. Check that it is the category file.")
    merged.report(reading)
    categories = list(found.values())
    codes = [category_key(each.code) for each in categories if each.code]
    if len(set(codes)) < len(codes):
        reading.notes.append("Left out the ids, since some categories share one.")
        return [replace(each, code="") for each in categories]
    if codes:
        reading.notes.append("Kept the categories' ids: labels may use them, and predictions carry them.")
    return categories


def _listed(table: Table, options: ReadOptions, reading: Reading) -> Listed:
    rows = _without_comments(table, reading)
    if table.header is None and any(isinstance(cell(row, 1), list | dict) for _, row in rows):
        return [(line, each) for line, row in rows for each in _tree({as_text(row[0]): cell(row, 1)})]
    if table.header and table.find(*_CHILDREN) is not None and any(list in map(type, row) for _, row in rows):
        return [(line, each) for line, row in rows for each in _tree(dict(zip(table.header, row, strict=True)))]
    table = Table(table.header, iter([]), sample=[row for _, row in rows])
    check_column_count(len(table.names), reading)
    parent = next((at for at, name in enumerate(table.header or []) if mentions(name, _PARENTS)), None)
    about = next((at for at, name in enumerate(table.header or []) if mentions(name, _DESCRIPTIONS)), None)
    code = _id_column(table)
    columns = _name_columns(table, {parent, about, code}, options, reading)
    table.record_choice(reading, label_columns=columns)
    if len(table.names) > 1 or table.header:
        described = f", and their descriptions from {describe(table, [about])}" if about is not None else ""
        reading.notes.append(f"Took the categories from column {describe(table, columns)}{described}.")
    if _are_levels(table, columns):
        found = [[ListedCategory(name)] for name in _level_names(table.sample, columns)]
    elif parent is not None and parent not in columns:
        found = [[ListedCategory(name)] for name in _under_parents(rows, columns[0], code, parent, reading)]
    else:
        found = [[each for column in columns for each in _tree(cell(row, column))] for _, row in rows]
    return [
        (line, ListedCategory(each.name, each.code or cell_text(row, code), each.description or cell_text(row, about)))
        for (line, row), some in zip(rows, found, strict=True)
        for each in some
    ]


def _without_comments(table: Table, reading: Reading) -> list[tuple[int, Row]]:
    comments, rows = Tally("Left out comments"), list[tuple[int, Row]]()
    for line, row in table.rows():
        if is_comment(row) or not rows and re.match(r"#\w.*:", cell_text(row, 0)):
            comments.add(line)
        elif filled(row):
            rows.append((line, row))
    comments.report(reading)
    return rows


def _id_column(table: Table) -> int | None:
    if len(table.names) == 1 or any(map(is_text_name, table.names)) and any(map(is_label_name, table.names)):
        return None  # in a file of labels, an id is the row's
    if table.header:
        headed = (at for at, name in enumerate(table.header) if mentions(name, _IDS) and not mentions(name, _PARENTS))
        return next((at for at in headed if _are_ids(table.examples(at))), None)
    first = table.examples(0)
    are_ids = all(map(ID.fullmatch, first))
    return 0 if are_ids and len(set(first)) == len(table.sample) else None


def _are_ids(texts: list[str]) -> bool:
    """`Tax code` may head the names themselves, or a value that many share."""
    return len(set(texts)) == len(texts) and not any(" " in text for text in texts)


def _name_columns(table: Table, taken: set[int | None], options: ReadOptions, reading: Reading) -> list[int]:
    if options.label_columns:
        return [named_column(table, name, "--label-column", reading) for name in options.label_columns]
    names = table.names
    free = [column for column in range(len(names)) if column not in taken] or [0]
    headed = [column for column in free if is_label_name(names[column])]
    if headed and not any(map(table.examples, headed)):
        return headed
    used = [column for column in free if table.examples(column)]
    wordy = [column for column in used if not all(map(is_number, table.examples(column)))] or used
    families = [family(names[column]) for column in wordy]
    choices = (
        [at for at in wordy if column_key(names[at]) in _PATHS][:1],
        [at for at in wordy if at in headed],
        [at for at, name in zip(wordy, families, strict=True) if name and families.count(name) > 1],  # L1, L2, L3
        [at for at in wordy if column_key(names[at]) in _NAMES][:1],
        [at for at in wordy if any(map(has_levels, table.examples(at)))],
        [at for at in wordy if is_text_name(names[at])][:1],
        wordy if len(wordy) < 2 or _branches(table, wordy) else [],
    )
    if found := next(filter(None, choices), None):
        return by_rank(table, found)
    raise UserError(
        f"Cannot tell which column of {reading.name} lists the categories: {describe(table, wordy[:12])}. "
        "Choose it, or one for each level, with --label-column."
    )


def _branches(table: Table, columns: list[int]) -> bool:
    """Whether the rows spell out a tree: all differ, and they share what is in their first column."""
    paths = {tuple(cell_text(row, column) for column in columns) for row in table.sample}
    return len(paths) == len(table.sample) > len(set(table.examples(columns[0])))


def _are_levels(table: Table, columns: list[int]) -> bool:
    """In a file of labels, `Category 1` and `Category 2` are two answers."""
    are_answers = any(map(is_text_name, table.names)) and len({family(table.names[at]) for at in columns}) == 1
    return len(columns) > 1 and not (are_answers and family(table.names[columns[0]]) not in ("level", "tier"))


def _level_names(rows: list[Row], columns: list[int]) -> Iterator[str]:
    """People write a parent once and leave the cells under it empty."""
    above: list[str] = []
    for row in rows:
        levels = [cell_text(row, column) for column in columns]
        if any(levels):
            first = next(depth for depth, level in enumerate(levels) if level)
            above = above[:first] + levels[first:]
        yield joined_levels(above, list(range(len(above)))) if any(levels) else ""


def _under_parents(
    rows: list[tuple[int, Row]], name: int, code: int | None, parent: int, reading: Reading
) -> Iterator[str]:
    """A parent is given by its id or by its name."""
    by_key = {category_key(cell_text(row, at)): row for at in (name, code) for _, row in rows if cell_text(row, at)}
    for line, row in rows:
        path = cell_text(row, name)
        while not has_levels(cell_text(row, name)):
            above = cell_text(row, parent)
            found = by_key.get(category_key(above)) or by_key.get(above.removesuffix(".0"))  # as pandas writes ids
            if found is row or found is None and above.lower() in ("", "0", "-1", "-", "null", "none", "root"):
                break
            if found is None and is_number(above) or len(path) > MAX_CATEGORY_LENGTH:
                problem = f"the parent {quoted(above)} is not listed, or is its own ancestor. Correct it."
                raise error_at(reading, line, problem)
            path = (above if found is None else cell_text(found, name)) + LEVEL_SEPARATOR + path
            if found is None:
                break
            row = found
        yield path


def _tree(tree: Any) -> Iterator[ListedCategory]:
    """`{"Living": ["Travel"]}` gives `Living\\Travel`. So does a `name` with `children`, after `Living` itself."""
    if isinstance(tree, list):
        for child in tree:
            yield from _tree(child)
    elif not isinstance(tree, dict):
        yield from [ListedCategory(as_text(tree))] * (tree is not None)
    elif isinstance(path := _field(tree, _PATHS), str):  # its children are listed beside it
        yield ListedCategory(path, as_text(_field(tree, _IDS)), as_text(_field(tree, _DESCRIPTIONS)))
    elif isinstance(name := _field(tree, _NAMES), str):
        yield ListedCategory(name, as_text(_field(tree, _IDS)), as_text(_field(tree, _DESCRIPTIONS)))
        yield from _under(name, _field(tree, _CHILDREN))
    else:
        for name, children in tree.items():
            yield from _under(name, children) or [ListedCategory(name)]


def _under(parent: str, children: Any) -> list[ListedCategory]:
    return [replace(each, name=parent + LEVEL_SEPARATOR + each.name) for each in _tree(children)]


def _field(record: dict[str, Any], names: frozenset[str]) -> Any:
    return next((value for key, value in record.items() if column_key(key) in names), None)
