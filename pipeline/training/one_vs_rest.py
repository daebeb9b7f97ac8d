"""One SVM for each category, and its out-of-fold margins."""

from dataclasses import dataclass

import numpy as np

from pipeline.numerics.cores import each_on_cores
from pipeline.numerics.linear import GRAM_ROWS, Features, LinearModel, side_by_side
from pipeline.numerics.svm import MAX_STEPS, TOLERANCE, Kernel, solve
from pipeline.numerics.vectors import drop_unused_columns
from pipeline.training.large.blocks import WHOLE_ROWS, Block, blocks_of
from pipeline.training.learners.pool_shape import shaped_by_pool
from pipeline.training.problem import Hyperparameters, Problem

FOLDS = 4
ENOUGH_HELD_OUT, MOST_HELD_OUT = 800, 4000
MOST_HELD_OUT_MARGINS = 1_000_000
FOLD_TOLERANCE = 0.3
STRICT_UP_TO_COST, LOOSENING = 300, 0.75
BLOCK_STEPS = 50  # more would change about one answer in 200, and make the time grow faster than the labels


def folds_of(problem: Problem, seed: int, every_row: bool = False) -> list[np.ndarray]:
    """The rows to hold out in turn. In a large problem one fold says enough, unless `every_row` needs a margin."""
    shuffled = np.random.default_rng(seed).permutation(problem.examples.trusted)
    folds = [fold for fold in np.array_split(shuffled, FOLDS) if len(fold)]
    if every_row or not folds:
        return folds
    enough = min(ENOUGH_HELD_OUT, MOST_HELD_OUT_MARGINS // len(problem.examples.categories))
    return [fold[: enough * MOST_HELD_OUT // ENOUGH_HELD_OUT] for fold in folds[: -(-enough // len(folds[0]))]]


def fit_svm(problem: Problem, hyperparameters: Hyperparameters) -> LinearModel:
    return shaped_by_pool(fit_inductive_svm(problem, hyperparameters), problem, hyperparameters)


def fit_inductive_svm(problem: Problem, hyperparameters: Hyperparameters) -> LinearModel:
    examples, features = problem.examples, problem.features(hyperparameters)
    prior, bias = problem.prior(hyperparameters)
    lexical, terms = drop_unused_columns(features.lexical)  # or each block would scan a million columns
    features = Features(features.dense, lexical)

    steps = MAX_STEPS if len(features) <= WHOLE_ROWS else BLOCK_STEPS

    def fit_block(block: Block) -> tuple[np.ndarray, LinearModel]:
        rows, columns = block.rows, block.columns
        part, start = features.take(rows), prior[rows][:, columns].toarray()
        signs = np.where(examples.targets[rows][:, columns].toarray(), np.float32(1), np.float32(-1))
        weights = np.float32(hyperparameters.cost) * examples.weights[rows] * block.stands_for
        costs = weights[:, None] * (columns < examples.known[rows, None])
        kernel = part.kernel(columns=len(columns))
        # The loss grows with the rows and steepens with it, so the same gradient is nearer to the solution.
        tolerance = TOLERANCE * max(weights.sum() / STRICT_UP_TO_COST, 1) ** LOOSENING
        fit = solve(kernel, signs, costs, kernel(start) + bias[columns], tolerance=tolerance, steps=steps)
        return columns, part.combination(start + fit.coefficients)

    return side_by_side(each_on_cores(fit_block, list(blocks_of(problem))), terms, len(bias)).shifted(bias)


@dataclass(frozen=True)
class FoldFit:
    """The SVMs of all folds, side by side in one set of columns."""

    coefficients: np.ndarray
    margins: np.ndarray  # of each fold's rows in turn, under the SVM that did not see them


def fit_folds(
    problem: Problem, hyperparameters: Hyperparameters, folds: list[np.ndarray], start: FoldFit | None = None
) -> FoldFit:
    """For problems that are small enough to be solved whole. The pool has no say."""
    kernel = _kernel(problem, hyperparameters, problem.features(hyperparameters))
    prior, bias = problem.prior(hyperparameters)
    one_fold = problem.signs, problem.costs(hyperparameters), kernel(prior.toarray()) + bias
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
