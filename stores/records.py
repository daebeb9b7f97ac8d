"""People's work as it is stored. A new field needs a default; any other change needs a migration."""

from dataclasses import dataclass, field
from itertools import compress
from typing import Literal

import numpy as np
import pyarrow as pa

ImportKind = Literal["queries", "labels", "gold", "keywords"]
# "audit" is a blind answer on the random sample; "settled" overrides every earlier answer.
LabelSource = Literal["import", "screen", "bulk", "review", "audit", "settled", "simulated", "undo", "redo"]
Arm = Literal["picked", "random"]


@dataclass(frozen=True)
class Category:
    """Its id is its position in the project's list, which only grows."""

    name: str
    keywords: tuple[str, ...] = ()
    former_names: tuple[str, ...] = ()
    retired: bool = False
    merged_into: int | None = None
    code: str = ""  # its id in the taxonomy that it was read from
    description: str = ""
    steps_before: int = 0  # the length of the label log when it was added: those answers say nothing of it
    imports_before: int = 0  # the same for imports, and so for gold
    split_from: int | None = None


@dataclass(frozen=True)
class QueryBlock:
    """Consecutive queries. A query's id is its position among all blocks; a forgotten one is left empty."""

    texts: pa.Array
    keys: pa.Array
    checksums: np.ndarray  # of the keys, so that derived data can tell a corrected query without reading it


@dataclass(frozen=True, slots=True)
class Answer:
    """`categories` is empty for "no category applies", and None for a skip."""

    query: int
    labeler: str
    categories: tuple[int, ...] | None
    blind: bool = False  # imported, for a query that had been handed out as part of the random sample


@dataclass(frozen=True)
class Entry:
    """One step in the label log: a save, a bulk save, a file, or the undoing or redoing of one of those."""

    time: float
    source: LabelSource
    answers: tuple[Answer, ...] = ()
    undoes: int | None = None
    token: str | None = None  # set by a client, so that a repeated request is saved once
    redoes: int | None = None


@dataclass(frozen=True)
class Import:
    kind: ImportKind
    name: str
    digest: str
    time: float
    log_entry: int | None = None
    keywords: dict[int, tuple[str, ...]] = field(default_factory=dict)  # by category; without those people had typed
    file: str | None = None  # tells the file itself, so that no output replaces it
    undone: bool = False


@dataclass(frozen=True)
class ImportRows:
    """An import's queries, with their counts and, in a gold file, the judge's categories.

    A query has a row for each of its days and segments, and for each spelling that was later merged into it.
    """

    queries: np.ndarray
    counts: np.ndarray
    gold: tuple[tuple[int, ...], ...] = ()
    days: np.ndarray | None = None  # datetime64[D], NaT for a row with no date; None where no row has one
    segments: np.ndarray | None = None  # positions in `segment_names`, -1 for a row with none; None likewise
    segment_names: tuple[str, ...] = ()

    def keeping(self, kept: np.ndarray) -> "ImportRows":
        days, segments = (None if each is None else each[kept] for each in (self.days, self.segments))
        gold = tuple(compress(self.gold, kept))
        return ImportRows(self.queries[kept], self.counts[kept], gold, days, segments, self.segment_names)


@dataclass(frozen=True)
class SampleRecord:
    """What has happened to the random sample. The draw itself follows from the pool and the seed."""

    size: int = 0  # where it was enlarged
    handed_out: tuple[int, ...] = ()  # to be answered in a file
    released: tuple[int, ...] = ()  # picked for labelling before anyone had been asked
    carried: dict[int, float] = field(default_factory=dict)  # members from before an import, with their chances
    caps_counts: bool = False  # format 1 drew without capped counts, and its answers keep their order


@dataclass(frozen=True)
class Queue:
    waiting: tuple[int, ...] = ()
    arms: dict[int, Arm] = field(default_factory=dict)  # of every query ever queued for a blind trial


@dataclass(frozen=True)
class Solution:
    """A clustering that was made elsewhere."""

    membership: str  # of the pool that it was made for
    clusters: np.ndarray  # for each pool query, by rising id; -1 for none
