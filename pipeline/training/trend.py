"""What the latest labels added, estimated without gold."""

from dataclasses import replace

import numpy as np

from pipeline.numerics.metrics import expected_f1
from pipeline.training.classifier import Classifier
from pipeline.training.fitting import Learner
from pipeline.training.problem import Problem

LABELS_FOR_A_TREND = 100
RECENT_SHARE = 1 / 3
TREND_ROWS = 3000


def recent_gain(
    problem: Problem, classifier: Classifier, learner: Learner, steps: np.ndarray, seed: int
) -> tuple[int, float | None]:
    """How many labels are recent, and the F1 that they added as judged by today's probabilities.

    `steps` tells when each label was given.
    """
    if len(steps) < LABELS_FOR_A_TREND:
        return 0, None
    # A file may be sorted by category, so the labels of one step are taken in random order.
    order = np.lexsort((np.random.default_rng(seed).random(len(steps)), steps))
    recent = int(RECENT_SHARE * len(order))
    earlier = replace(classifier, linear=learner(problem.take(order[:-recent]), classifier.hyperparameters))
    views = problem.pool.take(slice(TREND_ROWS))
    probabilities = classifier.probabilities(views)
    now, before = (expected_f1(each.indicators(views), probabilities) for each in (classifier, earlier))
    return recent, now - before
