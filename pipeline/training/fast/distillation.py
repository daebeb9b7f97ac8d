"""Teaches the fast model the full one's margins, by ridge regression on averaged word vectors, words and pairs."""

from dataclasses import dataclass, replace

import numpy as np

from pipeline.features.space import unweighted_terms, with_idf
from pipeline.features.views import Featurizer
from pipeline.model.decision import Decision, Signals
from pipeline.model.graphs.head import fast_head_graph
from pipeline.model.space import FeatureSpace
from pipeline.model.words import WordRules
from pipeline.numerics.linear import Features, LinearModel
from pipeline.numerics.metrics import score_of, tallies
from pipeline.numerics.svm import solve_ridge

RIDGE = 1.0
STEPS = 40
HELD_OUT_SHARE, MOST_HELD_OUT = 0.1, 3000


@dataclass(frozen=True)
class Student:
    head: bytes
    agreement: float  # F1 against the teacher's answers, on queries that it was not taught


def distil(
    keys: list[str], vectors: np.ndarray, margins: np.ndarray, signals: Signals, decision: Decision, rules: WordRules
) -> Student:
    """Rows are pool queries in random order; the margins, the signals and the decision are the teacher's."""
    space, categories = _student_space(keys, vectors.shape[1], rules), margins.shape[1]
    features = Features(vectors, Featurizer(replace(space, centres=[])).views(keys, []).lexical)
    held, targets = min(MOST_HELD_OUT, int(HELD_OUT_SHARE * len(margins))), np.hstack([margins, *signals])
    linear = _ridge(features.take(slice(held, None)), targets[held:])
    checked = slice(held or None)
    teachers = decision.answers(*_parts(targets[checked], categories))
    students = _parts(linear.margins(features.take(checked)), categories)
    # Regression shrinks margins, so the threshold moves to where the student gives as many categories as the teacher.
    extras = np.sort(np.sort(decision.chances(students[0]), axis=1)[:, -decision.max_labels : -1].ravel())[::-1]
    if wanted := int(np.maximum(teachers.lengths - 1, 0).sum()):
        decision = replace(decision, threshold=float(extras[wanted - 1]))
    counts = tallies(decision.answers(*students).indicators(categories), teachers.indicators(categories))
    return Student(fast_head_graph(space, linear, decision), score_of(*counts.sum(axis=1)).f1)


def _parts(scores: np.ndarray, categories: int) -> tuple[np.ndarray, Signals]:
    return scores[:, :categories], Signals(*np.hsplit(scores[:, categories:], len(Signals._fields)))


def _student_space(keys: list[str], width: int, rules: WordRules) -> FeatureSpace:
    """Rare terms get no weight: the word vectors speak for them."""
    plain = unweighted_terms(rules, character_grams=False)
    terms = with_idf(plain, Featurizer(FeatureSpace([], None, plain)).views(keys, []).lexical.indices, len(keys))
    return FeatureSpace([np.zeros(width, np.float32)], None, replace(terms, rare_idf=0.0))


def _ridge(features: Features, targets: np.ndarray) -> LinearModel:
    mean = targets.mean(axis=0)
    return features.combination(solve_ridge(features.kernel(), targets - mean, RIDGE, STEPS).coefficients).shifted(mean)
