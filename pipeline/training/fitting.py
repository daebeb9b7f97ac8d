"""Tunes and fits the linear model, and scores labels that it has not seen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pipeline.numerics.linear import LinearModel
from pipeline.training.large.blocks import WHOLE_ROWS
from pipeline.training.large.parts import settled_labels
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


@dataclass(frozen=True)
class Checked:
    """What the settled labels show."""

    hyperparameters: Hyperparameters
    held_out: np.ndarray
    held_out_margins: np.ndarray


# Gives what `build` would, and may keep it under the digest for as long as the features and settings stay the same.
Keeper = Callable[[str, Callable[[], Checked]], Checked]


def fit_linear(
    problem: Problem,
    seed: int,
    learner: Learner,
    fixed: dict[str, float] | None = None,
    keep: Keeper = lambda digest, build: build(),
) -> LinearFit:
    settled = settled_labels(problem)

    def check() -> Checked:
        part = problem if len(settled) == problem.examples.labels else problem.take(settled)
        hyperparameters = tune(part, seed, fixed)
        return Checked(hyperparameters, *held_out_margins(part, hyperparameters, folds_of(part, seed), learner))

    checked = keep(problem.examples.digest(settled), check)
    linear = learner(problem, checked.hyperparameters)
    return LinearFit(checked.hyperparameters, linear, settled[checked.held_out], checked.held_out_margins)


def held_out_margins(
    problem: Problem, hyperparameters: Hyperparameters, folds: list[np.ndarray], learner: Learner = fit_svm
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the folds, and each one's margins under a model that never saw it."""
    if not folds:
        return np.empty(0, int), np.empty((0, len(problem.examples.categories)), np.float32)
    rows = np.concatenate(folds)
    if learner is fit_svm and len(problem.rows) <= WHOLE_ROWS:  # which can solve all folds at once
        return rows, fit_folds(problem, hyperparameters, folds).margins
    parts = [
        problem.margins_of(fold, learner(problem.without(fold), hyperparameters), hyperparameters) for fold in folds
    ]
    return rows, np.concatenate(parts)
