"""Tunes and fits the linear model, and scores labels that it has not seen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pipeline.numerics.linear import LinearModel
from pipeline.training.one_vs_rest import fit_folds, fit_svm, folds_of
from pipeline.training.problem import Hyperparameters, Problem
from pipeline.training.tuning import tune

# A learner's model takes blended rows, and its margins should be on about the scale of an SVM's.
Learner = Callable[[Problem, Hyperparameters], LinearModel]


@dataclass(frozen=True)
class LinearFit:
    hyperparameters: Hyperparameters
    linear: LinearModel
    held_out: np.ndarray  # rows of the labels
    held_out_margins: np.ndarray  # (those rows, categories), each under a model that never saw it


def fit_linear(problem: Problem, seed: int, learner: Learner, fixed: dict[str, float] | None = None) -> LinearFit:
    hyperparameters = tune(problem, seed, fixed)
    held_out = held_out_margins(problem, hyperparameters, folds_of(problem, seed), learner)
    return LinearFit(hyperparameters, learner(problem, hyperparameters), *held_out)


def held_out_margins(
    problem: Problem, hyperparameters: Hyperparameters, folds: list[np.ndarray], learner: Learner = fit_svm
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the folds, and each one's margins under a model that never saw it."""
    if not folds:
        return np.empty(0, int), np.empty((0, problem.indicators.shape[1]), np.float32)
    if learner is fit_svm:  # which can solve all folds at once
        return np.concatenate(folds), fit_folds(problem, hyperparameters, folds).margins
    features, every = problem.features(hyperparameters), np.arange(len(problem.indicators))
    parts = [
        learner(problem.take(np.delete(every, fold)), hyperparameters).margins(features.take(fold)) for fold in folds
    ]
    rows = np.concatenate(folds)
    return rows, problem.as_answered(rows, np.concatenate(parts))
