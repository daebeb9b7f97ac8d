"""What the readers return and the writers take."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class ReadOptions:
    """Choices that a person makes where a file is ambiguous."""

    text_column: str | None = None
    label_columns: tuple[str, ...] = ()
    count_column: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class QueryBatch:
    """Consecutive rows of a query file. Repeats are not merged yet."""

    texts: list[str]
    counts: list[int] | None = None  # None where the file has no count column


@dataclass(frozen=True)
class LabelRow:
    """One answer. `categories` is None for a query with no answer, and empty for "no category applies"."""

    text: str
    categories: tuple[str, ...] | None
    skipped: bool = False
    labeler: str | None = None
    count: int | None = None


@dataclass(frozen=True)
class InputBatch:
    """Consecutive rows to categorize: one text for every input row, even an empty one."""

    texts: list[str]
    columns: "pa.Table | None" = None  # the input's own columns, where they are to be kept


@dataclass(frozen=True)
class Prediction:
    """Categories, likeliest first. People's answers have no probabilities."""

    text: str
    categories: tuple[str, ...]
    probabilities: tuple[float, ...] = ()
    by_people: bool = False


@dataclass(frozen=True)
class PredictionBatch:
    predictions: list[Prediction]
    columns: "pa.Table | None" = None
    codes: dict[str, str] = field(default_factory=dict)  # by name, for categories that have an id in their taxonomy


@dataclass
class Reading:
    """A reader's account of a file: its name, and a sentence on each thing it chose, repaired or left out."""

    name: str = ""
    notes: list[str] = field(default_factory=list)
    unit: str = "line"  # what positions count: lines, or rows where the file has no lines
