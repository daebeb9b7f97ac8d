"""Tunes and fits the linear model, and scores labels that it has not seen."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pipeline.numerics.linear import LinearModel
from pipeline.training.large.blocks import WHOLE_ROWS
from pipeline.training.large.parts import settled_labels
from pipeline.training.learners.pool_shape import pool_can_help
from pipeline.training.one_vs_rest import fit_folds, fit_inductive_svm, fit_svm, folds_of
from pipeline.training.problem import Hyperparameters, Problem
from pipeline.training.tuning import tune

VETO_EVIDENCE = 2  # standard errors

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
    is_all = len(settled) == problem.examples.labels
    checked = keep(
        problem.examples.digest(settled),
        lambda: check(problem if is_all else problem.take(settled), seed, learner, fixed),
    )
    linear = learner(problem, checked.hyperparameters)
    return LinearFit(checked.hyperparameters, linear, settled[checked.held_out], checked.held_out_margins)


def check(problem: Problem, seed: int, learner: Learner, fixed: dict[str, float] | None = None) -> Checked:
    """Tunes, and then lets the pool have a say if it can help and the held-out labels do not speak against it."""
    tuned, folds = tune(problem, seed, fixed), folds_of(problem, seed)
    plain = Checked(tuned, *held_out_margins(problem, tuned, folds, learner))
    if "pool" in (fixed or {}) or learner is fit_inductive_svm or not pool_can_help(problem):
        return plain
    with_pool = replace(tuned, pool=True)
    pooled = Checked(with_pool, *held_out_margins(problem, with_pool, folds, learner))
    return plain if _is_clearly_worse(pooled, plain, problem) else pooled


def _is_clearly_worse(one: Checked, other: Checked, problem: Problem) -> bool:
    """McNemar's test on the held-out labels' first answers."""
    truth, rows = problem.indicators_of(one.held_out), np.arange(len(one.held_out))
    right, other_right = (truth[rows, each.held_out_margins.argmax(axis=1)] for each in (one, other))
    return bool(other_right.sum() - right.sum() > VETO_EVIDENCE * np.sqrt((right != other_right).sum()))


def held_out_margins(
    problem: Problem, hyperparameters: Hyperparameters, folds: list[np.ndarray], learner: Learner = fit_svm
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the folds, and each one's margins under a model that never saw it."""
    if not folds:
        return np.empty(0, int), np.empty((0, len(problem.examples.categories)), np.float32)
    rows = np.concatenate(folds)
    is_plain = learner is fit_inductive_svm or (learner is fit_svm and not hyperparameters.pool)
    if is_plain and len(problem.rows) <= WHOLE_ROWS:  # which can solve all folds at once
        return rows, fit_folds(problem, hyperparameters, folds).margins
    parts = [
        problem.margins_of(fold, learner(problem.without(fold), hyperparameters), hyperparameters) for fold in folds
    ]
    return rows, np.concatenate(parts)
