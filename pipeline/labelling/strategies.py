"""Which queries to label next. A strategy is a function from candidates and a count to row positions."""

from collections.abc import Callable

import numpy as np

from pipeline.labelling.candidates import Candidates
from pipeline.labelling.prototypes import pick_prototypes, prototypes_among

COVERING_EXAMPLES, CLUSTERS_PER_LABEL = 50, 1.5
LEAST_DOUBT = 1e-3
CHANCES_AT_ONCE = 4_000_000
# The shortlist narrows as labels grow: variety matters most at first, and doubt later.
SHORTLIST_LABELS, LARGEST_SHORTLIST_SHARE, SHORTLIST_PER_PICK = 30, 0.3, 4
OFFERS_PER_PICK, MOST_SPREADING_STEPS = 3, 100
# While many categories have no example, seeking them costs accuracy, and the other picks find most of them.
SEEKING_SHARE, FEW_EMPTY_SHARE, FEW_EMPTY = 0.2, 0.1, 3
LEAST_PROMISE = 0.2


Strategy = Callable[[Candidates, int], np.ndarray]


def pick_random(candidates: Candidates, count: int) -> np.ndarray:
    rng = np.random.default_rng([candidates.seed, candidates.is_covered.sum()])
    return rng.permutation(np.flatnonzero(candidates.is_open))[:count]


def pick_adaptive(candidates: Candidates, count: int) -> np.ndarray:
    """At first, prototypes of the uncovered clusters that hold most doubt; then of the queries doubted most.

    Once few categories have no example, a share of each batch goes to their likeliest queries.
    """
    probabilities = candidates.probabilities()
    # The model gives one category a query where all the answers do, whatever `max_labels` allows.
    single_label = candidates.single_label or np.allclose(probabilities.sum(axis=1), 1, atol=0.01)
    parts = np.array_split(probabilities, 1 + probabilities.size // CHANCES_AT_ONCE)
    doubt = np.concatenate([_doubt(part, single_label) for part in parts])
    sought = _seek(candidates, probabilities, int(SEEKING_SHARE * count))
    candidates, count = candidates.without(sought), count - len(sought)
    if candidates.examples.sum() < COVERING_EXAMPLES:
        picked = pick_prototypes(candidates, count, doubt + LEAST_DOUBT, CLUSTERS_PER_LABEL)
    elif single_label:
        picked = _most_doubted(candidates, doubt, count)
    else:
        offered = _most_doubted(candidates, doubt, OFFERS_PER_PICK * count)
        picked = offered[_spread_over_categories(probabilities[offered], candidates.examples, count)]
    return np.concatenate([sought, picked])


STRATEGIES: dict[str, Strategy] = {"adaptive": pick_adaptive, "prototypes": pick_prototypes, "random": pick_random}


def _doubt(probabilities: np.ndarray, single_label: bool) -> np.ndarray:
    """How close the two likeliest categories are or, where several can apply, the variance of the whole answer."""
    if single_label and probabilities.shape[1] > 1:
        second, first = np.partition(probabilities, -2, axis=1)[:, -2:].T
        return 1 - (first - second)
    return (probabilities * (1 - probabilities)).sum(axis=1)


def _most_doubted(candidates: Candidates, doubt: np.ndarray, count: int) -> np.ndarray:
    still_open = np.flatnonzero(candidates.is_open)
    share = min(LARGEST_SHORTLIST_SHARE, SHORTLIST_LABELS / candidates.is_covered.sum().clip(min=1))
    length = max(int(share * len(still_open)), SHORTLIST_PER_PICK * count)
    shortlist = still_open[np.argsort(-doubt[still_open], kind="stable")[:length]]
    return prototypes_among(candidates, shortlist, count, count)


def _spread_over_categories(probabilities: np.ndarray, examples: np.ndarray, count: int) -> np.ndarray:
    """Doubt counts for less in a category with many examples, among them those that earlier picks should bring."""
    chances, expected = probabilities[:, : len(examples)], examples + 1.0
    variances, is_free = chances * (1 - chances), np.ones(len(chances), bool)
    picked: list[int] = []
    while len(picked) < min(count, len(chances)):
        worth = np.where(is_free, variances @ (expected**-0.5).astype(variances.dtype), -1)
        best = np.argsort(-worth, kind="stable")[: 1 + count // MOST_SPREADING_STEPS]
        picked += best.tolist()
        is_free[best] = False
        expected += chances[best].sum(axis=0)
    return np.array(picked[:count], int)


def _seek(candidates: Candidates, probabilities: np.ndarray, most: int) -> np.ndarray:
    empty = np.flatnonzero(candidates.examples == 0)
    if not candidates.examples.any() or len(empty) > max(FEW_EMPTY_SHARE * len(candidates.examples), FEW_EMPTY):
        return np.empty(0, int)
    promise = probabilities[:, empty] * candidates.is_open[:, None]
    best = promise.max(axis=0, initial=0)
    categories = np.argsort(-best, kind="stable")[: min(most, (best > LEAST_PROMISE).sum())]
    return np.array(list(dict.fromkeys(promise[:, category].argmax() for category in categories)), int)
