"""Averaging over nearest pool queries: the offline stand-in for enriching a query with search results."""

import numpy as np
from scipy import sparse

from pipeline.numerics.cores import map_on_cores

ROWS_AT_ONCE = 512
GROUP = 32


def nearest(rows: np.ndarray, reference: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions in `reference` and cosines, both (rows, count), nearest first."""
    blocks = [rows[start : start + ROWS_AT_ONCE] for start in range(0, max(len(rows), 1), ROWS_AT_ONCE)]
    positions, cosines = zip(*map_on_cores(lambda block: _largest(block @ reference.T, count), blocks), strict=True)
    return np.concatenate(positions), np.concatenate(cosines)


def neighbour_weights(rows: np.ndarray, reference: np.ndarray, count: int) -> tuple[sparse.csr_array, np.ndarray]:
    """(rows, reference): each row's weights on its `count` nearest, adding up to one. And its mean cosine to them.

    Weights fall to zero at the next nearest, so rounding that swaps two neighbours cannot change an answer.
    """
    positions, cosines = nearest(rows, reference, count + 1)
    cosines[:, 0] = cosines[:, 1]  # a pool query finds itself first, and would drown the others
    weights = cosines[:, :-1] - cosines[:, -1:] + np.float32(1e-6)
    weights /= weights.sum(axis=1, keepdims=True)
    parts = weights.ravel(), positions[:, :-1].ravel(), np.arange(len(rows) + 1) * count
    return sparse.csr_array(parts, shape=(len(rows), len(reference))), (weights * cosines[:, :-1]).sum(axis=1)


def _largest(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    rows, width = scores.shape
    groups = width // GROUP
    columns = np.broadcast_to(np.arange(width), scores.shape)
    if groups > 2 * count:
        # The largest scores lie in the groups with the largest maxima, and maxima cost far less than a partition.
        maxima = scores[:, : groups * GROUP].reshape(rows, GROUP, groups).max(axis=1)
        best = np.argpartition(maxima, -count, axis=1)[:, -count:]
        members = (best[:, :, None] + groups * np.arange(GROUP)).reshape(rows, count * GROUP)
        columns = np.hstack([members, columns[:, groups * GROUP :]])
        scores = np.take_along_axis(scores, columns, axis=1)
    top = np.argpartition(scores, -count, axis=1)[:, -count:]
    top = np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, axis=1), axis=1), axis=1)
    return np.take_along_axis(columns, top, axis=1), np.take_along_axis(scores, top, axis=1)
