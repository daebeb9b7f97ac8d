"""How precision falls as the model answers more: as it expects, and as held-out answers show."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from pipeline.errors import UserError
from pipeline.evaluation.held_out import held_out
from pipeline.model.precision import Precision
from pipeline.training.deciding.stage import with_precision
from pipeline.training.stage import TrainedModel

FEWEST_ANSWERS = 10  # behind a measured point


@dataclass(frozen=True)
class Coverage:
    expected: Precision
    measured: list[tuple[float, float]]  # coverage and precision; empty where there is nothing to score against
    source: str = ""


def coverage_of(trained: TrainedModel) -> Coverage:
    expected = with_precision(trained.model, trained).precision
    with suppress(UserError):
        test = held_out(trained.snapshot)
        answers = trained.answers(test.queries)
        right, judged = np.zeros((2, len(test.queries)))
        for judge in test.judges.values():
            right[judge.rows] += answers.take(judge.rows).share_right(judge.truth)
            judged[judge.rows] += 1
        weights = (judged > 0) * (1 if test.weights is None else test.weights)
        order = np.argsort(-answers.confidence)
        order = order[(answers.lengths[order] > 0) & (judged[order] > 0)]
        answered = np.cumsum(weights[order])
        precision = np.cumsum(weights[order] * right[order] / judged[order]) / answered
        points = list(zip((answered / weights.sum()).tolist(), precision.tolist(), strict=True))[FEWEST_ANSWERS - 1 :]
        return Coverage(expected, points[:: -max(len(points) // 200, 1)][::-1], test.source)
    return Coverage(expected, [])
