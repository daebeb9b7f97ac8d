"""Which row, if any, names the columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.files.columns.category_names import CategoryNames
from pipeline.files.names import COUNT_NAMES, column_key, is_label_name, is_recognised
from pipeline.files.table import Row, as_text, cell_text, filled, is_number
from pipeline.normalise import LEVEL_SEPARATOR

_TITLE_ROWS = 30
_SHORT = 200


@dataclass(frozen=True)
class Hints:
    """What the caller knows that helps to tell a header from data."""

    columns: tuple[str, ...] = ()  # names to expect in the header
    categories: CategoryNames | None = None  # given where the file should hold categories beside its texts
    lists_categories: bool = False  # then `question` and `search` are categories, not headings

    def is_name(self, text: str) -> bool:
        named = (column_key(name) for name in self.columns if not name.isdigit())
        return (is_label_name if self.lists_categories else is_recognised)(text) or column_key(text) in named

    def names_text(self, row: Row) -> bool:
        """Whether a header has more than counts to recognise it by."""
        return any(self.is_name(text) and column_key(text) not in COUNT_NAMES for text in filled(row))

    def is_category(self, text: str) -> bool:
        return LEVEL_SEPARATOR in text or bool(self.categories and self.categories.resembles(text))


def named_header(rows: Sequence[Row], hints: Hints) -> int | None:
    """The row that holds the most recognised column names, with nothing but titles above it."""
    best, best_score, widest_above = None, (0, 0), 0
    for position, row in enumerate(rows[:_TITLE_ROWS]):
        cells = filled(row)[:_SHORT]
        score = (sum(map(hints.is_name, cells)), len(cells))
        after_gap = position > 0 and not filled(rows[position - 1])
        under_titles = len(cells) > widest_above or best is None and (score[0] > 1 or after_gap and position < 5)
        if score[0] and score > best_score and under_titles and _could_be_header(row, rows[position + 1 :], hints):
            best, best_score = position, score
        widest_above = max(widest_above, len(cells))
    return best


def find_header(rows: Sequence[Row], hints: Hints, usual: bool) -> int | None:
    """`usual` says that files of this format have a header unless their first row looks like data."""
    named = named_header(rows, hints)
    if named is not None:
        return named
    widths = [len(filled(row)) for row in rows]
    common = Counter(filter(None, widths)).most_common(1)
    if not common or common[0][0] < 2:
        return None
    position = next(position for position, width in enumerate(widths) if width > 1)
    row, below = rows[position], rows[position + 1 :]
    if any(map(is_number, filled(row))) or _holds_data(row, below, hints):
        return None
    return position if usual or _heads_numbers(row, below) else None


def _could_be_header(row: Row, below: Sequence[Row], hints: Hints) -> bool:
    """`text` and `keyword` are queries too, so the rest of the row must agree."""
    cells = filled(row)
    names = sum(map(hints.is_name, cells[:_SHORT]))
    if len(cells) == 1:
        return not any(hints.is_category(text) for other in below for text in filled(other[1:_SHORT]))
    if names == 1 and sum(map(is_number, cells)) == len(cells) - 1:
        return False
    return names > 2 or not _holds_data(row, below, hints)


def _holds_data(row: Row, below: Sequence[Row], hints: Hints) -> bool:
    """Whether some cell is a category, or comes again in its column as a heading would not."""
    others = [other for other in below if other != row]
    for column, text in enumerate(as_text(value).strip() for value in row[:_SHORT]):
        repeats = sum(cell_text(other, column) == text for other in others) if text else 0
        if not hints.is_name(text):
            if text and (repeats or hints.is_category(text)):
                return True
        # A category may be called `question` or `search`, and stand beside a text.
        elif column and not (is_label_name(text) and hints.is_name(cell_text(row, 0))):
            is_category = hints.categories and hints.categories.is_exact(text)
            if is_category or repeats > 1:
                return True
    return False


def _heads_numbers(row: Row, below: Sequence[Row]) -> bool:
    columns = (
        [text for other in below if (text := cell_text(other, column))] for column in range(1, len(row[:_SHORT]))
    )
    return any(texts and all(map(is_number, texts)) for texts in columns)
