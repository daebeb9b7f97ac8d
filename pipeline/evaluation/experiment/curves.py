"""Reading learning curves."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit


def mean_and_reach(values: Sequence[float]) -> tuple[float, float]:
    """The mean over seeds, and half the width of its 95% interval, which is NaN for a single seed."""
    if len(values) < 2:
        return float(values[0]), float("nan")
    error = np.std(values, ddof=1) / np.sqrt(len(values))
    return float(np.mean(values)), float(stdtrit(len(values) - 1, 0.975) * error)


def labels_to_reach(score: float, labels: Sequence[int], scores: Sequence[float]) -> float | None:
    """Where a curve first reaches `score`, between its measured points. None if it never does."""
    reached = np.flatnonzero(np.array(scores) >= score)
    if not len(reached):
        return None
    around = slice(max(reached[0] - 1, 0), reached[0] + 1)
    return float(np.interp(score, scores[around], labels[around]))
