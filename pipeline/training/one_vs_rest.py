"""One SVM for each category, and its out-of-fold margins."""

from dataclasses import dataclass

import numpy as np

from pipeline.numerics.linear import GRAM_ROWS, Features, LinearModel
from pipeline.numerics.svm import Kernel, solve
from pipeline.training.problem import NO_EVIDENCE, Hyperparameters, Problem, related

FOLDS = 4
ENOUGH_HELD_OUT = 800
FOLD_TOLERANCE = 0.3


def folds_of(size: int, seed: int, every_row: bool = False) -> list[np.ndarray]:
    """The rows to hold out in turn. With many labels one fold says enough, unless `every_row` needs a margin."""
    folds = [fold for fold in np.array_split(np.random.default_rng(seed).permutation(size), FOLDS) if len(fold)]
    return folds if every_row or not folds else folds[: -(-ENOUGH_HELD_OUT // len(folds[0]))]


def fit_svm(problem: Problem, hyperparameters: Hyperparameters) -> LinearModel:
    features, (prior, bias) = problem.features(hyperparameters), problem.prior(hyperparameters)
    kernel = _kernel(problem, hyperparameters, features)
    solution = solve(kernel, problem.signs, problem.costs(hyperparameters), kernel(prior) + bias)
    model = features.combination(prior + solution.coefficients).shifted(bias)
    return related(model, problem.mixing(hyperparameters, problem.indicators))


@dataclass(frozen=True)
class FoldFit:
    """The SVMs of all folds, side by side in one set of columns."""

    coefficients: np.ndarray
    held_out: list[np.ndarray]  # each fold's margins on its own rows

    def margins(self, problem: Problem, hyperparameters: Hyperparameters, folds: list[np.ndarray]) -> np.ndarray:
        """For the rows of all folds in turn. The weights of related categories need no new fit."""
        parts = [
            (margins - NO_EVIDENCE) @ problem.mixing(hyperparameters, np.delete(problem.indicators, fold, axis=0))
            + NO_EVIDENCE
            for margins, fold in zip(self.held_out, folds, strict=True)
        ]
        return np.concatenate(parts)


def fit_folds(
    problem: Problem, hyperparameters: Hyperparameters, folds: list[np.ndarray], start: FoldFit | None = None
) -> FoldFit:
    kernel, (prior, bias) = (
        _kernel(problem, hyperparameters, problem.features(hyperparameters)),
        problem.prior(hyperparameters),
    )
    one_fold = problem.signs, problem.costs(hyperparameters), kernel(prior) + bias
    signs, costs, offsets = (np.tile(each, len(folds)) for each in one_fold)
    for fold, fold_costs in zip(folds, np.hsplit(costs, len(folds)), strict=True):
        fold_costs[fold] = 0
    solution = solve(kernel, signs, costs, offsets, start.coefficients if start else None, FOLD_TOLERANCE)
    margins = np.hsplit(solution.margins, len(folds))
    return FoldFit(solution.coefficients, [own[fold] for own, fold in zip(margins, folds, strict=True)])


def _kernel(problem: Problem, hyperparameters: Hyperparameters, features: Features) -> Kernel:
    if len(features) > GRAM_ROWS:
        return features.kernel()
    return features.kernel(
        problem.lexical_gram * np.float32(hyperparameters.lexical**2 if features.dense.shape[1] else 1)
    )
