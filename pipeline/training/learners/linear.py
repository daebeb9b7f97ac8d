"""The linear models that can stand in for the SVM as a project's model."""

import numpy as np

from pipeline.numerics.linear import Features, LinearModel
from pipeline.numerics.vectors import drop_unused_columns
from pipeline.training.problem import NO_EVIDENCE, Hyperparameters, Problem

SMOOTHING = 0.02  # added to every term's weight in every category; a term of a short text weighs about 0.15
SVM_SPREAD = 0.25  # the usual standard deviation of an SVM's margins over the pool


def fit_naive_bayes(problem: Problem, hyperparameters: Hyperparameters) -> LinearModel:
    """Multinomial, on tf-idf alone. A margin is a category's log posterior less the mean of all categories'."""
    from sklearn.naive_bayes import MultinomialNB  # slow to import, and the other learners do without it

    features, categories = problem.features(hyperparameters), problem.indicators.shape[1]
    # Words that the labels lack speak for no category. Every category has its name, so there is a class for each.
    lexical, terms = drop_unused_columns(problem.rows.lexical)
    if not len(terms):
        return features.combination(np.zeros_like(problem.signs)).shifted(NO_EVIDENCE)
    rows, classes = one_class_a_row(problem.signs > 0)
    bayes = MultinomialNB(alpha=SMOOTHING).fit(lexical[rows], classes, problem.examples.weights[rows])
    weights, bias = (
        (each - each.mean(axis=0))[:categories].astype(np.float32)
        for each in (bayes.feature_log_prob_, bayes.class_log_prior_)
    )
    unblended = weights.T / np.float32(hyperparameters.lexical if features.dense.shape[1] else 1)
    model = LinearModel.of(np.zeros((features.dense.shape[1], categories), np.float32), terms, unblended, bias)
    return _on_svm_scale(model, problem.background(hyperparameters))


def fit_vector_space(problem: Problem, hyperparameters: Hyperparameters) -> LinearModel:
    """The cosine to each category's mean positive row less its mean negative row.

    With one category a query, the nearest wins. With several, each category has a threshold that lets through the
    same share of the pool as it has of the labels, but no text that is nearer to its negatives.
    """
    weights = problem.examples.weights[:, None] * problem.examples.speaks_of
    positive, negative = (weights * (problem.signs == sign) for sign in (1, -1))
    means = positive / positive.sum(axis=0) - negative / np.maximum(negative.sum(axis=0), 1e-9)
    model = problem.features(hyperparameters).combination(means)
    lengths = model.lengths + 1e-9
    cosines = LinearModel.of(model.dense / lengths, model.terms, model.lexical / lengths, np.zeros_like(model.bias))
    background = problem.background(hyperparameters)
    if problem.indicators.sum(axis=1).max(initial=0) <= 1:
        return _on_svm_scale(cosines, background)
    shares = problem.indicators.sum(axis=0) / problem.examples.speaks_of[: problem.examples.labels].sum(axis=0).clip(1)
    thresholds = np.array([np.quantile(*each) for each in zip(cosines.margins(background).T, 1 - shares, strict=True)])
    return _on_svm_scale(cosines.shifted(-thresholds.clip(min=0)), background)


def one_class_a_row(indicators: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows and their classes. A row repeats for each of its categories; "none applies" is one more class, the last."""
    rows, classes = np.nonzero(np.column_stack([indicators, ~indicators.any(axis=1)]))
    return rows, classes


def svm_scale(background: np.ndarray) -> tuple[float, float]:
    """The factor and the shift that give scores like these the scale that calibration starts from."""
    factor = SVM_SPREAD / max(float(background.std()), 1e-6)
    return factor, NO_EVIDENCE - factor * float(background.mean())


def _on_svm_scale(model: LinearModel, background: Features) -> LinearModel:
    factor, shift = svm_scale(model.margins(background))
    return model.scaled(factor).shifted(shift)
