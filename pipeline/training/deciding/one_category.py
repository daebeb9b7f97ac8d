"""Probabilities that are true on typical queries, where a query has one category.

Picked labels are hard ones, and say little of the sure answers that most queries get. So the curve is a softmax with
one number to learn, and the correction of its first probability stays near weights that suit most data.
"""

from dataclasses import replace

import numpy as np
from scipy.special import logsumexp

from pipeline.model.decision import Decision, log_odds
from pipeline.numerics.logistic import fit_logistic

USUAL_SHARPNESS, SHARPNESS_STRENGTH = 5.0, 4.0
SHARPNESSES = np.geomspace(1, 25, 33)
RIVALS = 200
# The weights of the first log odds, of typicality and of a constant, as they usually are on held-out labels.
PRIOR, STRENGTHS = (0.6, 0.33, -0.1), (300, 100, 60)
# What the pool's queries add to those, once the labels are harder than they by this much in mean log odds.
ON_TYPICAL, FULLY_HARDER = np.array([0.15, 0, 0.45]), 2.0


def fit_one_category(
    margins: np.ndarray, truth: np.ndarray, typicality: np.ndarray, pool_margins: np.ndarray
) -> tuple[Decision, float]:
    """`truth` holds each held-out row's category. Also gives how much harder those rows are than the pool, 0 to 1."""
    sharpness = _sharpness(margins, truth)
    softmax = Decision((sharpness, -sharpness, 0.0), 1, 1.0, sharpness)
    odds, pool_odds = (log_odds(softmax.chances(each).max(axis=1)) for each in (margins, pool_margins))
    evidence = np.stack([odds, typicality, np.ones_like(odds)])
    weights = fit_logistic(evidence, margins.argmax(axis=1) == truth, PRIOR, STRENGTHS)
    harder = np.clip((pool_odds.mean() - odds.mean()) / FULLY_HARDER, 0, 1) if len(odds) and len(pool_odds) else 0
    return replace(softmax, first_weights=tuple((weights + harder * ON_TYPICAL).tolist())), float(harder)


def _sharpness(margins: np.ndarray, truth: np.ndarray) -> float:
    """The posterior mean, so that it moves smoothly with the labels."""
    behind = margins - np.take_along_axis(margins, truth[:, None], axis=1)
    if margins.shape[1] > RIVALS:  # far rivals add nothing
        behind = np.partition(behind, -RIVALS, axis=1)[:, -RIVALS:]
    losses = np.array([logsumexp(each * behind, axis=1).sum() for each in SHARPNESSES])
    losses += SHARPNESS_STRENGTH * np.log(SHARPNESSES / USUAL_SHARPNESS) ** 2 / 2
    return float(np.average(SHARPNESSES, weights=np.exp(losses.min() - losses)))
