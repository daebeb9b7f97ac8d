"""What the readers return and the writers take."""

import datetime
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow as pa

NO_COLUMN = "none"


@dataclass(frozen=True)
class ReadOptions:
    """Choices that a person makes where a file is ambiguous."""

    text_column: str | None = None
    label_columns: tuple[str, ...] = ()
    count_column: str | None = None
    encoding: str | None = None
    header_row: int | None = None  # from 1, or 0 for a file with no header
    sheet: str | None = None  # of a workbook, or a file in a zip
    date_column: str | None = None
    segment_column: str | None = None
    date: str | datetime.date | None = None  # of every row, for a file with no dates of its own
    date_order: str | None = None  # "dmy" or "mdy", where no row tells whether the day or the month comes first
    machine: str | None = None  # the name of the machine whose answers a label file holds


@dataclass(frozen=True)
class QueryBatch:
    """Consecutive rows of a query file. Repeats are not merged yet."""

    texts: list[str]
    counts: list[int] | None = None  # None where the file has no count column
    are_volumes: bool = False  # then a query's count is the same on each of its rows, and is not added up
    days: list[datetime.date | None] | None = None  # None where the file has no dates, and for a row without one
    segments: list[str] | None = None  # empty for a row without one


@dataclass(frozen=True)
class ListedCategory:
    name: str
    code: str = ""  # its id in the file
    description: str = ""


@dataclass(frozen=True)
class LabelRow:
    """One answer. `categories` is None for a query with no answer, and empty for "no category applies"."""

    text: str
    categories: tuple[str, ...] | None
    skipped: bool = False
    labeler: str | None = None
    count: int | None = None
    by_model: bool | None = None  # in a file of predictions, whether the row is marked as the model's
    probability: float | None = None  # there, of the first category; in a machine's file, its confidence


@dataclass(frozen=True)
class InputBatch:
    """Consecutive rows to categorize: one text for every input row, even an empty one."""

    texts: list[str]
    columns: "pa.Table | None" = None  # the input's own columns, where they are to be kept
    counts: list[int] | None = None  # of the pool's queries


@dataclass(frozen=True)
class Prediction:
    """Categories, likeliest first. People's answers have no probabilities."""

    text: str
    categories: tuple[str, ...]
    probabilities: tuple[float, ...] = ()
    by_people: bool = False
    unsure: bool = False  # the model withheld its answer, to keep to a precision


@dataclass(frozen=True)
class PredictionBatch:
    predictions: list[Prediction]
    columns: "pa.Table | None" = None
    codes: dict[str, str] = field(default_factory=dict)  # by name, for categories that have an id in their taxonomy
    counts: list[int] | None = None


@dataclass
class Reading:
    """A reader's account of a file: its name, and a sentence on each thing it chose, repaired or left out."""

    name: str = ""
    notes: list[str] = field(default_factory=list)
    unit: str = "line"  # what positions count: lines, or rows where the file has no lines
    columns: list[str] = field(default_factory=list)  # the headings, or else the columns' numbers
    chosen: dict[str, list[str]] = field(
        default_factory=dict
    )  # the columns that were taken, by the option that names them
    header_row: int = 0
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
