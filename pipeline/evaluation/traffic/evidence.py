"""What is known of a project's traffic: people's answers, the random sample, and the model's probabilities."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from scipy import sparse

from pipeline.data.state.sample_answers import SampleAnswers, sample_answers
from pipeline.data.state.snapshot import Snapshot
from pipeline.evaluation.traffic.correction import softened
from pipeline.prediction.overtaken import overtaken
from pipeline.progress import in_chunks
from pipeline.training.stage import TrainedModel

CELLS_AT_ONCE = 1_000_000
UNSEEN_NONE, LABELS_TO_HALVE_NONE = 0.01, 50


@dataclass(frozen=True)
class Scored:
    """The unanswered queries that the model looks at, which stand for all the unanswered ones."""

    queries: np.ndarray
    chances: np.ndarray
    weights: sparse.csr_array  # (queries, groups): the share of each group's traffic that each query stands for
    unreached: np.ndarray  # each group's unanswered share for which no query stands


@dataclass(frozen=True)
class Evidence:
    """Columns are the categories in use and then "none". `snapshot` may be later than the model's."""

    model: TrainedModel
    snapshot: Snapshot

    @cached_property
    def answered(self) -> np.ndarray:
        queries = np.fromiter(sorted(self.snapshot.labels.combined.keys() - self._overtaken), np.int64)
        return queries[self.snapshot.pool.holds(queries)]

    @cached_property
    def sample(self) -> SampleAnswers:
        sample = sample_answers(self.snapshot)
        kept = ~np.isin(sample.queries, list(self._overtaken))
        return SampleAnswers(
            sample.queries[kept], sample.weights[kept], [*compress(sample.answers, kept)], sample.behind
        )

    @cached_property
    def _overtaken(self) -> set[int]:
        return overtaken(self._quiet_model, self.snapshot)

    def sample_weights(self, counts: np.ndarray) -> np.ndarray:
        """How much unanswered traffic each member stands for. It is itself counted exactly."""
        return (self.sample.weights - 1).clip(min=0) * counts[self.sample.queries]

    def truth(self, answers: Iterable[Sequence[int]]) -> sparse.csr_array:
        column = {category: place for place, category in enumerate(self.snapshot.taxonomy.active)}
        rows = [[column[category] for category in answer] or [len(column)] for answer in answers]
        columns, ends = [each for row in rows for each in row], np.cumsum([0, *map(len, rows)])
        return sparse.csr_array((np.ones(len(columns)), columns, ends), shape=(len(rows), len(column) + 1))

    def probabilities(self, queries: np.ndarray) -> np.ndarray:
        if not len(queries):
            return np.empty((0, len(self.snapshot.taxonomy.active) + 1), np.float32)
        chances, none, _ = self.model.classifier.outcome(self._quiet_model.views(queries))
        # Until people have labelled some of the log itself, any part of it may fit no category.
        unseen = UNSEEN_NONE / (1 + self.labels_on_the_log / LABELS_TO_HALVE_NONE)
        return softened(np.hstack([chances * (1 - unseen), none + (1 - none) * unseen], dtype=np.float32))

    @cached_property
    def labels_on_the_log(self) -> int:
        pool, labelled = self.model.snapshot.pool, np.fromiter(self.model.snapshot.training, np.int64)
        return int((pool.in_log(labelled) if pool.logged.any() else pool.holds(labelled)).sum())

    @cached_property
    def _quiet_model(self) -> TrainedModel:
        return self.model.quietly()

    def chunks(self, queries: np.ndarray) -> Iterator[np.ndarray]:
        size = min(max(CELLS_AT_ONCE // len(self.snapshot.taxonomy.active), 1), 4096)
        for rows in in_chunks(self.model.workspace.progress, "Estimating shares", len(queries), size):
            yield self.probabilities(queries[rows])

    def scored(self, shares: sparse.csr_array, budget: int, with_encoded: bool) -> Scored:
        """About `budget` queries by their `shares`, (query ids, groups), so that every group gets its part of them.

        The lottery is that of the encoded sample, whose queries cost little to add.
        """
        pool, settings = self.snapshot.pool, self.snapshot.settings
        sizes = shares.sum(axis=1)
        sizes[self.answered] = 0
        unanswered, sizes = shares.T @ (sizes > 0), sizes[pool.queries]
        least = min(settings.sample_size / len(sizes), 1) if with_encoded else 0
        chances = np.maximum(_chances(sizes, budget), least) * (sizes > 0)
        is_drawn = pool.lottery(settings.seed) <= chances
        queries, chances = pool.queries[is_drawn], chances[is_drawn]
        certain, drawn = (
            sparse.diags_array(each) @ shares[queries] for each in (1.0 * (chances == 1), (chances < 1) / chances)
        )
        # Each group's drawn queries are scaled to its traffic, which is known.
        left, stood_for = (unanswered - certain.sum(axis=0)).clip(min=0), drawn.sum(axis=0)
        scales = np.divide(left, stood_for, np.zeros_like(left), where=stood_for > 0)
        weights = sparse.csr_array(certain + drawn @ sparse.diags_array(scales))
        return Scored(queries, chances, weights, left * (stood_for == 0))


def _chances(sizes: np.ndarray, budget: int) -> np.ndarray:
    """In proportion to the sizes, at most one, and adding up to `budget`."""
    if np.count_nonzero(sizes) <= budget:
        return np.ones(len(sizes))
    largest = np.sort(np.partition(sizes, -budget)[-budget:])[::-1]
    rest = sizes.sum() - np.cumsum(largest) + largest
    scale = ((budget - np.arange(budget)) / np.maximum(rest, largest)).max()
    return np.minimum(sizes * scale, 1)
