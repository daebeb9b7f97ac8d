"""From margins to probabilities, and from probabilities to answers."""

from dataclasses import dataclass

import numpy as np

SHARPNESS = 5.0  # of the soft maximum over a category's rivals
LEAST_RIVALRY = 1e-5
ODDS_LIMIT = 60


@dataclass(frozen=True)
class Decision:
    """One logistic curve for all categories, since most have too few examples for a curve of their own."""

    weights: np.ndarray
    max_labels: int
    threshold: float
    abstain_below: float = -np.inf  # on the best margin

    def probabilities(self, margins: np.ndarray) -> np.ndarray:
        chances = sigmoid(np.tensordot(self.weights.astype(np.float32), evidence_of(margins), 1))
        return chances / np.maximum(chances.sum(axis=1, keepdims=True) / self.max_labels, 1)

    def answers(self, margins: np.ndarray) -> "Answers":
        ranked = top_columns(margins, self.max_labels)
        probabilities = np.take_along_axis(self.probabilities(margins), ranked, axis=1)
        lengths = np.maximum((probabilities >= self.threshold).sum(axis=1), 1)
        return Answers(ranked, probabilities, np.where(margins.max(axis=1) < self.abstain_below, 0, lengths))


@dataclass(frozen=True)
class Answers:
    """Row i's answer is `ranked[i, :lengths[i]]`."""

    ranked: np.ndarray
    probabilities: np.ndarray
    lengths: np.ndarray

    def indicators(self, categories: int) -> np.ndarray:
        """(rows, categories), true where the category is given."""
        indicators = np.zeros((len(self.ranked), categories), bool)
        np.put_along_axis(indicators, self.ranked, np.arange(self.ranked.shape[1]) < self.lengths[:, None], axis=1)
        return indicators


def top_columns(scores: np.ndarray, count: int) -> np.ndarray:
    """(rows, at most `count`): the columns with the highest scores, highest first."""
    remaining, rows = scores.astype(np.float32), np.arange(len(scores))
    ranked = np.empty((len(scores), min(count, scores.shape[1])), np.intp)
    for place in range(ranked.shape[1]):  # a few passes are quicker than sorting every row
        ranked[:, place] = remaining.argmax(axis=1)
        remaining[rows, ranked[:, place]] = -np.inf
    return ranked


def evidence_of(margins: np.ndarray) -> np.ndarray:
    """(3, rows, categories): each margin, the soft maximum of the row's other margins, and a constant."""
    top = margins.max(axis=1, keepdims=True)
    shares = np.exp(SHARPNESS * (margins - top))
    others = np.maximum(shares.sum(axis=1, keepdims=True) - shares, LEAST_RIVALRY)
    return np.stack([margins, top + np.log(others) / SHARPNESS, np.ones_like(margins)])


def sigmoid(odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(odds, -ODDS_LIMIT, ODDS_LIMIT)))
