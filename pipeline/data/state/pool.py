"""Which queries are in the pool and how often, and what the judges said, from the imports that stand."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pipeline.data.state.random_sample import RandomSample, draw_random_sample
from stores.records import Import
from stores.work import WorkTransaction

SAMPLE_DRAW, AUDIT_DRAW = 1, 2


@dataclass(frozen=True)
class Judge:
    name: str
    answers: dict[int, tuple[int, ...]]


@dataclass(frozen=True)
class Pool:
    counts: np.ndarray  # by query id; zero for a query outside the pool
    judges: list[Judge]
    imports: list[Import]
    _audits: dict[int, RandomSample] = field(default_factory=dict, init=False)

    @cached_property
    def queries(self) -> np.ndarray:
        return np.flatnonzero(self.counts)

    @cached_property
    def gold(self) -> set[int]:
        return {query for judge in self.judges for query in judge.answers}

    @cached_property
    def membership(self) -> str:
        """Changes only when queries join or leave, so importing labels on known queries rebuilds no features."""
        return hashlib.blake2b(np.packbits(self.counts > 0).tobytes().rstrip(b"\0"), digest_size=16).hexdigest()

    def holds(self, queries: np.ndarray) -> np.ndarray:
        inside = queries < len(self.counts)
        inside[inside] = self.counts[queries[inside]] > 0
        return inside

    def has(self, query: int) -> bool:
        return self.count(query) > 0

    def count(self, query: int) -> int:
        return int(self.counts[query]) if query < len(self.counts) else 0

    def sample(self, size: int, seed: int) -> np.ndarray:
        """Random queries in random order. Adding a few queries to the pool changes few of them."""
        lottery = self._lottery(seed, SAMPLE_DRAW)
        drawn = np.argpartition(lottery, size)[:size] if size < len(lottery) else np.arange(len(lottery))
        return self.queries[drawn[np.argsort(lottery[drawn])]]

    def random_sample(self, seed: int) -> RandomSample:
        if seed not in self._audits:
            self._audits[seed] = draw_random_sample(
                self.queries, self.counts[self.queries], self._lottery(seed, AUDIT_DRAW)
            )
        return self._audits[seed]

    def _lottery(self, seed: int, draw: int) -> np.ndarray:
        """A number in (0, 1] for each of `queries`, which stays the same as the pool grows."""
        return 1 - np.random.default_rng([seed, draw]).random(len(self.counts))[self.queries]


def read_pool(work: WorkTransaction) -> Pool:
    imports = work.imports()
    standing = [(record, work.import_rows(number)) for number, record in enumerate(imports) if not record.undone]
    size = 1 + max((int(rows.queries.max(initial=-1)) for _, rows in standing), default=-1)
    logged, labelled = np.zeros(size, np.int64), np.zeros(size, np.int64)
    judges = []
    for record, rows in standing:
        if record.kind == "queries":
            logged[rows.queries] += rows.counts
        elif record.kind == "labels":
            labelled[rows.queries] = np.maximum(labelled[rows.queries], rows.counts)
        elif record.kind == "gold":
            judges.append(Judge(record.name, dict(zip(rows.queries.tolist(), rows.gold, strict=True))))
    # Labelling a query is not another sighting of it: a label file's count stands only where no log has one.
    return Pool(np.where(logged > 0, logged, labelled), judges, imports)
