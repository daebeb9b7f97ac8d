"""Refinement over all clusters: move a row whenever that raises I2, the summed length of the clusters' sums.

As in CLUTO, a move is judged by its exact effect on I2, not by the nearest centroid. A row is part of its own
centroid, so in small or sparse clusters the nearest-centroid rule leaves nearly everything where it started.
Unlike CLUTO, rows move a batch at a time, so that the work is matrix products.
"""

import numpy as np
from scipy import sparse

from pipeline.numerics.vectors import (
    CHUNK_ROWS,
    Rows,
    cluster_sums,
    paired_dots,
    reduce_rows,
    scale_rows,
    squared_lengths,
)

UNPLACED = -1
MIN_GAIN = 1e-5  # Above float32 rounding, so that ties do not move back and forth.
MOST_GROWTH = 0.25  # Of a cluster's size, from one batch.
SETTLED_SHARE = 0.001  # A pass that moves at most this share of the rows is the last.
MIN_TERM_SHARE = 0.05  # A sparse term nominates only the clusters that hold this share of its squared weight.


def refine(rows: Rows, assignment: np.ndarray, members: np.ndarray, passes: int) -> None:
    """Improves `assignment` in place, visiting `members`, which are non-zero rows in random order.

    Members that are UNPLACED join a cluster in the first pass. No cluster is ever emptied.
    """
    cluster_count = int(assignment.max()) + 1
    placed = members[assignment[members] != UNPLACED]
    sums = cluster_sums(rows[placed], assignment[placed], cluster_count)
    sizes = np.bincount(assignment[placed], minlength=cluster_count)
    batches = [np.sort(batch) for batch in np.array_split(members, _batch_count(rows, len(members)))]
    for _ in range(passes):
        moved = 0
        for batch in batches:
            block, current = rows[batch], assignment[batch]
            movers, targets = _best_moves(block, current, sums, sizes)
            change = _transfers(current[movers], targets, movers, (cluster_count, len(batch)))
            sums = sums + change @ block
            sizes += change.sum(axis=1).astype(int)
            assignment[batch[movers]] = targets
            moved += len(movers)
        if moved <= SETTLED_SHARE * len(members):
            return


def _batch_count(rows: Rows, member_count: int) -> int:
    """Rows of one batch move unaware of each other, so more batches are better; but sparse sums are slow to update."""
    if isinstance(rows, np.ndarray):
        return max(min(member_count, 16), member_count // 2048)
    return min(member_count, 4)


def _best_moves(block: Rows, current: np.ndarray, sums: Rows, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions in `block` of the rows that should move, and the cluster that each should join."""
    lengths = np.sqrt(squared_lengths(sums))
    if isinstance(block, np.ndarray):
        rivals = _dense_rivals(block, current, sums, lengths)
    else:
        sums = sparse.csc_array(sums)
        rivals = _sparse_rivals(block, current, sums.T, lengths)
    moving = current == UNPLACED
    placed = np.flatnonzero(~moving & (rivals != current))
    block, sources, targets = block[placed], current[placed], rivals[placed]
    gain = _growth(lengths[targets], paired_dots(block, sums, targets))
    loss = -_growth(lengths[sources], -paired_dots(block, sums, sources))
    leavers = placed[(gain > loss + MIN_GAIN) & ~_crowded_out(targets, gain - loss, sizes)]
    moving[leavers] = True
    # Where every member of a cluster wants to leave, the first one stays.
    clusters, first, leaver_counts = np.unique(current[leavers], return_index=True, return_counts=True)
    moving[leavers[first[leaver_counts == sizes[clusters]]]] = False
    return np.flatnonzero(moving), rivals[moving]


def _crowded_out(targets: np.ndarray, profits: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """All but each cluster's best applicants. Unrelated rows would otherwise flock to the smallest, and lower I2."""
    order = np.lexsort((-profits, targets))
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - np.searchsorted(targets[order], targets[order])
    return places >= np.ceil(MOST_GROWTH * sizes[targets])


def _growth(lengths: np.ndarray, dots: np.ndarray) -> np.ndarray:
    """|D + x| - |D| for a unit row x, from |D| and x . D, in a form that does not cancel when D is long."""
    rise = 2 * dots + 1
    return rise / (np.sqrt(np.maximum(lengths**2 + rise, 0)) + lengths)


def _growth_slopes(lengths: np.ndarray) -> np.ndarray:
    """Growth is (x . D + 1/2) / (|D| + growth / 2). A typical growth on the right makes it linear in x."""
    return 1 / (lengths + 0.35)


def _dense_rivals(block: np.ndarray, current: np.ndarray, sums: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """For each row, the other cluster that it would add most to."""
    slopes = _growth_slopes(lengths)
    scores = block @ scale_rows(sums, slopes).T
    scores += slopes / 2
    placed = np.flatnonzero(current != UNPLACED)
    scores[placed, current[placed]] = -np.inf
    return scores.argmax(axis=1).astype(np.int32)


def _sparse_rivals(
    block: sparse.csr_array, current: np.ndarray, sums_by_term: sparse.csr_array, lengths: np.ndarray
) -> np.ndarray:
    """As for dense rows, but among the few clusters that the row's terms nominate."""
    slopes = _growth_slopes(lengths)
    nominations = _nominations(sums_by_term, slopes)
    # Rows that share no term with any cluster are dealt out evenly.
    rivals = np.arange(len(current), dtype=np.int32) % len(lengths)
    for start in range(0, len(current), CHUNK_ROWS):
        scores = block[start : start + CHUNK_ROWS] @ nominations
        row_of_entry = np.repeat(np.arange(scores.shape[0], dtype=np.int32), np.diff(scores.indptr))
        values = scores.data + (slopes / 2)[scores.indices]
        values[scores.indices == current[start:][row_of_entry]] = -np.inf
        best = np.flatnonzero(values == reduce_rows(np.maximum, values, scores.indptr)[row_of_entry])
        rivals[start + row_of_entry[best]] = scores.indices[best]
    return rivals


def _nominations(sums_by_term: sparse.csr_array, slopes: np.ndarray) -> sparse.csr_array:
    """(terms, clusters). Without the pruning, every row with a common word would be scored against every cluster."""
    weights = sums_by_term.copy()
    weights.data *= slopes[weights.indices]
    floors = np.repeat(MIN_TERM_SHARE * squared_lengths(weights), np.diff(weights.indptr))
    weights.data *= np.square(weights.data) >= floors
    weights.eliminate_zeros()
    return weights


def _transfers(sources: np.ndarray, targets: np.ndarray, movers: np.ndarray, shape: tuple[int, int]) -> Rows:
    """(clusters, batch): 1 where a row joins a cluster, -1 where it leaves one."""
    placed = sources != UNPLACED
    signs = np.repeat(np.array([1, -1], dtype=np.float32), [len(movers), placed.sum()])
    places = (np.concatenate([targets, sources[placed]]), np.concatenate([movers, movers[placed]], dtype=np.int32))
    return sparse.csr_array((signs, places), shape=shape)
