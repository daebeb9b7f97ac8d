""" "None applies" as a class: learnt from people's answers, and from a log that is unlike the labelled examples."""

import numpy as np

from pipeline.model.signals import NoneRegions, directions, kernel
from pipeline.numerics.logistic import fit_logistic

# The weights of the best margin, of `near_none` and of a constant. The constant is left to the answers.
PRIOR, STRENGTHS = (-4.0, 1.5, -2.5), (0.5, 1.0, 0.05)
RIDGE = 0.5
# A log is unlike the examples if this many times as much of it scores as low as their lowest share does.
LOWEST_SHARE, UNLIKE_FROM = 0.1, 3
FEWEST_EXAMPLES, FEWEST_LOGGED = 100, 50
GUESSED_ANSWERS = 4  # what the log's own shape is worth, beside people's answers on it


def fit_regions(contexts: np.ndarray, is_none: np.ndarray, claimed: np.ndarray) -> tuple[NoneRegions, np.ndarray]:
    """Also gives each answer's `near_none` as if it had been left out. `claimed` holds category names' contexts."""
    centres = directions(np.vstack([contexts, claimed]).astype(np.float32)).T.astype(np.float16)
    targets, rounded = np.where(np.pad(is_none, (0, len(claimed))), 1.0, -1.0), centres.astype(np.float32)
    inverse = np.linalg.inv(kernel(rounded.T, rounded) + np.float32(RIDGE) * np.eye(len(targets), dtype=np.float32))
    weights = inverse @ targets
    left_out = targets - weights / np.diag(inverse)
    return NoneRegions(centres, weights[:, None].astype(np.float32)), left_out[: len(contexts)]


def fit_none_weights(
    best: np.ndarray, near_none: np.ndarray, is_none: np.ndarray, row_weights: np.ndarray | None = None
) -> tuple[float, ...] | None:
    """None until some row says "none applies", so that a log in which everything has a category loses nothing."""
    if not is_none.any():
        return None
    evidence = np.stack([best, near_none, np.ones_like(best)])
    return tuple(fit_logistic(evidence, is_none, PRIOR, STRENGTHS, row_weights, _low_margins_mean_none).tolist())


def unclaimed(examples: np.ndarray, logged: np.ndarray) -> np.ndarray | None:
    """From the best margins of held-out examples and of the log's queries: which of those seem to fit no category.

    None where the log looks like the examples, or where there are too few of either to tell.
    """
    if len(examples) < FEWEST_EXAMPLES or len(logged) < FEWEST_LOGGED:
        return None
    is_lower = logged < np.quantile(examples, LOWEST_SHARE)
    return is_lower if is_lower.mean() >= UNLIKE_FROM * LOWEST_SHARE else None


def _low_margins_mean_none(weights: np.ndarray) -> np.ndarray:
    return np.clip(weights, [-np.inf, 0, -np.inf], [0, np.inf, np.inf])
