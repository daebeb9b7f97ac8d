"""One SVM for each category, and its out-of-fold margins."""

from dataclasses import dataclass

import numpy as np

from pipeline.numerics.linear import GRAM_ROWS, Features, LinearModel
from pipeline.numerics.svm import Kernel, solve
from pipeline.training.problem import Hyperparameters, Problem

FOLDS = 4
ENOUGH_HELD_OUT = 800
FOLD_TOLERANCE = 0.3


def folds_of(problem: Problem, seed: int, every_row: bool = False) -> list[np.ndarray]:
    """The rows to hold out in turn. With many labels one fold says enough, unless `every_row` needs a margin."""
    shuffled = np.random.default_rng(seed).permutation(problem.examples.trusted)
    folds = [fold for fold in np.array_split(shuffled, FOLDS) if len(fold)]
    return folds if every_row or not folds else folds[: -(-ENOUGH_HELD_OUT // len(folds[0]))]


def fit_svm(problem: Problem, hyperparameters: Hyperparameters) -> LinearModel:
    features, (prior, bias) = problem.features(hyperparameters), problem.prior(hyperparameters)
    kernel = _kernel(problem, hyperparameters, features)
    fit = solve(kernel, problem.signs, problem.costs(hyperparameters), kernel(prior) + bias)
    return features.combination(prior + fit.coefficients).shifted(bias)


@dataclass(frozen=True)
class FoldFit:
    """The SVMs of all folds, side by side in one set of columns."""

    coefficients: np.ndarray
    margins: np.ndarray  # of each fold's rows in turn, under the SVM that did not see them


def fit_folds(
    problem: Problem, hyperparameters: Hyperparameters, folds: list[np.ndarray], start: FoldFit | None = None
) -> FoldFit:
    kernel = _kernel(problem, hyperparameters, problem.features(hyperparameters))
    prior, bias = problem.prior(hyperparameters)
    one_fold = problem.signs, problem.costs(hyperparameters), kernel(prior) + bias
    signs, costs, offsets = (np.tile(each, len(folds)) for each in one_fold)
    for fold, fold_costs in zip(folds, np.hsplit(costs, len(folds)), strict=True):
        fold_costs[fold] = 0
    fit = solve(kernel, signs, costs, offsets, start.coefficients if start else None, FOLD_TOLERANCE)
    by_fold = zip(np.hsplit(fit.margins, len(folds)), folds, strict=True)
    held_out = np.concatenate([margins[fold] for margins, fold in by_fold])
    return FoldFit(fit.coefficients, problem.as_answered(np.concatenate(folds), held_out))


def _kernel(problem: Problem, hyperparameters: Hyperparameters, features: Features) -> Kernel:
    if len(features) > GRAM_ROWS:
        return features.kernel()
    scale = np.float32(hyperparameters.lexical**2 if features.dense.shape[1] else 1)
    return features.kernel(problem.lexical_gram * scale)
