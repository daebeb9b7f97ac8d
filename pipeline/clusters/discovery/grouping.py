"""Groups of one topic each: too many are made by bisecting, and the closest are joined again."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from pipeline.numerics.bisecting import bisecting_kmeans
from pipeline.numerics.refinement import refine
from pipeline.numerics.vectors import cluster_sums, squared_lengths

PIECES_PER_GROUP = 3
MOST_PIECES = 600  # joining takes the cube of their number
ROWS_PER_PIECE = 6
REFINE_PASSES = 10
GAIN_PER_E_FOLD = 0.105  # e times as many groups must raise the mean cosine to the centre by this much


def group(rows: np.ndarray, count: int | None, seed: int) -> np.ndarray:
    """Each row's group, from 0. Without a count, it is chosen. Fewer come back if the rows are too alike."""
    pieces = PIECES_PER_GROUP * (count or round(len(rows) ** 0.5))
    pieces = max(min(pieces, MOST_PIECES, len(rows) // ROWS_PER_PIECE), count or 1)
    assignment = bisecting_kmeans(rows, pieces, seed, REFINE_PASSES).assignment
    sums = cluster_sums(rows, assignment, int(assignment.max()) + 1)
    if count is None:
        joins = list(_joins(sums))
        fits = -np.cumsum([0, *(loss for _, _, loss in joins)]) / len(rows)
        joins = joins[: np.argmax(fits - GAIN_PER_E_FOLD * np.log(np.arange(len(sums), 0, -1)))]
    else:
        joins = list(islice(_joins(sums), max(len(sums) - count, 0)))
    for kept, gone, _ in joins:
        assignment[assignment == gone] = kept
    assignment = np.unique(assignment, return_inverse=True)[1].astype(np.int32)
    if len(members := np.flatnonzero(squared_lengths(rows))):
        refine(rows, assignment, np.random.default_rng(seed).permutation(members), REFINE_PASSES)
    return assignment


def _joins(sums: np.ndarray) -> Iterator[tuple[int, int, float]]:
    """Again and again, the two groups whose joining costs least of I2, the summed length of the groups' sums."""
    dots = sums.astype(np.float64) @ sums.T
    barred = np.diag(np.full(len(sums), np.inf))
    for _ in range(len(sums) - 1):
        squares = np.diag(dots).clip(0)
        lengths = np.sqrt(squares)
        losses = lengths[:, None] + lengths - np.sqrt((squares[:, None] + squares + 2 * dots).clip(0)) + barred
        kept, gone = divmod(int(losses.argmin()), len(sums))
        yield kept, gone, float(losses[kept, gone])
        dots[kept] += dots[gone]
        dots[:, kept] += dots[:, gone]
        barred[gone] = barred[:, gone] = np.inf
