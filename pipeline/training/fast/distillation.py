"""Teaches the fast model the full one's margins, by ridge regression on averaged word vectors, words and pairs."""

from dataclasses import dataclass, replace

import numpy as np

from pipeline.features.space import unweighted_terms, with_idf
from pipeline.features.views import Featurizer
from pipeline.model.decision import Decision
from pipeline.model.graphs.head import head_graph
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


def distil(keys: list[str], vectors: np.ndarray, margins: np.ndarray, decision: Decision, rules: WordRules) -> Student:
    """Rows are pool queries in random order; `margins` and `decision` are the teacher's."""
    space = _student_space(keys, vectors.shape[1], rules)
    features = Features(vectors, Featurizer(replace(space, centres=[])).views(keys, []).lexical)
    held = min(MOST_HELD_OUT, int(HELD_OUT_SHARE * len(margins)))
    linear = _ridge(features.take(slice(held, None)), margins[held:])
    checked = slice(held or None)
    students, teachers = linear.margins(features.take(checked)), decision.answers(margins[checked])
    # Regression shrinks margins, so the threshold moves to where the student gives as many categories as the teacher.
    extras = np.sort(decision.answers(students).probabilities[:, 1:].ravel())[::-1]
    if wanted := int(np.maximum(teachers.lengths - 1, 0).sum()):
        decision = replace(decision, threshold=float(extras[wanted - 1]))
    categories = margins.shape[1]
    counts = tallies(decision.answers(students).indicators(categories), teachers.indicators(categories))
    return Student(head_graph(space, linear, decision, 0, 1), score_of(*counts.sum(axis=1)).f1)


def _student_space(keys: list[str], width: int, rules: WordRules) -> FeatureSpace:
    """Rare terms get no weight: the word vectors speak for them."""
    plain = unweighted_terms(rules, character_grams=False)
    terms = with_idf(plain, Featurizer(FeatureSpace([], None, plain)).views(keys, []).lexical.indices, len(keys))
    return FeatureSpace([np.zeros(width, np.float32)], None, replace(terms, rare_idf=0.0))


def _ridge(features: Features, targets: np.ndarray) -> LinearModel:
    mean = targets.mean(axis=0)
    return features.combination(solve_ridge(features.kernel(), targets - mean, RIDGE, STEPS).coefficients).shifted(mean)
