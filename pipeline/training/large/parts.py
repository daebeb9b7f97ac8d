"""The parts of a large problem that are enough for tuning and for calibration."""

import numpy as np

from pipeline.training.large.blocks import FEWEST_CATEGORIES, centres_of, similar_categories
from pipeline.training.problem import Problem

TUNING_LABELS, TUNING_CATEGORIES = 1200, 128
SETTLING_FROM, SETTLING_STEPS = 2048, 16


def tuning_part(problem: Problem, seed: int) -> Problem:
    """Groups of similar categories with their labels: so a category keeps its closest rivals and its size."""
    examples, rng = problem.examples, np.random.default_rng(seed)
    if examples.labels <= TUNING_LABELS and len(examples.categories) <= TUNING_CATEGORIES:
        return problem
    sizes = examples.targets[examples.trusted].sum(axis=0)
    columns = np.flatnonzero(sizes) if sizes.any() else np.arange(1)
    groups = similar_categories(centres_of(problem)[columns], len(columns) // FEWEST_CATEGORIES)
    columns = columns[np.concatenate([groups[each] for each in rng.permutation(len(groups))])]
    fitting = np.searchsorted(np.cumsum(sizes[columns]), TUNING_LABELS)
    columns = np.sort(columns[: np.clip(fitting, 3 * FEWEST_CATEGORIES, TUNING_CATEGORIES)])

    shuffled = rng.permutation(examples.labels)
    given = examples.targets[shuffled]
    # "None applies" keeps its share of the labels.
    belongs = given[:, columns].sum(axis=1) > 0
    belongs |= (given.sum(axis=1) == 0) & (rng.random(len(shuffled)) < max(belongs.mean(), 1 / len(groups)))
    labels = shuffled[belongs]
    trusted_first = np.argsort(~np.isin(labels, examples.trusted), kind="stable")
    return problem.take(labels[trusted_first[:TUNING_LABELS]]).with_categories(columns)


def settled_labels(problem: Problem) -> np.ndarray:
    """The labels less the latest few of thousands, so that what is worked out from them serves for a while."""
    trusted = problem.examples.trusted
    step = 2 ** int(np.log2(len(trusted))) // SETTLING_STEPS if len(trusted) >= SETTLING_FROM else 1
    return np.delete(np.arange(problem.examples.labels), trusted[len(trusted) // step * step :])
