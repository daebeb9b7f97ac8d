"""A transductive SVM for each category, by label switching (Joachims, 1999; Sindhwani and Keerthi, 2006).

A fixed number of a category's unlabelled rows are called positive. The SVM is fitted, rows whose margins are in the
wrong order swap labels, and it is fitted again, while the cost of the unlabelled rows rises.
"""

import numpy as np

from pipeline.numerics.linear import CONSTANT_SQUARED, Features, LinearModel
from pipeline.numerics.svm import Kernel, SvmFit, solve
from pipeline.numerics.vectors import drop_unused_columns
from pipeline.training.calibration import fit_decision
from pipeline.training.fitting import held_out_margins
from pipeline.training.learners.pool_shape import shaped_by_pool
from pipeline.training.learners.unlabelled_rows import Unlabelled, candidates_of, first_rows, row_counts
from pipeline.training.one_vs_rest import FOLD_TOLERANCE, fit_inductive_svm, folds_of
from pipeline.training.problem import Hyperparameters, Problem

RISING_COSTS = (0.01, 0.03, 0.1)  # of an unlabelled row, where a labelled one costs one
MOST_SWITCHES = 4  # rounds at each cost; every round swaps all the pairs that are out of order


def fit_transductive(problem: Problem, hyperparameters: Hyperparameters, plan: Unlabelled) -> LinearModel:
    labelled, (prior, bias) = problem.features(hyperparameters), problem.prior(hyperparameters)
    kernel, prior = labelled.kernel(), prior.toarray()
    costs = problem.costs(hyperparameters)
    plain = solve(kernel, problem.signs, costs, kernel(prior) + bias)

    candidates = candidates_of(problem)
    pool = candidates.blend(hyperparameters.context, hyperparameters.lexical)
    margins = labelled.combination(prior + plain.coefficients).shifted(bias).margins(pool)
    counts = row_counts(problem, len(candidates), plan)
    rows = first_rows(candidates, margins, plan.choice, counts.max())
    in_use = np.arange(len(rows))[:, None] < counts
    # The labelled share would be far too low for rows that were picked as likely positives.
    chances = np.take_along_axis(_probabilities(problem, hyperparameters, margins), rows, axis=0)
    positives = np.round((chances * in_use).sum(axis=0))

    joint, padding = joint_kernel(kernel, labelled, pool, rows), np.zeros(rows.shape, np.float32)
    solution, _ = switch_labels(
        joint,
        problem.signs,
        np.vstack([costs, np.float32(hyperparameters.cost) * in_use]),
        joint(np.vstack([prior, padding])) + bias,
        np.vstack([plain.coefficients, padding]),
        positives,
    )
    of_labelled, of_unlabelled = np.vsplit(solution.coefficients, [len(labelled)])
    used, coefficients = _by_pool_row(rows, of_unlabelled)
    model = labelled.then(pool.take(used)).combination(np.vstack([prior + of_labelled, coefficients]))
    return shaped_by_pool(model.shifted(bias), problem, hyperparameters)


def switch_labels(
    kernel: Kernel, signs: np.ndarray, costs: np.ndarray, offsets: np.ndarray, start: np.ndarray, positives: np.ndarray
) -> tuple[SvmFit, np.ndarray]:
    """The solution, and the signs that the unlabelled rows end with: `positives` of each column's are positive.

    The arrays are as `solve` takes them, except that `signs` stops where the unlabelled rows begin.
    """
    known, in_use = len(signs), costs[len(signs) :] > 0
    guesses = _top_signs((offsets + kernel(start))[known:], in_use, positives)
    for share in RISING_COSTS:
        eased = np.vstack([costs[:known], np.float32(share) * costs[known:]])
        for _ in range(MOST_SWITCHES):
            solution = solve(
                kernel, np.vstack([signs, guesses]), eased, offsets, start, FOLD_TOLERANCE, same_rows=False
            )
            start, before = solution.coefficients, guesses
            guesses = _top_signs(solution.margins[known:], in_use, positives)
            if np.array_equal(before, guesses):
                break
    return solve(kernel, np.vstack([signs, guesses]), eased, offsets, start, same_rows=False), guesses


def joint_kernel(kernel: Kernel, labelled: Features, pool: Features, rows: np.ndarray) -> Kernel:
    """For the labelled rows followed, in column c, by `pool[rows[:, c]]`.

    No category needs products with another's rows, so this is far smaller than a kernel over all of them.
    """
    used, places = np.unique(rows.T, return_inverse=True)
    chosen, places = pool.take(used), places.reshape(rows.T.shape)
    across = chosen.products(labelled)[places] + CONSTANT_SQUARED  # (categories, rows, labelled)
    narrow = Features(chosen.dense, drop_unused_columns(chosen.lexical)[0])  # each product scans every column
    within = np.stack([part.products(part) for part in map(narrow.take, places)]) + CONSTANT_SQUARED

    def multiply(columns: np.ndarray) -> np.ndarray:
        known, guessed = np.vsplit(columns, [len(labelled)])
        by_known, by_guessed = np.ascontiguousarray(known.T), np.ascontiguousarray(guessed.T)
        upper = kernel(known) + np.vecmat(by_guessed, across).T
        return np.vstack([upper, (np.matvec(across, by_known) + np.matvec(within, by_guessed)).T])

    return multiply


def _top_signs(margins: np.ndarray, in_use: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """The labelling with the least loss among those that keep each column's number of positives."""
    ranks = np.argsort(np.argsort(np.where(in_use, -margins, np.inf), axis=0, kind="stable"), axis=0)
    return np.where(ranks < positives, np.float32(1), np.float32(-1))


def _probabilities(problem: Problem, hyperparameters: Hyperparameters, margins: np.ndarray) -> np.ndarray:
    """The plain SVM's, calibrated out of fold."""
    rows, held_out = held_out_margins(problem, hyperparameters, folds_of(problem, seed=0), fit_inductive_svm)
    most_labels = int(problem.indicators.sum(axis=1).max(initial=1))
    return fit_decision(held_out, problem.indicators[rows], most_labels).probabilities(margins)


def _by_pool_row(rows: np.ndarray, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct pool rows, and their coefficients for all categories."""
    used, places = np.unique(rows, return_inverse=True)
    spread = np.zeros((len(used), rows.shape[1]), np.float32)
    np.put_along_axis(spread, places.reshape(rows.shape), coefficients, axis=0)
    return used, spread
