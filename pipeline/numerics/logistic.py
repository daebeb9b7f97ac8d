"""Logistic regression on a handful of features, pulled towards prior weights."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit

NEWTON_STEPS = 25
SMALLEST_GAIN = 0.01


def fit_logistic(
    features: np.ndarray,
    truth: np.ndarray,
    prior: Sequence[float],
    strengths: Sequence[float],
    row_weights: np.ndarray | None = None,
    bounded: Callable[[np.ndarray], np.ndarray] = np.asarray,
) -> np.ndarray:
    """`features` is (features, rows). Each strength is one over the prior's variance."""
    start, pull = np.array(prior, float), np.array(strengths, float)
    counts = np.float32(1) if row_weights is None else row_weights

    def cost(weights: np.ndarray) -> float:
        return (counts * log_losses(weights, features, truth)).sum(dtype=float) + pull @ np.square(weights - start) / 2

    weights, current = start, cost(start)
    for _ in range(NEWTON_STEPS):
        chances = expit(weights.astype(np.float32) @ features)
        gradient = features @ (counts * (chances - truth)) + pull * (weights - start)
        step = np.linalg.solve((features * (counts * chances * (1 - chances))) @ features.T + np.diag(pull), gradient)
        while (trial := cost(bounded(weights - step))) > current and np.abs(step).max() > 1e-3:
            step /= 2
        weights, current, gain = bounded(weights - step), trial, current - trial
        if gain < SMALLEST_GAIN:
            break
    return weights


def log_losses(weights: np.ndarray, features: np.ndarray, truth: np.ndarray) -> np.ndarray:
    odds = weights.astype(np.float32) @ features
    return np.log1p(np.exp(-np.abs(odds))) + np.maximum(odds, 0) - odds * truth
