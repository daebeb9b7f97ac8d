"""Forecasts what more labels would add, without gold."""

from dataclasses import replace

import numpy as np

from pipeline.numerics.metrics import expected_f1
from pipeline.training.classifier import Classifier
from pipeline.training.fitting import Learner
from pipeline.training.problem import Problem
from pipeline.training.summary import Forecast

LABELS_FOR_A_FORECAST = 100
POOL_ROWS = 3000
# The next doubling's gain over the last one's, as seen on the development splits: usual, low and high.
USUAL_RATIO, LOW_RATIO, HIGH_RATIO = 0.7, 0.15, 1.3
NOISE = 0.01
EARLY_LABELS = 100  # at this many, gains can still be growing, so the range is wider by half


def forecast(
    problem: Problem, classifier: Classifier, learner: Learner, steps: np.ndarray, seed: int
) -> Forecast | None:
    """From what the later half of people's labels added, as judged by today's probabilities on the pool.

    `steps` tells when each of those was given. They come first among the problem's labels.
    """
    if len(steps) < max(LABELS_FOR_A_FORECAST, len(problem.examples.categories)):
        return None
    # A file may be sorted by category, so the labels of one step are taken in random order.
    order = np.lexsort((np.random.default_rng(seed).random(len(steps)), steps))
    kept = np.concatenate([order[: len(order) // 2], np.arange(len(steps), problem.examples.labels)])
    earlier = replace(classifier, linear=learner(problem.take(kept), classifier.hyperparameters))
    views = problem.pool.take(slice(POOL_ROWS))
    probabilities = classifier.probabilities(views)
    now, before = (expected_f1(each.indicators(views), probabilities) for each in (classifier, earlier))
    last, widening = max(now - before, 0), 1 + EARLY_LABELS / len(steps) / 2
    return Forecast(USUAL_RATIO * last, max(LOW_RATIO * last - NOISE / 2, 0), widening * (HIGH_RATIO * last + NOISE))
