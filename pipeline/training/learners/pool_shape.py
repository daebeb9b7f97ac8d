"""Lets the pool correct a model that has few labels for each category.

Such a model gives some categories their neighbours' queries. Its own doubt tells nothing of that, but the sizes do:
part of their spread is error, and that part is taken out (James-Stein shrinkage). Sizes are never taken to be equal.
Where they differ by far more than error explains, as in most logs, almost nothing changes.
"""

from dataclasses import replace

import numpy as np

from pipeline.numerics.linear import LinearModel
from pipeline.training.problem import Hyperparameters, Problem

POOL_ROWS, FEWEST_ROWS_A_CATEGORY = 3000, 10
FEWEST_LABELS, FEWEST_LABELS_A_CATEGORY, MOST_LABELS_A_CATEGORY = 16, 0.5, 4
MOST_NONE_SHARE = 0.1
# The squared relative error of predicted sizes is about this, over one more than the labels for each category.
SIZE_ERROR = 0.45
MOST_SHRINKAGE, LARGEST_SHIFT = 0.9, 0.3
SIZE_SHARPNESS, MEMBER_SHARPNESS = 8, 5
LEAST_MEAN_WEIGHT, MEAN_WEIGHT_BY_SHRINKAGE = 0.3, 2
ROUNDS, SHIFT_STEPS = 4, 10


def pool_can_help(problem: Problem) -> bool:
    """Only while labels are few, and show that a query has one category: sizes then add up to the pool."""
    labels, categories = problem.examples.labels_worth, len(problem.examples.categories)
    given = np.diff(problem.examples.targets.indptr)[problem.examples.trusted]
    return bool(
        categories > 1
        and max(FEWEST_LABELS_A_CATEGORY * categories, FEWEST_LABELS) <= labels <= MOST_LABELS_A_CATEGORY * categories
        and min(len(problem.pool), POOL_ROWS) >= FEWEST_ROWS_A_CATEGORY * categories
        and given.max() == 1
        and (given == 0).mean() <= MOST_NONE_SHARE
    )


def shaped_by_pool(model: LinearModel, problem: Problem, hyperparameters: Hyperparameters) -> LinearModel:
    """Adds nearness to each category's mean over the pool, and shifts its margin, in turn, as soft k-means would."""
    if not hyperparameters.pool:
        return model
    blend = hyperparameters.context, hyperparameters.lexical
    pool, labelled = problem.pool.take(slice(POOL_ROWS)).blend(*blend), problem.labelled.blend(*blend)
    plain, given = model.margins(pool), problem.indicators * problem.examples.weights[: len(labelled), None]
    sizes = _shares(plain, SIZE_SHARPNESS).sum(axis=0)
    error = SIZE_ERROR / (1 + problem.examples.labels_worth / len(sizes))
    shrinkage = min(error / max(float((sizes / sizes.mean()).var()), 1e-6), MOST_SHRINKAGE)
    weight = LEAST_MEAN_WEIGHT + MEAN_WEIGHT_BY_SHRINKAGE * shrinkage
    margins = plain + _shifts(plain, shrinkage)
    for _ in range(ROUNDS):
        members = _shares(margins, MEMBER_SHARPNESS)
        means = (pool.dense.T @ members + labelled.dense.T @ given) / (members.sum(axis=0) + given.sum(axis=0) + 1e-3)
        bias = -weight / 2 * np.square(means).sum(axis=0)
        margins = plain + weight * (pool.dense @ means)
        bias += _shifts(margins + bias, shrinkage)
        margins += bias
    # Calibration and "none" expect an SVM's margins, so the best margin and its lead keep their means.
    (best, lead), (new_best, new_lead) = _best_and_lead(plain), _best_and_lead(margins)
    factor = lead / new_lead
    shaped = replace(model, dense=model.dense + weight * means).shifted(bias)
    return shaped.scaled(factor).shifted(best - factor * new_best)


def _shares(margins: np.ndarray, sharpness: float) -> np.ndarray:
    shares = np.exp(sharpness * (margins - margins.max(axis=1, keepdims=True)))
    return shares / shares.sum(axis=1, keepdims=True)


def _shifts(margins: np.ndarray, shrinkage: float) -> np.ndarray:
    """What to add to each category's margin to take this share out of the spread of the sizes' logarithms."""
    shares, limit = _shares(margins, MEMBER_SHARPNESS), float(np.exp(MEMBER_SHARPNESS * LARGEST_SHIFT))
    factors = np.ones(margins.shape[1], np.float32)
    for _ in range(SHIFT_STEPS):  # Sinkhorn's scaling, with a soft constraint on the columns
        sizes = factors * ((1 / (shares @ factors)) @ shares) + 1
        factors = np.clip((factors * sizes.mean() / sizes) ** shrinkage, 1 / limit, limit)
    return np.log(factors) / MEMBER_SHARPNESS


def _best_and_lead(margins: np.ndarray) -> tuple[float, float]:
    second, best = np.partition(margins, -2, axis=1)[:, -2:].mean(axis=0).tolist()
    return best, best - second + 1e-6
