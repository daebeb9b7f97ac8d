"""Which columns hold the categories, and how they are to be read."""

import re
from dataclasses import dataclass
from itertools import permutations
from typing import Literal

from pipeline.errors import UserError
from pipeline.files import names
from pipeline.files.columns.category_names import CategoryNames
from pipeline.files.columns.roles import describe, named_column
from pipeline.files.records import Reading, ReadOptions
from pipeline.files.table import Row, Table, cell, cell_text, check_column_count, is_flag
from pipeline.normalise import LEVEL_SEPARATOR, category_key

_SPACY = "cats"
_GUESSES = names.keys("suggestion, suggestions, suggested, predicted, prediction, predictions")


@dataclass(frozen=True)
class LabelColumns:
    """With `levels`, `Living` and `Travel` are one category. With `flags`, each heading names a category."""

    columns: list[int]
    layout: Literal["names", "levels", "flags"] = "names"


def flag_columns(table: Table, known: CategoryNames) -> list[int]:
    """One-hot columns: a category in the heading, and 1 or 0 under it."""
    headed = [column for column, name in enumerate(table.header or []) if name and known.in_heading(name)]
    flagged = [column for column in headed if _holds_flags(table.examples(column))]
    return flagged if any(map(table.examples, flagged)) else []


def _holds_flags(texts: list[str]) -> bool:
    return not texts or 2 * sum(map(is_flag, texts)) >= len(texts)


def by_rank(table: Table, columns: list[int]) -> list[int]:
    """`Tier 1` before `Tier 2` and `category` before `subcategory`, wherever they stand."""
    headings = {column: names.column_key(name) for column, name in enumerate(table.header or []) if column in columns}
    numbers = {column: re.findall(r"\d{1,3}", heading) for column, heading in headings.items()}
    if len(headings) < len(columns):
        return columns
    if all(numbers.values()):
        return sorted(columns, key=lambda column: int(numbers[column][-1]))
    return sorted(columns, key=lambda column: headings[column].count("sub"))


def label_columns(
    table: Table, rows: list[Row], taken: set[int | None], known: CategoryNames, options: ReadOptions, reading: Reading
) -> LabelColumns:
    """`taken` holds the columns that serve another purpose."""
    width = max([len(table.names), *map(len, rows)])
    check_column_count(width, reading)
    free, flagged = [column for column in range(width) if column not in taken], flag_columns(table, known)
    if options.label_columns:
        columns = [_named(table, name, reading) for name in options.label_columns]
        if set(columns) <= set(flagged):
            return LabelColumns(columns, "flags")
        return LabelColumns(columns, "levels" if _are_levels(table, rows, columns, known) else "names")
    if width == 1:
        raise UserError(f"{reading.name} has texts but no categories. Put a tab before each, or import it as queries.")
    if table.header is None:
        text = min(column for column in taken if column is not None)
        return LabelColumns([at for at in free if at > text or _share_known(rows, at, known, ids=False) > 0.5])
    headings = dict(enumerate(table.header))
    if names.ANSWERED_BY in table.header:
        return LabelColumns(by_rank(table, [at for at in free if names.is_exported_answer(headings.get(at, ""))]))
    annotations = [at for at in free if headings.get(at, "").startswith(names.ANNOTATION)]
    free = [at for at in annotations or free if not names.mentions(headings.get(at, ""), _GUESSES)]
    named = [column for column in free if names.is_label_name(name := headings.get(column, "")) or name == _SPACY]
    named = by_rank(table, named)
    if flagged and not any(_share_known(rows, at, known) >= 0.5 for at in named if at not in flagged):
        found = LabelColumns(_with_misspelt(table, flagged, free, known, reading), "flags")
    elif _are_levels(table, rows, named, known):
        found = LabelColumns(named, "levels")
    else:
        found = LabelColumns(_choose(table, rows, free, named, known, reading))
    reading.notes.append(f"Took the categories from column {describe(table, found.columns[:12])}.")
    return found


def _with_misspelt(
    table: Table, flagged: list[int], free: list[int], known: CategoryNames, reading: Reading
) -> list[int]:
    """A column of ones and zeros among the others, or headed nearly like a category, is read, to be refused."""
    others = [at for at in free if at not in flagged and (texts := table.examples(at)) and all(map(is_flag, texts))]
    misspelt = [at for at in others if flagged[0] < at < flagged[-1] or known.resembles(table.names[at], 0.7)]
    if left_out := [column for column in others if column not in misspelt]:
        reading.notes.append(f"Left out column {describe(table, left_out[:6])}, whose heading is no category.")
    headed = [at for at in free if at < len(table.names) and known.in_heading(table.names[at])]  # whatever they hold
    return sorted({*flagged, *misspelt, *headed})


def _named(table: Table, name: str, reading: Reading) -> int:
    annotation = names.ANNOTATION + name
    return named_column(table, annotation if annotation in table.names else name, "--label-column", reading)


def _choose(
    table: Table, rows: list[Row], free: list[int], named: list[int], known: CategoryNames, reading: Reading
) -> list[int]:
    families = _families(table.names, free)
    # Row numbers and ratings may equal categories' ids, so ids count only under a heading that speaks of categories.
    of_ids = {at for at in free if any(map(names.is_label_name, names.column_key(families[at]).split()))}
    holding = [column for column in free if _share_known(rows, column, known, column in of_ids) >= 0.5]
    holding = _without_other_depths(rows, holding, known)
    used = [column for column in free if any(known.entries(cell(row, column)) for row in rows)]
    answered = [column for column in used if families[column].startswith(names.ANNOTATION)]
    choices = [column for column in holding if column in named] or holding
    choices = choices or [column for column in named if column in used] or answered or named
    if len({families[column] for column in choices}) != 1:
        raise UserError(
            f"Cannot tell which column of {reading.name} holds the categories: "
            f"{describe(table, (choices or free)[:12]) or 'none is left'}. "
            "Name it with --label-column, or import the file as queries."
        )
    return by_rank(table, [column for column in free if families[column] == families[choices[0]]])


def _families(header: list[str], free: list[int]) -> dict[int, str]:
    """Columns that are read together. One without a heading continues its neighbour, as under a merged cell."""
    families: dict[int, str] = {}
    for column in free:
        heading = header[column] if column < len(header) else ""
        if not heading or heading.startswith("Unnamed: "):
            families[column] = families.get(column - 1, f"column {column}")
        else:  # `annotator 1` and `annotator 2` are different people's answers
            families[column] = names.family(heading) if names.is_label_name(heading) else heading
    return families


def _share_known(rows: list[Row], column: int, known: CategoryNames, ids: bool = True) -> float:
    texts = [text for row in rows if (text := known.entries(cell(row, column)))][:2000]
    return sum(known.is_known(text[0]) and (ids or not known.is_number_id(text[0])) for text in texts) / max(
        len(texts), 1
    )


def _without_other_depths(rows: list[Row], columns: list[int], known: CategoryNames) -> list[int]:
    """Where one column only holds the ancestors of another, the deeper one wins if the project goes that deep."""
    kept = list(columns)
    for upper, lower in permutations(columns[:12], 2):
        pairs = {(cell_text(row, upper), cell_text(row, lower)) for row in rows}
        keys = {(category_key(above), category_key(below)) for above, below in pairs}
        deeper = [below for above, below in keys if above != below]
        if upper in kept and lower in kept and all(is_ancestor(above, below) for above, below in keys):
            kept.remove(upper if any(map(known.is_exact, deeper)) else lower)
    return kept


def is_ancestor(above: str, below: str) -> bool:
    return above == below or below.startswith(above + LEVEL_SEPARATOR)


def joined_levels(row: Row, columns: list[int]) -> str:
    """`Living`, `Travel` and `Living`, `Living\\Travel` both give `Living\\Travel`."""
    name = ""
    for level in filter(None, (cell_text(row, column) for column in columns)):
        name = level if is_ancestor(category_key(name), category_key(level)) else f"{name}\\{level}"
    return name.removeprefix(LEVEL_SEPARATOR)


def _are_levels(table: Table, rows: list[Row], columns: list[int], known: CategoryNames) -> bool:
    """Whether the second column needs the first: it holds bare child names, or is empty for a top-level answer."""
    if len(columns) < 2:
        return False
    upper, lower = columns[:2]
    deep = [row for row in rows if cell_text(row, lower)]
    has_gaps = len(deep) < sum(bool(cell_text(row, upper)) for row in rows)
    refines = has_gaps and len({names.family(name) for at, name in enumerate(table.names) if at in (upper, lower)}) > 1
    fitting = [row for row in deep[:200] if refines or not known.is_known(cell_text(row, lower))]
    return 2 * sum(known.is_exact(joined_levels(row, columns)) for row in fitting) > len(deep[:200])
