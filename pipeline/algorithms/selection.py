"""Which queries to label next. A strategy is a function from candidates and a count to row positions."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pipeline.algorithms.bisecting import bisecting_kmeans
from pipeline.algorithms.prototypes import centrality
from pipeline.algorithms.vectors import Rows

REFINE_PASSES = 10
MOST_COVERING_CLUSTERS = 2000
LABELS_BEFORE_DOUBT = 50
# The shortlist narrows as labels grow: variety matters most at first, and doubt later.
SHORTLIST_LABELS, LARGEST_SHORTLIST_SHARE, SHORTLIST_PER_PICK = 25, 0.3, 4
SEEKING_SHARE = 0.2
LEAST_PROMISE = 0.2


@dataclass(frozen=True)
class Candidates:
    rows: Rows  # unit length
    is_open: np.ndarray  # may be picked
    is_covered: np.ndarray  # labelled, or waiting to be
    weights: np.ndarray  # how much each row matters: ones, or growing with its count
    examples: np.ndarray  # labelled queries for each category
    probabilities: Callable[[], np.ndarray]  # (rows, categories); a call, so that only those who ask pay for a model
    seed: int
    single_label: bool = False

    def without(self, picked: np.ndarray) -> "Candidates":
        taken = np.isin(np.arange(len(self.is_open)), picked)
        return replace(self, is_open=self.is_open & ~taken, is_covered=self.is_covered | taken)


Strategy = Callable[[Candidates, int], np.ndarray]


def pick_random(candidates: Candidates, count: int) -> np.ndarray:
    rng = np.random.default_rng([candidates.seed, candidates.is_covered.sum()])
    return rng.permutation(np.flatnonzero(candidates.is_open))[:count]


def pick_prototypes(candidates: Candidates, count: int) -> np.ndarray:
    """The centres of the largest clusters that no label covers yet, as in TypiClust (Hacohen et al., 2022)."""
    covered = min(int(candidates.is_covered.sum()), MOST_COVERING_CLUSTERS)
    return _central(candidates, np.arange(len(candidates.is_open)), count + covered, count)


def pick_adaptive(candidates: Candidates, count: int) -> np.ndarray:
    """Prototypes until the model knows enough to have doubts; then prototypes of the queries it doubts most.

    A share of each batch goes to the likeliest queries of categories that have no example.
    """
    if candidates.examples.sum() < LABELS_BEFORE_DOUBT:
        return pick_prototypes(candidates, count)
    probabilities = candidates.probabilities()
    sought = _seek(candidates, probabilities, int(SEEKING_SHARE * count))
    candidates, count = candidates.without(sought), count - len(sought)
    still_open = np.flatnonzero(candidates.is_open)
    doubt = _doubt(probabilities[still_open], candidates.single_label) * candidates.weights[still_open]
    share = min(LARGEST_SHORTLIST_SHARE, SHORTLIST_LABELS / candidates.is_covered.sum().clip(min=1))
    length = max(int(share * len(still_open)), SHORTLIST_PER_PICK * count)
    shortlist = still_open[np.argsort(-doubt, kind="stable")[:length]]
    return np.concatenate([sought, _central(candidates, shortlist, count, count)])


STRATEGIES: dict[str, Strategy] = {"adaptive": pick_adaptive, "prototypes": pick_prototypes, "random": pick_random}


def _doubt(probabilities: np.ndarray, single_label: bool) -> np.ndarray:
    """How close the two likeliest categories are or, where several can apply, the variance of the whole answer."""
    if single_label and probabilities.shape[1] > 1:
        second, first = np.partition(probabilities, -2, axis=1)[:, -2:].T
        return 1 - (first - second)
    return (probabilities * (1 - probabilities)).sum(axis=1)


def _seek(candidates: Candidates, probabilities: np.ndarray, most: int) -> np.ndarray:
    promise = probabilities[:, candidates.examples == 0] * candidates.is_open[:, None]
    best = promise.max(axis=0, initial=0)
    categories = np.argsort(-best, kind="stable")[: min(most, (best > LEAST_PROMISE).sum())]
    return np.array(list(dict.fromkeys(promise[:, category].argmax() for category in categories)), int)


def _central(candidates: Candidates, among: np.ndarray, clusters: int, count: int) -> np.ndarray:
    """Clusters the rows `among`, and gives each cluster's most central open row, the least covered cluster first.

    Where there are too few clusters, their next most central rows follow.
    """
    if not count or not len(among):
        return np.empty(0, int)
    rows, weights = candidates.rows[among], candidates.weights[among]
    assignment = bisecting_kmeans(rows, clusters, candidates.seed, REFINE_PASSES).assignment
    members = np.flatnonzero(candidates.is_open[among])
    members = members[np.lexsort((-(centrality(rows, assignment) * weights**0.1)[members], assignment[members]))]
    own = assignment[members]
    earlier = np.arange(len(members)) - np.searchsorted(own, own)
    labels = earlier + np.bincount(assignment, candidates.is_covered[among])[own]
    return among[members[np.lexsort((-np.bincount(assignment, weights)[own], labels))[:count]]]
