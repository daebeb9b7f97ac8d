"""The KDD Cup's scores. `given` and `truth` are (queries, categories), true where a query has a category."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

RESAMPLES = 1000
Z_95 = 1.96
Interval = tuple[float, float]


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Judged:
    """One judge's answers, on the queries at `rows`."""

    rows: np.ndarray
    truth: np.ndarray


def tallies(given: np.ndarray, truth: np.ndarray, axis: int = 1) -> np.ndarray:
    """(3, queries): the right, given and wanted tags. With `axis` zero, for each category instead."""
    return np.stack([(given & truth).sum(axis=axis), given.sum(axis=axis), truth.sum(axis=axis)])


def score_of(right: float, given: float, wanted: float) -> Score:
    return Score(
        *(
            float(part / whole) if whole else 0.0
            for part, whole in [(right, given), (right, wanted), (2 * right, given + wanted)]
        )
    )


def judge_scores(given: np.ndarray, judges: Sequence[Judged], weights: np.ndarray | None = None) -> list[Score]:
    return [score_of(*counts.sum(axis=1)) for counts in _by_judge(given, judges, weights)]


def mean_score(scores: Sequence[Score]) -> Score:
    return Score(*np.mean([(each.precision, each.recall, each.f1) for each in scores], axis=0).tolist())


def category_tallies(given: np.ndarray, judges: Sequence[Judged], weights: np.ndarray | None = None) -> np.ndarray:
    """(3, categories): the right, given and wanted tags, as means over the judges. Weights are relative."""
    weights = np.ones(len(given)) if weights is None else weights / weights.mean()
    tags = ((each.rows, (given[each.rows] & each.truth, given[each.rows], each.truth)) for each in judges)
    return np.mean([[weights[rows] @ kind for kind in kinds] for rows, kinds in tags], axis=0)


def weighted_f1(given: np.ndarray, judges: Sequence[Judged], weights: np.ndarray | None) -> float:
    """The judges' mean F1, where each query may stand for several."""
    return float(_mean_f1(_by_judge(given, judges, weights).sum(axis=2)))


def f1_interval(given: np.ndarray, judges: Sequence[Judged], seed: int) -> Interval:
    """A 95% bootstrap interval for the judges' mean F1. Queries are resampled, each with all its judgements."""
    counts, rng = _by_judge(given, judges, None), np.random.default_rng(seed)
    return _middle([_mean_f1(counts @ rng.exponential(size=len(given))) for _ in range(RESAMPLES)])


def difference_interval(
    given: np.ndarray, other: np.ndarray, judges: Sequence[Judged], seed: int, weights: np.ndarray | None = None
) -> Interval:
    """A paired 95% bootstrap interval for the lead in F1 of `given` over `other`.

    Each side is granted half a query that only it gets right, after Agresti and Min (2005). Otherwise a few dozen
    queries on which two models happen to agree would prove them equal.
    """
    rng, leads = np.random.default_rng(seed), []
    ours, theirs = (_by_judge(each, judges, weights) for each in (given, other))
    size = 1 if weights is None else np.square(weights).sum() / weights.sum()
    right, wrong = size * np.array([1, 1, 1]), size * np.array([0, 1, 1])
    for _ in range(RESAMPLES):
        draw, (for_us, for_them) = rng.exponential(size=len(given)), rng.gamma(0.5, size=2)
        lead = _mean_f1(ours @ draw + for_us * right + for_them * wrong)
        leads.append(lead - _mean_f1(theirs @ draw + for_us * wrong + for_them * right))
    return _middle(leads)


def _by_judge(given: np.ndarray, judges: Sequence[Judged], weights: np.ndarray | None) -> np.ndarray:
    """(judges, 3, queries): `tallies`, and zero for a query that the judge did not see."""
    counts = np.zeros((len(judges), 3, len(given)))
    for place, judge in enumerate(judges):
        counts[place][:, judge.rows] = tallies(given[judge.rows], judge.truth)
    return counts if weights is None else counts * weights


def _mean_f1(totals: np.ndarray) -> float:
    right, given, wanted = totals.T
    return (2 * right / np.maximum(given + wanted, 1e-9)).mean()


def _middle(draws: list[float]) -> Interval:
    low, high = np.quantile(draws, [0.025, 0.975])
    return float(low), float(high)


def share_with_right(
    given: np.ndarray, judges: Sequence[Judged], at_least: int, weights: np.ndarray | None = None
) -> float:
    """Of the queries that have a category."""
    weights = np.ones(len(given)) if weights is None else weights
    shares = []
    for judge in judges:
        right, _, wanted = tallies(given[judge.rows], judge.truth)
        theirs = weights[judge.rows] * (wanted > 0)
        shares.append(theirs @ (right >= at_least) / (theirs.sum() or 1))
    return float(np.mean(shares))


def agreement(judges: Sequence[Judged]) -> float | None:
    """The mean F1 of one judge against another, on the queries that they share."""
    scores = []
    for one, other in permutations(judges, 2):
        _, in_one, in_other = np.intersect1d(one.rows, other.rows, return_indices=True)
        if len(in_one):
            scores.append(score_of(*tallies(one.truth[in_one], other.truth[in_other]).sum(axis=1)).f1)
    return float(np.mean(scores)) if scores else None


def sampled_score(given: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> tuple[Score, Interval]:
    """The score of a population from a weighted sample, with Wilson's 95% interval for F1.

    A bootstrap is too narrow on a few dozen answers, and has no width at all when every one is right.
    """
    counts = tallies(given, truth) * weights
    score, sizes = score_of(*counts.sum(axis=1)), counts[1] + counts[2]
    if not sizes.any():
        return score, (0.0, 1.0)
    f1, rows = score.f1, sizes.sum() ** 2 / np.square(sizes).sum()
    # Several tags on a query tell more than one right-or-wrong answer; the ratio's variance says how much more.
    variance = np.square(2 * counts[0] - f1 * sizes).sum() / sizes.sum() ** 2
    if counts[1:].max(axis=0).sum() > weights.sum() and variance > 0:
        rows = min(f1 * (1 - f1) / variance, rows * sizes.sum() / (2 * weights.sum())) * (rows - 1) / rows + 1e-9
    centre = (f1 + Z_95**2 / (2 * rows)) / (1 + Z_95**2 / rows)
    reach = Z_95 * np.sqrt(f1 * (1 - f1) / rows + Z_95**2 / (4 * rows**2)) / (1 + Z_95**2 / rows)
    return score, (float(max(centre - reach, 0)), float(min(centre + reach, 1)))


def expected_f1(given: np.ndarray, probabilities: np.ndarray) -> float:
    """The F1 that `given` would have if the probabilities were true."""
    return score_of(probabilities[given].sum(), given.sum(), probabilities.sum()).f1
