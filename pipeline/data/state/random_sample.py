"""The random sample that gives an honest score where there is no gold file.

It is a priority sample (Duffield, Lund and Thorup, 2007): the first m queries in priority order are a valid sample
for any m. Half of a query's chance is equal and half follows its count, so one sample serves both the score per
query and the score weighted by counts.
"""

from dataclasses import dataclass

import numpy as np

LARGEST_SAMPLE = 400
LARGEST_SHARE = 0.1
ANSWERS_NEEDED = 30
SEEN_SHARE = 0.8


@dataclass(frozen=True)
class RandomSample:
    """In the order in which the screen asks them."""

    queries: np.ndarray
    sizes: np.ndarray
    priorities: np.ndarray

    def keeping(self, kept: np.ndarray) -> "RandomSample":
        return RandomSample(self.queries[kept], self.sizes[kept], self.priorities[kept])

    def usable(self, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the seen queries that make a fair sample, and how many pool queries each stands for.

        After a large import, new queries come between the answered ones. Those behind the gap wait until it is filled.
        """
        dense = np.flatnonzero(seen & (np.cumsum(seen) >= SEEN_SHARE * np.arange(1, len(seen) + 1)))
        if not len(dense):
            return dense, np.empty(0)
        positions = np.flatnonzero(seen[: dense[-1] + 1])
        threshold = self.priorities[min(dense[-1] + 1, len(seen) - 1)]
        return positions, 1 / np.minimum(1, self.sizes[positions] * threshold)


def draw_random_sample(queries: np.ndarray, counts: np.ndarray, lottery: np.ndarray) -> RandomSample:
    """Empty for a pool so small that it cannot spare enough queries for a score."""
    size = min(LARGEST_SAMPLE, int(LARGEST_SHARE * len(queries)))
    if size < ANSWERS_NEEDED:
        return RandomSample(np.empty(0, np.int64), np.empty(0), np.empty(0))
    sizes = 1 + counts / (counts.mean() or 1)
    priorities = lottery / sizes
    drawn = np.argpartition(priorities, size)[:size]
    drawn = drawn[np.argsort(priorities[drawn])]
    return RandomSample(queries[drawn], sizes[drawn], priorities[drawn])
