"""Estimates how often answers above each confidence are right, allowing for the probabilities being off."""

from itertools import product

import numpy as np

from pipeline.model.decision import log_odds, sigmoid
from pipeline.model.precision import Cutoff

# The ways in which probabilities may be off: a slope and a shift of their log odds, and a share of answers that
# people dispute however sure the model is. Each has its usual value and spread.
SLOPES, SHIFTS = np.linspace(0.4, 1.6, 9), np.linspace(-2, 2, 17)
DISPUTED = np.array([0, 0.005, 0.01, 0.02, 0.03, 0.05, 0.08, 0.12, 0.2, 0.3, 0.5])
SLOPE_SPREAD, SHIFT_SPREAD = 0.25, 0.5
DISPUTED_PER_DOUBT = 0.3  # times the square of the mean doubt: where the model is often unsure, so are people
CAUTION = 0.45  # the quantile of the precision that is promised
STEPS = 100


def estimate_cutoffs(
    pool: np.ndarray, queries: int, confidence: np.ndarray, right: np.ndarray, weights: np.ndarray
) -> tuple[Cutoff, ...]:
    """`pool` holds the confidence of each answer that the model gave to so many pool queries.

    The other arrays are of answers that people checked, with the share of each that was right.
    """
    if not len(pool):
        return ()
    slope, shift, disputed = (column[:, None] for column in np.array(list(product(SLOPES, SHIFTS, DISPUTED))).T)

    def chances(confidence: np.ndarray) -> np.ndarray:
        return ((1 - disputed) * sigmoid(slope * log_odds(confidence) + shift)).clip(1e-6, 1 - 1e-6)

    edges = np.linspace(-6, 12, 73)  # answers of nearly equal confidence are taken together
    places = np.digitize(log_odds(confidence), edges).clip(max=len(edges) - 1)
    hits, misses = (np.bincount(places, weights * each, len(edges)) for each in (right, 1 - right))
    at_edges = chances(sigmoid(edges - (edges[1] - edges[0]) / 2))
    belief = np.log(at_edges) @ hits + np.log1p(-at_edges) @ misses
    usual_disputed = DISPUTED_PER_DOUBT * (1 - pool.mean()) ** 2 + DISPUTED[1] / 2
    surprise = ((slope - 1) / SLOPE_SPREAD) ** 2 / 2 + (shift / SHIFT_SPREAD) ** 2 / 2 + disputed / usual_disputed
    belief += np.log(np.interp(disputed[:, 0], DISPUTED, np.gradient(DISPUTED))) - surprise[:, 0]  # the grid is uneven

    parts = np.array_split(np.sort(pool)[::-1], min(STEPS, len(pool)))
    sizes = np.array(list(map(len, parts)))
    precisions = np.cumsum(chances(np.array([part.mean() for part in parts])) * sizes, axis=1) / np.cumsum(sizes)
    cautious = np.quantile(precisions, CAUTION, axis=0, weights=np.exp(belief - belief.max()), method="inverted_cdf")
    # A cutoff lets through all answers of its confidence, so one in the middle of a tie would promise too much.
    ends = [place for place, part in enumerate(parts) if place + 1 == len(parts) or part[-1] > parts[place + 1][0]]
    return tuple(
        Cutoff(float(parts[end][-1]), float(sizes[: end + 1].sum() / queries), float(cautious[end])) for end in ends
    )
