"""Weighted sums of the unanswered queries' true categories, with 95% intervals. Arrays in and out.

A sum is a group's share, or the difference of two. Four errors add up in squares: the correction's, each query's own
luck, that of scoring only some of the queries, and that of a group whose queries differ from the others.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pipeline.evaluation.traffic.correction import Correction, shifted
from pipeline.numerics.metrics import Z_95

# The correction's standard error, in log odds, on the traffic that sets a group apart. Errors blur a difference, so
# the truth more often lies beyond the estimate than short of it.
DRIFT_SHORT, DRIFT_BEYOND = 1.0, 3.0
SKEW = (Z_95**2 - 1) / 6  # Cornish and Fisher's term: one large query with a small chance stretches one side


@dataclass(frozen=True)
class Totals:
    """Each (sums, categories)."""

    estimate: np.ndarray
    below: np.ndarray  # how far the interval reaches down
    above: np.ndarray


def estimate_totals(
    weights: sparse.csr_array,
    chances: np.ndarray,
    chunks: Iterable[np.ndarray],
    correction: Correction,
) -> Totals:
    """`weights` is (queries, sums), already divided by the `chances` with which the queries were scored.

    `chunks` are the queries' probabilities, in order. The first sum must be that of the whole traffic.
    """
    sums, start = np.zeros((8, weights.shape[1], len(correction.middle))), 0
    for probabilities in chunks:
        rows = slice(start, start := start + len(probabilities))
        sums += _moments(weights[rows], chances[rows, None], probabilities, correction)
    estimate, if_low, if_high, doubt, luck, lopsided, drawn, drawn_squares = sums
    masses = weights.sum(axis=0)[:, None]
    mean, mean_doubt = (each[0] / (masses[0] or 1) for each in (estimate, doubt))
    drawing = drawn_squares - 2 * mean * drawn + mean**2 * (weights.power(2).T @ (1 - chances))[:, None]
    apart = doubt - masses * mean_doubt
    skew = SKEW * lopsided / np.maximum(luck, 1e-30)
    below, above = (
        np.sqrt(
            np.maximum(side * if_low, side * if_high).clip(min=0) ** 2
            + (Z_95 * np.sqrt(luck) + side * skew).clip(min=0) ** 2
            + Z_95**2 * (drawing.clip(min=0) + (np.where(side * apart > 0, DRIFT_BEYOND, DRIFT_SHORT) * apart) ** 2)
        )
        for side in (-1, 1)
    )
    return Totals(estimate, below, above)


def _moments(weights: sparse.csr_array, chances: np.ndarray, given: np.ndarray, correction: Correction) -> np.ndarray:
    low, middle, high = (shifted(given, each) for each in (correction.low, correction.middle, correction.high))
    best = correction.best(given)
    doubt = best * (1 - best)
    luck = np.maximum(low * (1 - low), high * (1 - high)).clip(min=doubt)  # at the correction's less sure end
    first, second, third = weights.T, weights.power(2).T, weights.power(3).T
    return np.stack(
        [
            *(first @ each for each in (best, low - middle, high - middle, doubt)),
            second @ (chances * luck),
            third @ (chances**2 * luck * (1 - 2 * best)),
            *(second @ ((1 - chances) * each) for each in (best, best**2)),
        ]
    )
