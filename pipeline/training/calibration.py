"""Learns the probability curve and the threshold from out-of-fold margins."""

from dataclasses import replace

import numpy as np

from pipeline.model.decision import Decision, rivalry
from pipeline.numerics.logistic import fit_logistic, log_losses
from pipeline.training.deciding.none_class import fit_none_weights

# The weights of a category's margin, of its rivals' and of a constant, before any label. Nearly a softmax.
PRIOR = (3.5, -2.5, -0.5)
PRIOR_STRENGTH = 0.5
PRIOR_THRESHOLD, PRIOR_THRESHOLD_ROWS = 0.3, 5


def fit_curve(margins: np.ndarray, indicators: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The curve's weights, and each row's log loss under it."""
    evidence, truth = np.stack([margins, rivalry(margins), np.ones_like(margins)]).reshape(3, -1), indicators.ravel()
    weights = fit_logistic(evidence, truth, PRIOR, [PRIOR_STRENGTH] * 3, bounded=_in_order)
    return weights, log_losses(weights, evidence, truth).reshape(margins.shape).sum(axis=1)


def fit_decision(margins: np.ndarray, indicators: np.ndarray, max_labels: int) -> Decision:
    """From margins alone, which is all that some models give."""
    is_none = indicators.sum(axis=1) == 0
    decision = fit_categories(margins[~is_none], indicators[~is_none], max_labels)
    return replace(decision, none_weights=fit_none_weights(margins.max(axis=1), np.zeros(len(margins)), is_none))


def fit_categories(margins: np.ndarray, indicators: np.ndarray, max_labels: int) -> Decision:
    """For rows that have a category."""
    if not len(indicators):
        return Decision(PRIOR, max_labels, PRIOR_THRESHOLD)
    decision = Decision(tuple(fit_curve(margins, indicators)[0].tolist()), max_labels, PRIOR_THRESHOLD)
    every = decision.answers(margins)
    right = np.take_along_axis(indicators, every.ranked, axis=1)
    hits = np.cumsum(right.ravel()[np.argsort(-every.probabilities.ravel())])
    best_f1 = (2 * hits / (np.arange(1, len(hits) + 1) + indicators.sum())).max()
    # For calibrated probabilities the best threshold is half the best F1 (Lipton, Elkan and Naryanaswamy, 2014),
    # which varies far less between samples than the place where F1 happens to peak.
    threshold = np.average([best_f1 / 2, PRIOR_THRESHOLD], weights=[len(indicators), PRIOR_THRESHOLD_ROWS])
    return replace(decision, threshold=float(threshold))


def _in_order(weights: np.ndarray) -> np.ndarray:
    """Keeps probabilities in the order of the margins."""
    return np.clip(weights, [0.1, -np.inf, -np.inf], [np.inf, 0, np.inf])
