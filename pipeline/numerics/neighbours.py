"""Nearest neighbours by cosine."""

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


def step_weights(neighbours: np.ndarray, cosines: np.ndarray) -> sparse.csr_array:
    """(rows, rows): each row's weights on its neighbours, adding up to one, from `nearest(rows, rows, count)`."""
    weights = np.minimum(cosines[:, :-1], cosines[:, 1:2])  # a row finds itself first, and would drown the others
    weights -= cosines[:, -1:] - np.float32(1e-6)
    weights /= weights.sum(axis=1, keepdims=True)
    parts = weights.ravel(), neighbours[:, :-1].ravel(), np.arange(len(weights) + 1) * weights.shape[1]
    return sparse.csr_array(parts, shape=(len(weights), len(weights)))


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
