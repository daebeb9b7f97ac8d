"""scikit-learn's Gaussian model, nearest neighbours and network, as scorers."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPClassifier
from sklearn.utils.extmath import randomized_svd

from pipeline.evaluation.classic.interface import Predictor, Queries, Training
from pipeline.numerics.vectors import Rows, drop_unused_columns, unit_rows
from pipeline.training.learners.choosing import too_many_cells
from pipeline.training.learners.linear import one_class_a_row
from pipeline.training.problem import Problem

REDUCED_WIDTH = 200
HIDDEN_UNITS, EPOCHS = 128, 40
LEAST_LOG_PROBABILITY = -500
MOST_ROWS = 20_000


def gaussian(smoothing: float, training: Training) -> Predictor:
    """Independent normal features. `smoothing` is added to each variance, as a multiple of the largest."""
    return _by_class(GaussianNB(var_smoothing=smoothing), training)


def network(training: Training) -> Predictor:
    layer = MLPClassifier(
        (HIDDEN_UNITS,), alpha=0.03, learning_rate_init=0.01, max_iter=EPOCHS, random_state=training.settings.seed
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is intended
        return _by_class(layer, training)


def nearest_neighbours(count: int, training: Training) -> Predictor:
    """A category's score is its share of the nearest examples, weighted by nearness."""

    def rows(queries: Queries) -> Rows:
        features = queries.views.blend(training.hyperparameters.context)
        return features.dense if features.dense.shape[1] else features.lexical

    voters = KNeighborsRegressor(
        min(count, len(training.indicators)), weights=lambda far: np.exp(-8 * far), metric="cosine"
    )
    voters.fit(rows(training.examples), training.indicators.astype(np.float32))
    # The root spreads out the many small shares, as a margin would.
    return lambda queries: np.sqrt(voters.predict(rows(queries)).reshape(len(queries), -1))


def too_large(problem: Problem) -> str | None:
    rows = len(problem.rows)
    if rows > MOST_ROWS:
        return f"Too large: it takes {MOST_ROWS:,} labels, names and keywords, not {rows:,}."
    return too_many_cells(problem)


def _by_class(estimator: Any, training: Training) -> Predictor:
    """A category's score is its log probability less the mean of all classes'."""
    dense, categories = _dense_rows(training), training.indicators.shape[1]
    rows, classes = one_class_a_row(training.indicators)
    examples = dense(training.examples)[rows]
    if not classes.any() or not examples.var(axis=0).any():  # nothing to tell apart
        return lambda queries: np.zeros((len(queries), categories))
    estimator.fit(examples, classes, sample_weight=training.problem.examples.weights[rows])

    def scores(queries: Queries) -> np.ndarray:
        with np.errstate(divide="ignore"):
            logs = np.maximum(estimator.predict_log_proba(dense(queries)), LEAST_LOG_PROBABILITY)
        return (logs - logs.mean(axis=1, keepdims=True))[:, :categories]

    return scores


def _dense_rows(training: Training) -> Callable[[Queries], np.ndarray]:
    """Embeddings, or without an encoder the leading singular directions of the examples' tf-idf."""
    if training.problem.labelled.embedding.shape[1]:
        return lambda queries: queries.views.blend(training.hyperparameters.context).dense
    lexical, terms = drop_unused_columns(training.examples.views.lexical)
    directions = np.empty((0, 0))
    if len(terms):
        directions = randomized_svd(lexical, REDUCED_WIDTH, n_iter=2, random_state=training.settings.seed)[2]
    return lambda queries: unit_rows(queries.views.lexical[:, terms] @ directions.T)
