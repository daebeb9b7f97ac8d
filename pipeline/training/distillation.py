"""A student model that imitates the full one's margins without encoding whole queries.

It sees a query as its words and word pairs, and as the mean of its words' own embeddings. A log has far fewer
distinct words than queries, and a word's embedding carries over to words that the student was never taught.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from pipeline.numerics.linear import Features, LinearModel
from pipeline.numerics.metrics import score_of, tallies
from pipeline.numerics.svm import solve_ridge
from pipeline.numerics.terms import TermCounts
from pipeline.numerics.tfidf import Tfidf
from pipeline.numerics.vectors import unit_rows
from pipeline.training.calibration import Decision

RIDGE = 1.0
STEPS = 40
HELD_OUT_SHARE, MOST_HELD_OUT = 0.1, 3000


@dataclass(frozen=True)
class Student:
    centre: np.ndarray
    tfidf: Tfidf
    model: LinearModel
    decision: Decision
    agreement: float  # F1 against the teacher's answers, on queries that it was not taught

    def margins(self, terms: TermCounts, words: sparse.csr_array, word_vectors: np.ndarray) -> np.ndarray:
        """`words` counts the single words among `terms`, and `word_vectors` has a row for each of its columns."""
        return self.model.margins(_features(self.centre, self.tfidf, terms, words, word_vectors))


def distil(
    terms: TermCounts, words: sparse.csr_array, word_vectors: np.ndarray, margins: np.ndarray, decision: Decision
) -> Student:
    """Rows are pool queries in random order; `margins` and `decision` are the teacher's."""
    centre = word_vectors.sum(axis=0, dtype=np.float32) / np.float32(len(word_vectors) + 1)
    tfidf = Tfidf.fit(terms, min_queries=2)
    features = _features(centre, tfidf, terms, words, word_vectors)
    held = min(MOST_HELD_OUT, int(HELD_OUT_SHARE * len(margins)))
    model = _ridge(features.take(slice(held, None)), margins[held:])
    checked = slice(held or None)
    own, teachers = model.margins(features.take(checked)), decision.answers(margins[checked])
    # Regression shrinks margins, so the threshold moves to where the student gives as many categories as the teacher.
    extras = np.sort(decision.answers(own).probabilities[:, 1:].ravel())[::-1]
    if wanted := int(np.maximum(teachers.lengths - 1, 0).sum()):
        decision = replace(decision, threshold=float(extras[wanted - 1]))
    counts = tallies(decision.answers(own).indicators(margins.shape[1]), teachers.indicators(margins.shape[1]))
    return Student(centre, tfidf, model, decision, score_of(*counts.sum(axis=1)).f1)


def _features(
    centre: np.ndarray, tfidf: Tfidf, terms: TermCounts, words: sparse.csr_array, word_vectors: np.ndarray
) -> Features:
    return Features(unit_rows(words @ unit_rows(word_vectors - centre)), tfidf.transform(terms))


def _ridge(features: Features, targets: np.ndarray) -> LinearModel:
    mean = targets.mean(axis=0)
    return features.combination(solve_ridge(features.kernel(), targets - mean, RIDGE, STEPS).coefficients).shifted(mean)
