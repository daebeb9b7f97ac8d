"""Which queries to label next. A strategy is a function from candidates and a count to row positions."""

from collections.abc import Callable

import numpy as np

from pipeline.labelling.candidates import Candidates
from pipeline.labelling.prototypes import pick_prototypes, prototypes_among

LABELS_BEFORE_DOUBT = 50
# The shortlist narrows as labels grow: variety matters most at first, and doubt later.
SHORTLIST_LABELS, LARGEST_SHORTLIST_SHARE, SHORTLIST_PER_PICK = 25, 0.3, 4
SEEKING_SHARE = 0.2
LEAST_PROMISE = 0.2


Strategy = Callable[[Candidates, int], np.ndarray]


def pick_random(candidates: Candidates, count: int) -> np.ndarray:
    rng = np.random.default_rng([candidates.seed, candidates.is_covered.sum()])
    return rng.permutation(np.flatnonzero(candidates.is_open))[:count]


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
    return np.concatenate([sought, prototypes_among(candidates, shortlist, count, count)])


STRATEGIES: dict[str, Strategy] = {"adaptive": pick_adaptive, "prototypes": pick_prototypes, "random": pick_random}


def _doubt(probabilities: np.ndarray, single_label: bool) -> np.ndarray:
    """How close the two likeliest categories are or, where several can apply, the variance of the whole answer."""
    if single_label and probabilities.shape[1] > 1:
        second, first = np.partition(probabilities, -2, axis=1)[:, -2:].T
        return 1 - (first - second)
    return (probabilities * (1 - probabilities)).sum(axis=1)


def _seek(candidates: Candidates, probabilities: np.ndarray, most: int) -> np.ndarray:
    promise = probabilities[:, np.flatnonzero(candidates.examples == 0)] * candidates.is_open[:, None]
    best = promise.max(axis=0, initial=0)
    categories = np.argsort(-best, kind="stable")[: min(most, (best > LEAST_PROMISE).sum())]
    return np.array(list(dict.fromkeys(promise[:, category].argmax() for category in categories)), int)
