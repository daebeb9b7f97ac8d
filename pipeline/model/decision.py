"""From margins to probabilities and answers. The same code runs on arrays in training, and is traced into the graph."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

SHARPNESS = 5.0  # of the soft maximum over a category's rivals
LEAST_CHANCE = 1e-5
ODDS_LIMIT = 60


class Signals(NamedTuple):
    """What the decision reads beside the margins, each (texts, 1). Zero says nothing."""

    typicality: np.ndarray  # how like the pool queries around it a text is, in standard deviations over the pool
    near_none: np.ndarray  # from -1 among answers with a category, to 1 among answers of "none applies"

    @classmethod
    def absent(cls, texts: int) -> "Signals":
        return cls(*np.zeros((2, texts, 1), np.float32))


class Outcome(NamedTuple):
    probabilities: np.ndarray  # (texts, categories)
    none: np.ndarray  # (texts, 1): the probability that no category applies
    lengths: np.ndarray  # (texts, 1): how many of the likeliest categories are the answer


@dataclass(frozen=True)
class Decision:
    """One logistic curve serves all categories, since most have too few examples for a curve of their own."""

    weights: tuple[float, ...]  # of a category's margin, of its rivals' and of a constant
    max_labels: int
    threshold: float  # for categories after the first
    sharpness: float = SHARPNESS
    # Where a text has one category: the weights of the best one's log odds, of the text's typicality and of a constant.
    first_weights: tuple[float, ...] | None = None
    # Once "none" is a class: the weights of the best margin, of `near_none` and of a constant.
    none_weights: tuple[float, ...] | None = None

    def chances(self, margins: np.ndarray) -> np.ndarray:
        """The curve alone, for texts that have a category."""
        of_margin, of_rivals, constant = self.weights
        chances = sigmoid(of_margin * margins + of_rivals * rivalry(margins, self.sharpness) + constant)
        return chances / np.maximum(chances.sum(axis=1, keepdims=True) / self.max_labels, 1)

    def outcome(self, margins: np.ndarray, signals: Signals) -> Outcome:
        chances, best = self.chances(margins), margins.max(axis=1, keepdims=True)
        passing = (chances >= self.threshold).astype(np.float32).sum(axis=1, keepdims=True)
        lengths, first = np.minimum(np.maximum(passing, 1), self.max_labels), chances.max(axis=1, keepdims=True)
        if self.first_weights:
            of_odds, of_typicality, constant = self.first_weights
            corrected = sigmoid(of_odds * log_odds(first) + of_typicality * signals.typicality + constant)
            others = np.minimum(chances * (1 - corrected) / np.maximum(1 - first, LEAST_CHANCE), corrected)
            chances, first = np.maximum(others, (margins >= best).astype(np.float32) * corrected), corrected
        if not self.none_weights:
            return Outcome(chances, 0 * first, lengths)
        of_best, of_nearness, constant = self.none_weights
        none = sigmoid(of_best * best + of_nearness * signals.near_none + constant)
        # Withholding an answer that would have been wrong costs half as much as withholding a right one.
        answering = (none <= (1 - none) * (1 + first) / 2).astype(np.float32)
        return Outcome(chances * (1 - none), none, lengths * answering)

    def probabilities(self, margins: np.ndarray, signals: Signals | None = None) -> np.ndarray:
        return self.outcome(margins, signals or Signals.absent(len(margins))).probabilities

    def answers(self, margins: np.ndarray, signals: Signals | None = None) -> "Answers":
        probabilities, none, lengths = self.outcome(margins, signals or Signals.absent(len(margins)))
        ranked = top_columns(margins, self.max_labels)
        lengths = np.minimum(lengths[:, 0], ranked.shape[1]).astype(np.int64)
        return Answers(ranked, np.take_along_axis(probabilities, ranked, axis=1), lengths, none[:, 0])


@dataclass(frozen=True)
class Answers:
    """Row i's answer is `ranked[i, :lengths[i]]`."""

    ranked: np.ndarray
    probabilities: np.ndarray
    lengths: np.ndarray
    none: np.ndarray  # the probability that no category applies

    @property
    def given(self) -> np.ndarray:
        """Which places of `ranked` are in the answer."""
        return np.arange(self.ranked.shape[1]) < self.lengths[:, None]

    @property
    def confidence(self) -> np.ndarray:
        """The share of each answer's categories that should be right, or the probability of an answer of "none"."""
        mean = (self.probabilities * self.given).sum(axis=1) / np.maximum(self.lengths, 1)
        return np.where(self.lengths > 0, mean, self.none)

    def take(self, rows: np.ndarray) -> "Answers":
        return Answers(self.ranked[rows], self.probabilities[rows], self.lengths[rows], self.none[rows])

    def share_right(self, truth: np.ndarray) -> np.ndarray:
        """Of each answer's categories. `truth` is (rows, categories)."""
        return (np.take_along_axis(truth, self.ranked, axis=1) * self.given).sum(axis=1) / np.maximum(self.lengths, 1)

    def indicators(self, categories: int) -> np.ndarray:
        """(rows, categories), true where the category is given."""
        indicators = np.zeros((len(self.ranked), categories), bool)
        np.put_along_axis(indicators, self.ranked, self.given, axis=1)
        return indicators


def top_columns(scores: np.ndarray, count: int) -> np.ndarray:
    """(rows, at most `count`): the columns with the highest scores, highest first."""
    remaining, rows = scores.astype(np.float32), np.arange(len(scores))
    ranked = np.empty((len(scores), min(count, scores.shape[1])), np.intp)
    for place in range(ranked.shape[1]):  # a few passes are quicker than sorting every row
        ranked[:, place] = remaining.argmax(axis=1)
        remaining[rows, ranked[:, place]] = -np.inf
    return ranked


def rivalry(margins: np.ndarray, sharpness: float = SHARPNESS) -> np.ndarray:
    """For each margin, the soft maximum of the row's other margins."""
    best = margins.max(axis=1, keepdims=True)
    shares = np.exp(sharpness * (margins - best))
    return best + np.log(np.maximum(shares.sum(axis=1, keepdims=True) - shares, LEAST_CHANCE)) / sharpness


def sigmoid(odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(np.minimum(-odds, ODDS_LIMIT)))


def log_odds(chances: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(chances, LEAST_CHANCE) / np.maximum(1 - chances, LEAST_CHANCE))
