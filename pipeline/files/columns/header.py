"""Which row, if any, names the columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.files.columns.category_names import CategoryNames
from pipeline.files.names import column_key, is_count_name, is_label_name, is_recognised, is_text_name
from pipeline.files.table import Row, as_text, cell_text, filled, is_address, is_comment, is_flag, is_number
from pipeline.normalise import LEVEL_SEPARATOR

HEAD_ROWS = 1_000  # in which a header is looked for
_TITLE_ROWS = 30
_SHORT = 200


@dataclass(frozen=True)
class Expected:
    """What the caller knows of a file, which helps to tell its header and its other rows from data."""

    headings: tuple[str, ...] = ()
    categories: CategoryNames | None = None  # given where the file should hold categories beside its texts
    lists_categories: bool = False  # then `question` and `search` are categories, not headings
    header_row: int | None = None  # as a person gave it: from 1, or 0 for none
    every_row: bool = False  # keep blank rows, totals and the like, so that output lines up with the file

    def is_name(self, text: str) -> bool:
        named = (column_key(name) for name in self.headings if not name.isdigit())
        return (is_label_name if self.lists_categories else is_recognised)(text) or column_key(text) in named

    def names_text(self, row: Row) -> bool:
        """Whether a header has more than counts to recognise it by."""
        return any(self.is_name(text) and not is_count_name(text) for text in filled(row))

    def is_category(self, text: str) -> bool:
        return LEVEL_SEPARATOR in text or bool(self.categories and self.categories.resembles(text))


def named_header(rows: Sequence[Row], expected: Expected) -> int | None:
    """The row that holds the most recognised column names, with only titles or other tables above it."""
    if expected.header_row is not None:
        return expected.header_row - 1 if 0 < expected.header_row <= len(rows) else None
    best, best_score, widest_above, titles = None, (False, 0, 0), 0, 0
    for position, row in enumerate(rows[:HEAD_ROWS]):
        after_gap = position > 0 and (not filled(rows[position - 1]) or is_comment(rows[position - 1]))
        if is_comment(row) or titles >= _TITLE_ROWS and (best_score[0] or not after_gap):
            continue
        cells, below = filled(row)[:_SHORT], rows[position + 1 : position + _SHORT]
        score = (any(map(is_text_name, cells)), sum(map(expected.is_name, cells)), len(cells))
        under_titles = titles < _TITLE_ROWS and (
            len(cells) > widest_above or best is None and (score[1] > 1 or after_gap and titles < 5)
        )
        starts_table = after_gap and score[0] and not best_score[0] and _heads_numbers(row, below)
        is_better = score[1] and (starts_table or under_titles and score[1:] > best_score[1:])
        if is_better and _could_be_header(row, below, expected):
            best, best_score = position, score
        widest_above, titles = max(widest_above, len(cells)), titles + 1
    return best


def find_header(rows: Sequence[Row], expected: Expected, usual: bool) -> int | None:
    """`usual` says that files of this format have a header unless their first row looks like data."""
    named = named_header(rows, expected)
    if named is not None or expected.header_row is not None:
        return named
    widths = [0 if is_comment(row) else len(filled(row)) for row in rows[:_SHORT]]
    common = Counter(filter(None, widths)).most_common(1)
    if not common or common[0][0] < 2:
        return None
    position = next(position for position, width in enumerate(widths) if width > 1)
    widest = next(position for position, width in enumerate(widths) if width >= common[0][0])
    titled = len(rows[position]) < len(rows[widest]) or not any(map(is_number, filled(rows[position])))
    if titled and widest < _TITLE_ROWS and _heads_numbers(rows[widest], rows[widest + 1 : _SHORT]):
        position = widest  # a title may hold a separator too
    row, below = rows[position], rows[position + 1 : _SHORT]
    if _heads_flags(row, below, expected):
        return position
    if any(map(is_number, filled(row))) or _holds_data(row, below, expected):
        return None
    return position if _heads_numbers(row, below) or usual and not _looks_like(row, below) else None


def _could_be_header(row: Row, below: Sequence[Row], expected: Expected) -> bool:
    """`text` and `keyword` are queries too, so the rest of the row must agree."""
    cells = filled(row)
    names = sum(map(expected.is_name, cells[:_SHORT]))
    if len(cells) == 1:
        others = (text for other in below for text in filled(other[1:_SHORT]))
        return not is_count_name(cells[0]) and not any(map(expected.is_category, others))
    if _heads_flags(row, below, expected):
        return True
    if names == 1 and sum(map(is_number, cells)) == len(cells) - 1:
        return False
    return names > 2 or not _holds_data(row, below, expected)


def _holds_data(row: Row, below: Sequence[Row], expected: Expected) -> bool:
    """Whether some cell is a category, or comes again in its column as a heading would not."""
    others = [other for other in below if other != row]
    for column, text in enumerate(as_text(value).strip() for value in row[:_SHORT]):
        under = _column(others, column)
        repeats, over_numbers = under.count(text), bool(under) and all(map(is_number, under[:2]))
        if not expected.is_name(text):
            if text and (repeats and not over_numbers or expected.is_category(text)):
                return True
        # A category may be called `question` or `search`, and stand beside a text.
        elif column and not (is_label_name(text) and expected.is_name(cell_text(row, 0))):
            is_category = expected.categories and expected.categories.is_exact(text)
            if (is_category or repeats > 1) and not over_numbers:
                return True
    return False


def _column(rows: Sequence[Row], column: int) -> list[str]:
    return [text for row in rows if (text := cell_text(row, column))]


def _heads_numbers(row: Row, below: Sequence[Row]) -> bool:
    """Words over numbers. Only the first rows are asked, since another table may follow."""
    columns = (_column(below[:8], column) for column in range(len(row[:_SHORT])) if cell_text(row, column))
    return not any(map(is_number, filled(row))) and any(
        texts and is_number(texts[0]) and 2 * sum(map(is_number, texts)) > len(texts) for texts in columns
    )


def _heads_flags(row: Row, below: Sequence[Row], expected: Expected) -> bool:
    """Categories over ones and zeros."""
    known, names = expected.categories, [as_text(value).strip() for value in row[:_SHORT]]
    headed = [column for column, name in enumerate(names) if known and name and known.in_heading(name)]
    flags = [text for column in headed for text in _column(below, column)]
    is_named = len(headed) > 1 or any(map(is_text_name, names))
    return is_named and not all(is_flag(names[at]) for at in headed) and 2 * sum(map(is_flag, flags)) > len(flags)


def _looks_like(row: Row, below: Sequence[Row]) -> bool:
    """Whether a cell has the form of those under it: `T-1` over `T-2`, an address or a phrase over others."""

    def form(text: str) -> str:
        if is_address(text):
            return "address"
        if text.count(" ") > 1 and not text.endswith(("?", ":", ")")) and not text.istitle():
            return "phrase" if text.count(" ") > 3 or text.islower() else ""
        return re.sub(r"\d[\d.-]*", "0", text.lower()) if re.search(r"\d", text) else ""

    for column, value in enumerate(row[:_SHORT]):
        first, others = form(as_text(value).strip()), [form(text) for text in _column(below, column)]
        if first and 2 * others.count(first) >= len(others) > 0:
            return True
    return False
