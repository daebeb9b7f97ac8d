"""How far the model's probabilities may be off for each category as a whole.

The error is one shift of a category's log odds. Its prior narrows as the category gains examples, and the random
sample updates it. So a few answers move an estimate little, many decide it, and none leave it wide.
"""

from dataclasses import dataclass, replace

import numpy as np

SHIFTS = np.linspace(-10, 10, 201)
DEGREES_OF_FREEDOM = 4  # heavy tails: now and then a category's name misleads the model altogether
LEAST_SPREAD, SPREAD_WITHOUT_EXAMPLES = 0.4, 0.6
EXAMPLES_TO_BELIEVE = 1
SHARPENING = 1.15
BALANCING_ROUNDS = 30
EVEN_DOUBT = 1.0  # added to the errors seen and to those expected, so that one surprise does not decide their ratio
UNFORESEEN = 0.01  # of each query's probability, spread evenly: no category is impossible


@dataclass(frozen=True)
class Correction:
    """Factors on the odds, each (categories,): the median and the ends of the 95% interval."""

    low: np.ndarray
    middle: np.ndarray
    high: np.ndarray
    together: np.ndarray | None = None  # where a query has one category: factors on probabilities that add up to one

    def best(self, probabilities: np.ndarray) -> np.ndarray:
        return shifted(probabilities, self.middle) if self.together is None else _scaled(probabilities, self.together)

    def for_one_category(self, probabilities: np.ndarray, weights: np.ndarray) -> "Correction":
        """Scaling each query back to one would undo part of the shifts, so factors are found that keep their sums."""
        factors = np.ones_like(self.middle)
        if weights.any():
            wanted = weights @ shifted(probabilities, self.middle)
            for _ in range(BALANCING_ROUNDS):
                factors *= wanted / (weights @ _scaled(probabilities, factors))
                factors /= factors.max()
        return replace(self, together=factors)

    def doubting(self, examples: np.ndarray) -> "Correction":
        """A category that people have seldom given may hardly occur, however often the model sees it."""
        return replace(self, low=(self.low * examples / (examples + EXAMPLES_TO_BELIEVE)).astype(np.float32))


def softened(probabilities: np.ndarray) -> np.ndarray:
    return (1 - UNFORESEEN) * probabilities + UNFORESEEN / max(probabilities.shape[1], 2)


def sharpened(probabilities: np.ndarray) -> np.ndarray:
    """For one category a query. Summed over a log, the many small chances overstate the categories that are rare."""
    powers = probabilities**SHARPENING
    return powers / powers.sum(axis=1, keepdims=True)


def shifted(probabilities: np.ndarray, factors: np.ndarray | float) -> np.ndarray:
    raised = probabilities * factors
    return raised / (raised + (1 - probabilities))


def _scaled(probabilities: np.ndarray, factors: np.ndarray) -> np.ndarray:
    raised = probabilities * factors
    return raised / raised.sum(axis=1, keepdims=True)


def spreads_of(examples: np.ndarray) -> np.ndarray:
    return LEAST_SPREAD + SPREAD_WITHOUT_EXAMPLES / np.sqrt(1 + examples)


def fit_correction(
    probabilities: np.ndarray, truth: np.ndarray, weights: np.ndarray, spreads: np.ndarray
) -> Correction:
    """From sampled queries that stand for `weights` of the traffic. Uneven weights count as fewer answers."""
    prior = -(DEGREES_OF_FREEDOM + 1) / 2 * np.log1p(np.square(SHIFTS[:, None] / spreads) / DEGREES_OF_FREEDOM)
    if not weights.any():
        return _quantiles(prior)
    weights = weights * (weights.sum() / np.square(weights).sum())
    found = weights @ truth
    evidence = np.array([shift * found - weights @ np.log1p(probabilities * np.expm1(shift)) for shift in SHIFTS])
    first = _quantiles(prior + evidence)
    # A model that is too sure errs more than it expects to, and its sample then says less than it seems to.
    chances = shifted(probabilities, first.middle)
    excess = (weights @ np.square(truth - chances) + EVEN_DOUBT) / (weights @ (chances * (1 - chances)) + EVEN_DOUBT)
    widened = _quantiles(prior + evidence / excess.clip(min=1))
    low, high = (first.middle * each / widened.middle for each in (widened.low, widened.high))
    return Correction(low, first.middle, high)


def _quantiles(beliefs: np.ndarray) -> Correction:
    """From the log density of each shift, (shifts, categories)."""
    masses = np.exp(beliefs - beliefs.max(axis=0))
    below = (np.cumsum(masses, axis=0) - masses / 2) / masses.sum(axis=0)
    quantiles = np.array([np.interp([0.025, 0.5, 0.975], each, SHIFTS) for each in below.T])
    return Correction(*np.exp(quantiles.T).astype(np.float32))
