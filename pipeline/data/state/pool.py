"""Which queries are in the pool and how often, and what the judges said, from the imports that stand."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pipeline.data.state.overlaps import counted_once
from pipeline.data.state.random_sample import RandomSample, draw_random_sample, usual_size
from stores.records import Import, ImportRows, SampleRecord
from stores.work import WorkTransaction

SAMPLE_DRAW, AUDIT_DRAW = 1, 2
LARGEST_TOTAL = 9e18  # of all counts: a little below what 64 bits hold
FREQUENT_TIMES = 4  # the median count
LEAST_FREQUENT_SHARE = 0.1


@dataclass(frozen=True)
class Judge:
    name: str
    answers: dict[int, tuple[int, ...]]


@dataclass(frozen=True)
class Pool:
    counts: np.ndarray  # by query id; zero outside the pool, and where a file says so. Their sum fits in 64 bits
    uncounted: np.ndarray  # the queries that are in the pool with a count of zero
    judges: list[Judge]
    imports: list[Import]
    logged: np.ndarray  # by query id, whether an import of queries holds it
    drawn: SampleRecord = SampleRecord()
    ends: tuple[tuple[float, int], ...] = ()  # each standing import's time, and one more than its highest query id
    _audits: dict[int, RandomSample] = field(default_factory=dict, init=False)

    @cached_property
    def inside(self) -> np.ndarray:
        """By query id, whether it is in the pool."""
        inside = self.counts > 0
        inside[self.uncounted] = True
        return inside

    @cached_property
    def queries(self) -> np.ndarray:
        return np.flatnonzero(self.inside)

    @cached_property
    def occurrences(self) -> np.ndarray:
        """`counts`, but where there is a log, a query that only a label file holds did not occur."""
        return self.counts * self.logged if self.logged.any() else self.counts

    @cached_property
    def total(self) -> int:
        return int(self.occurrences.sum())

    @cached_property
    def frequent(self) -> np.ndarray:
        """The queries that are far more frequent than most, the commonest first. None where counts are nearly equal."""
        counts = self.occurrences
        if not self.total:
            return np.empty(0, np.int64)
        frequent = np.flatnonzero(counts >= FREQUENT_TIMES * np.median(counts[counts > 0]))
        if counts[frequent].sum() < LEAST_FREQUENT_SHARE * self.total:
            return np.empty(0, np.int64)
        return frequent[np.argsort(-counts[frequent], kind="stable")]

    @cached_property
    def gold(self) -> set[int]:
        return {query for judge in self.judges for query in judge.answers}

    @cached_property
    def membership(self) -> str:
        """Changes only when queries join or leave, so importing labels on known queries rebuilds no features."""
        return hashlib.blake2b(np.packbits(self.inside).tobytes().rstrip(b"\0"), digest_size=16).hexdigest()

    def in_log(self, queries: Iterable[int]) -> np.ndarray:
        """`logged` for any ids, also those of an undone import."""
        return _flags_of(self.logged, np.fromiter(queries, np.int64))

    def holds(self, queries: np.ndarray) -> np.ndarray:
        return _flags_of(self.inside, queries)

    def has(self, query: int) -> bool:
        return query < len(self.inside) and bool(self.inside[query])

    def first_after(self, time: float) -> int:
        """Ids are given in order of arrival, so the queries from this one on were imported after that time."""
        return max((end for imported, end in self.ends if imported <= time), default=0)

    def count(self, query: int) -> int:
        return int(self.counts[query]) if query < len(self.counts) else 0

    def share_of(self, queries: Iterable[int]) -> float:
        """Of all the occurrences, of which there must be some."""
        ids = np.fromiter(queries, np.int64)
        return int(self.occurrences[ids[self.holds(ids)]].sum()) / self.total

    def sample(self, size: int, seed: int) -> np.ndarray:
        """Random queries in random order. Adding a few queries to the pool changes few of them."""
        lottery = self.lottery(seed)
        drawn = np.argpartition(lottery, size)[:size] if size < len(lottery) else np.arange(len(lottery))
        return self.queries[drawn[np.argsort(lottery[drawn])]]

    def random_sample(self, seed: int) -> RandomSample:
        if seed not in self._audits:
            self._audits[seed] = self.random_draw(seed, max(usual_size(len(self.queries)), self.drawn.size))
        return self._audits[seed]

    def random_draw(self, seed: int, size: int) -> RandomSample:
        """The random sample as it would be at any size."""
        counts, lottery = self.counts[self.queries], self.lottery(seed, AUDIT_DRAW)
        drawn = draw_random_sample(self.queries, counts, lottery, size, self.drawn.caps_counts)
        return drawn.keeping(~np.isin(drawn.queries, self.drawn.released))

    def lottery(self, seed: int, draw: int = SAMPLE_DRAW) -> np.ndarray:
        """A number in (0, 1] for each of `queries`, which stays the same as the pool grows."""
        return 1 - np.random.default_rng([seed, draw]).random(len(self.counts))[self.queries]


def _flags_of(by_id: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """False for an id past the end."""
    flags = queries < len(by_id)
    flags[flags] = by_id[queries[flags]]
    return flags


def read_pool(work: WorkTransaction) -> Pool:
    imports = work.imports()
    standing = [(imports[number - 1], rows) for number, rows in standing_rows(work).items()]
    ends = tuple((record.time, 1 + int(rows.queries.max(initial=-1))) for record, rows in standing)
    size = max((end for _, end in ends), default=0)
    # Python's integers cannot overflow. Only a store from before the limit was checked at import needs them.
    kind = np.int64 if total_count(rows for _, rows in standing) <= LARGEST_TOTAL else object
    logged, labelled = np.zeros(size, kind), np.zeros(size, kind)
    in_log, in_labels = np.zeros(size, bool), np.zeros(size, bool)
    judges = []
    for record, rows in standing:
        if record.kind == "queries":
            np.add.at(logged, rows.queries, rows.counts.astype(kind, copy=False))
            in_log[rows.queries] = True
        elif record.kind == "labels":
            np.maximum.at(labelled, rows.queries, rows.counts)
            in_labels[rows.queries] = True
        elif record.kind == "gold":
            judges.append(Judge(record.name, dict(zip(rows.queries.tolist(), rows.gold, strict=True))))
    # Labelling a query is not another sighting of it: a label file's count stands only where no log has one.
    counts = np.where(in_log, logged, labelled)
    if kind is object:
        counts = (counts // (1 + counts.sum() // int(LARGEST_TOTAL))).astype(np.int64)  # keeps their proportions
    return Pool(counts, np.flatnonzero((in_log | in_labels) & (counts == 0)), judges, imports, in_log, ends=ends)


def standing_rows(work: WorkTransaction) -> dict[int, ImportRows]:
    """By the number, from 1, of each import that stands. What several exports repeat is in only one of them."""
    numbers = [number for number, record in enumerate(work.imports(), start=1) if not record.undone]
    return counted_once({number: work.import_rows(number - 1) for number in numbers})


def total_count(imports: Iterable[ImportRows]) -> float:
    return sum(float(rows.counts.sum(dtype=float)) for rows in imports)
