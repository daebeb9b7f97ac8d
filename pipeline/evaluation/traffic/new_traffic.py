"""Moves the traffic of new topics from the categories that the model gives it to "none"."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pipeline.clusters.discovery.new_topics import NewTopics
from pipeline.evaluation.traffic.totals import Totals


@dataclass
class NewTraffic:
    """Gathered chunk by chunk, from queries that have `weights`, (queries, sums), and are in `places` of the topics."""

    topics: NewTopics
    places: np.ndarray
    weights: sparse.csr_array
    moves: np.ndarray  # (3, sums, categories): if the least, the likely part and all of it fits no category

    @classmethod
    def empty(cls, topics: NewTopics, places: np.ndarray, weights: sparse.csr_array, columns: int) -> "NewTraffic":
        return cls(topics, places, weights, np.zeros((3, weights.shape[1], columns)))

    @property
    def share(self) -> float:
        """Of the whole traffic, which is the first sum."""
        return float(((self.places >= 0) @ self.weights)[0])

    def add(self, start: int, probabilities: np.ndarray) -> np.ndarray:
        """Takes the queries from `start` on, and returns which of them probably fit no category."""
        places = self.places[start : start + len(probabilities)]
        parts = np.array([*((each.least_none, each.none, 1) for each in self.topics.topics), (0, 0, 0)])[places]
        if len(rows := np.flatnonzero(places >= 0)):
            to_none = -probabilities[rows]
            to_none[:, -1] += 1
            self.moves += [self.weights[start + rows].T @ (part[:, None] * to_none) for part in parts[rows].T]
        return parts[:, 1] > 0.5

    def applied(self, totals: Totals) -> Totals:
        """A topic is wholly one thing or the other, so the interval reaches to both."""
        likely = self.moves[1]
        below, above = likely - self.moves.min(axis=0), self.moves.max(axis=0) - likely
        return Totals(totals.estimate + likely, totals.below + below, totals.above + above)
