"""The random sample that gives an honest score where there is no gold file.

It is a priority sample (Duffield, Lund and Thorup, 2007): the first m queries in priority order are a valid sample
for any m. A third of a query's chance is equal, a third follows its count, and a third its count up to a cap. So one
sample serves the score per query, the score by counts, and the traffic that is left once the head has been labelled.
"""

from dataclasses import dataclass

import numpy as np

LARGEST_SAMPLE = 400
LARGEST_SHARE = 0.1
ANSWERS_NEEDED = 30
SEEN_SHARE = 0.8
CAPPED_QUERIES = 200  # about as many as a first sitting labels


@dataclass(frozen=True)
class RandomSample:
    """In the order in which the screen asks them."""

    queries: np.ndarray
    sizes: np.ndarray
    priorities: np.ndarray

    def keeping(self, kept: np.ndarray) -> "RandomSample":
        return RandomSample(self.queries[kept], self.sizes[kept], self.priorities[kept])

    def usable(self, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the seen queries that make a fair sample, and how many pool queries each stands for."""
        reach = self.reach(seen)
        positions = np.flatnonzero(seen[:reach])
        return positions, 1 / self.chances(self.sizes[positions], reach)

    def reach(self, seen: np.ndarray) -> int:
        """How far the sample has been asked. Those behind a gap wait until it is filled."""
        dense = np.flatnonzero(seen & (np.cumsum(seen) >= SEEN_SHARE * np.arange(1, len(seen) + 1)))
        return int(dense[-1]) + 1 if len(dense) else 0

    def chances(self, sizes: np.ndarray, reach: int) -> np.ndarray:
        """That queries of these sizes come within the first `reach`."""
        return np.minimum(1, sizes * self.priorities[min(reach, len(self.queries) - 1)]) if reach else 0 * sizes


def usual_size(pool_size: int) -> int:
    """Zero for a pool so small that it cannot spare enough queries for a score."""
    size = min(LARGEST_SAMPLE, int(LARGEST_SHARE * pool_size))
    return size if size >= ANSWERS_NEEDED else 0


def draw_random_sample(
    queries: np.ndarray, counts: np.ndarray, lottery: np.ndarray, size: int | None = None, caps_counts: bool = True
) -> RandomSample:
    size = usual_size(len(queries)) if size is None else size
    if not size or not len(queries):
        return RandomSample(np.empty(0, np.int64), np.empty(0), np.empty(0))
    sizes = 1 + counts / (counts.mean() or 1)
    if caps_counts:
        capped = counts.clip(max=np.quantile(counts, 1 - min(CAPPED_QUERIES / len(counts), LARGEST_SHARE)))
        sizes += capped / (capped.mean() or 1)
    priorities = lottery / sizes
    drawn = np.argpartition(priorities, size)[:size] if size < len(queries) else np.arange(len(queries))
    drawn = drawn[np.argsort(priorities[drawn])]
    return RandomSample(queries[drawn], sizes[drawn], priorities[drawn])
