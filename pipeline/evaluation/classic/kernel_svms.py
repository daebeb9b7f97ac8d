"""scikit-learn's SVM, one for each category, under four kernels."""

from collections.abc import Callable

import numpy as np
from sklearn import config_context
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.svm import SVC

from pipeline.evaluation.classic.interface import Predictor, Queries, Training
from pipeline.numerics.linear import Features
from pipeline.numerics.vectors import squared_lengths
from pipeline.training.problem import Hyperparameters, Problem

Similarity = Callable[[Queries, Queries, Hyperparameters], np.ndarray]

COST = 10.0
RBF_GAMMA = 0.5
DEGREE = 2
SPECTRUM_LENGTH, BOUNDRANGE_LENGTH = 3, 5
MOST_ROWS = 5000
MOST_WORK = 10**9  # rows squared, times categories


def kernel_svm(similarity: Similarity, training: Training) -> Predictor:
    examples, indicators = training.examples, training.indicators
    weights, speaks_of = training.problem.examples.weights, training.problem.examples.speaks_of
    gram = similarity(examples, examples, training.hyperparameters).astype(float)
    coefficients, bias = np.zeros(indicators.shape, np.float32), np.ones(indicators.shape[1], np.float32)
    with config_context(assume_finite=True):  # or it scans the same matrix again for every category
        for category in np.flatnonzero((speaks_of & ~indicators).any(axis=0)):  # with no negatives, it is always yes
            rows = np.flatnonzero(speaks_of[:, category])
            among = gram if len(rows) == len(gram) else gram[np.ix_(rows, rows)]
            svm = SVC(C=COST, kernel="precomputed").fit(among, indicators[rows, category], weights[rows])
            coefficients[rows[svm.support_], category], bias[category] = svm.dual_coef_[0], svm.intercept_[0]
    return lambda queries: similarity(queries, examples, training.hyperparameters) @ coefficients + bias


def too_large(problem: Problem) -> str | None:
    rows, categories = problem.examples.targets.shape
    most = min(MOST_ROWS, int(np.sqrt(MOST_WORK / categories)))
    if rows <= most:
        return None
    return f"Too large: with {categories:,} categories it takes {most:,} labels, names and keywords, not {rows:,}."


def rbf(left: Queries, right: Queries, hyperparameters: Hyperparameters) -> np.ndarray:
    return np.exp(-2 * RBF_GAMMA * (1 - _cosines(left, right, hyperparameters)))


def polynomial(left: Queries, right: Queries, hyperparameters: Hyperparameters) -> np.ndarray:
    return ((1 + _cosines(left, right, hyperparameters)) / 2) ** DEGREE


def spectrum(left: Queries, right: Queries, hyperparameters: Hyperparameters) -> np.ndarray:
    return substring_cosines(left.texts, right.texts, SPECTRUM_LENGTH, SPECTRUM_LENGTH)


def boundrange(left: Queries, right: Queries, hyperparameters: Hyperparameters) -> np.ndarray:
    return substring_cosines(left.texts, right.texts, 1, BOUNDRANGE_LENGTH)


def substring_cosines(left: list[str], right: list[str], shortest: int, longest: int) -> np.ndarray:
    """Each text gets a space at both ends, so that its first and last words look like any other."""
    counter = CountVectorizer(analyzer="char", ngram_range=(shortest, longest), dtype=np.float32)
    counts = counter.fit_transform(f" {text} " for text in left + right)
    return cosine_similarity(counts[: len(left)], counts[len(left) :])


def _cosines(left: Queries, right: Queries, hyperparameters: Hyperparameters) -> np.ndarray:
    one, other = (each.views.blend(hyperparameters.context, hyperparameters.lexical) for each in (left, right))
    return one.products(other) / np.outer(_lengths(one), _lengths(other))


def _lengths(rows: Features) -> np.ndarray:
    return np.sqrt(squared_lengths(rows.dense) + squared_lengths(rows.lexical)) + 1e-9
