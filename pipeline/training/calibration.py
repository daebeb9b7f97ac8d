"""Learns the decision from out-of-fold margins: the probability curve, the threshold, and when none applies."""

import numpy as np

from pipeline.model.decision import Decision, evidence_of, sigmoid

# The weights of a category's margin, of its rivals' and of a constant, before any label. Nearly a softmax.
PRIOR = np.array([3.5, -2.5, -0.5])
PRIOR_STRENGTH = 0.5
NEWTON_STEPS = 25
PRIOR_THRESHOLD, PRIOR_THRESHOLD_ROWS = 0.3, 5


def fit_curve(margins: np.ndarray, indicators: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The curve's weights, and each row's log loss under it."""
    evidence, truth = evidence_of(margins).reshape(3, -1), indicators.ravel()

    def losses(weights: np.ndarray) -> np.ndarray:
        odds = weights.astype(np.float32) @ evidence
        return np.log1p(np.exp(-np.abs(odds))) + np.maximum(odds, 0) - odds * truth

    def cost(weights: np.ndarray) -> float:
        return losses(weights).sum(dtype=float) + PRIOR_STRENGTH / 2 * np.square(weights - PRIOR).sum()

    weights, current = PRIOR, cost(PRIOR)
    for _ in range(NEWTON_STEPS):
        chances = sigmoid(weights.astype(np.float32) @ evidence)
        gradient = evidence @ (chances - truth) + PRIOR_STRENGTH * (weights - PRIOR)
        hessian = (evidence * (chances * (1 - chances))) @ evidence.T + PRIOR_STRENGTH * np.eye(3)
        step = np.linalg.solve(hessian, gradient)
        while (trial := cost(_in_order(weights - step))) > current and np.abs(step).max() > 1e-3:
            step /= 2
        weights, current, gain = _in_order(weights - step), trial, current - trial
        if gain < 0.01:
            break
    return weights, losses(weights).reshape(margins.shape).sum(axis=1)


def fit_decision(margins: np.ndarray, indicators: np.ndarray, max_labels: int) -> Decision:
    if not len(indicators):
        return Decision(PRIOR, max_labels, PRIOR_THRESHOLD)
    weights = fit_curve(margins, indicators)[0]
    every = Decision(weights, max_labels, PRIOR_THRESHOLD).answers(margins)
    right = np.take_along_axis(indicators, every.ranked, axis=1)
    hits = np.cumsum(right.ravel()[np.argsort(-every.probabilities.ravel())])
    best_f1 = (2 * hits / (np.arange(1, len(hits) + 1) + indicators.sum())).max()
    # For calibrated probabilities the best threshold is half the best F1 (Lipton, Elkan and Naryanaswamy, 2014),
    # which varies far less between samples than the place where F1 happens to peak.
    threshold = np.average([best_f1 / 2, PRIOR_THRESHOLD], weights=[len(indicators), PRIOR_THRESHOLD_ROWS])
    return Decision(weights, max_labels, float(threshold), _abstention(margins.max(axis=1), indicators, right[:, 0]))


def _abstention(best: np.ndarray, indicators: np.ndarray, first_is_right: np.ndarray) -> float:
    """The margin below which saying "none applies" gains most. Withholding a wrong answer costs half."""
    order = np.argsort(best)
    gains = np.cumsum(np.where(indicators.any(axis=1), np.where(first_is_right, -1, -0.5), 1)[order])
    if gains.max() <= 0:
        return -np.inf
    return float(best[order][gains.argmax() :][:2].mean() + 1e-6)


def _in_order(weights: np.ndarray) -> np.ndarray:
    """Keeps probabilities in the order of the margins."""
    return np.clip(weights, [0.1, -np.inf, -np.inf], [np.inf, 0, np.inf])
