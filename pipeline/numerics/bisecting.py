"""Bisecting k-means under cosine, then refinement over all clusters: CLUTO's `rbr` (Zhao and Karypis)."""

import heapq
from dataclasses import dataclass

import numpy as np

from pipeline.numerics.refinement import UNPLACED, refine
from pipeline.numerics.vectors import Rows, as_rows, drop_unused_columns, squared_lengths, unit_rows

# A large input is bisected and first refined on a sample; the other rows join during the first full pass.
MIN_SAMPLE = 40_000
SAMPLE_PER_CLUSTER = 64
SAMPLE_PASSES = 4

DENSE_ROWS_PER_SPLIT = 1000
POWER_STEPS = 4
TWO_MEANS_STEPS = 4
SAME_DIRECTION = 1 - 1e-5


@dataclass(frozen=True)
class Clustering:
    """Each row's cluster, and a binary tree over the k clusters.

    Leaves are nodes 0..k-1, and merges[i] holds the two children of node k+i. The root is last.
    """

    assignment: np.ndarray  # (n,) int32
    merges: np.ndarray  # (k - 1, 2) int32

    @property
    def cluster_count(self) -> int:
        return len(self.merges) + 1 if len(self.assignment) else 0


def bisecting_kmeans(rows: Rows, cluster_count: int, seed: int = 0, refine_passes: int = 2) -> Clustering:
    """Clusters unit-length rows. No cluster is empty, so fewer come back when there are too few distinct rows.

    Refinement stops early once the clusters have settled. Zero rows have no say, and join the largest cluster.
    """
    if cluster_count < 1:
        raise ValueError(f"cluster_count must be at least 1, not {cluster_count}")
    rows, rng = as_rows(rows), np.random.default_rng(seed)
    members = rng.permutation(np.flatnonzero(squared_lengths(rows)))
    if len(members) == 0 or cluster_count == 1:
        return Clustering(np.zeros(rows.shape[0], dtype=np.int32), np.empty((0, 2), dtype=np.int32))
    sample = members[: max(MIN_SAMPLE, SAMPLE_PER_CLUSTER * cluster_count)]
    start = _bisect(rows[sample], cluster_count, rng)
    if start.cluster_count < cluster_count and len(sample) < len(members):  # Duplicates crowded the sample.
        sample = members
        start = _bisect(rows[sample], cluster_count, rng)
    assignment = np.full(rows.shape[0], UNPLACED, dtype=np.int32)
    assignment[sample] = start.assignment
    if len(sample) < len(members):
        refine(rows, assignment, sample, SAMPLE_PASSES if refine_passes else 0)
        refine_passes = max(refine_passes, 1)
    refine(rows, assignment, members, refine_passes)
    assignment[assignment == UNPLACED] = np.bincount(assignment[members]).argmax()
    return Clustering(assignment, start.merges)


def tree_over(centroids: Rows) -> np.ndarray:
    """Merges whose leaves are the rows of `centroids`, for a flat clustering that came from elsewhere."""
    count = centroids.shape[0]
    if count < 2:
        return np.empty((0, 2), dtype=np.int32)
    tree = _bisect(unit_rows(centroids), count, np.random.default_rng(0), split_duplicates=True)
    centroid_of_leaf = np.argsort(tree.assignment)
    return np.concatenate([centroid_of_leaf, np.arange(count, 2 * count - 1)], dtype=np.int32)[tree.merges]


def _bisect(rows: Rows, cluster_count: int, rng: np.random.Generator, split_duplicates: bool = False) -> Clustering:
    """Splits the most scattered cluster until there are enough. Nodes are numbered as they appear, the root 0."""
    leaves = {0: np.arange(rows.shape[0])}
    waiting = [(0.0, 0, rows)]
    parents: list[int] = []  # The children of parents[i] are 2i + 1 and 2i + 2.
    while waiting and len(leaves) < cluster_count:
        _, node, block = heapq.heappop(waiting)
        # Each split then costs what its own rows hold, not what the whole vocabulary does.
        block = block if isinstance(block, np.ndarray) else drop_unused_columns(block)[0]
        side = _split(block, rng)
        if side is None and split_duplicates and block.shape[0] > 1:
            side = np.arange(block.shape[0]) % 2 == 0
        if side is None:
            continue
        members = leaves.pop(node)
        for child, chosen in enumerate([side, ~side], start=2 * len(parents) + 1):
            leaves[child], half = members[chosen], block[np.flatnonzero(chosen)]
            heapq.heappush(waiting, (-_scatter(half), child, half))
        parents.append(node)
    return _number_nodes(leaves, parents, rows.shape[0])


def _number_nodes(leaves: dict[int, np.ndarray], parents: list[int], row_count: int) -> Clustering:
    """Leaves come first, then the splits from last to first, so that children precede their parent."""
    assignment = np.empty(row_count, dtype=np.int32)
    for cluster, members in enumerate(leaves.values()):
        assignment[members] = cluster
    number_of_node = np.argsort([*leaves, *reversed(parents)]).astype(np.int32)
    return Clustering(assignment, number_of_node[1:].reshape(-1, 2)[::-1].copy())


def _scatter(block: Rows) -> float:
    """The most that splitting could add to I2: the sum of the rows' cosine distances to their centroid."""
    total = block.sum(axis=0) if isinstance(block, np.ndarray) else np.bincount(block.indices, block.data)
    return block.shape[0] - float(np.linalg.norm(total))


def _split(block: Rows, rng: np.random.Generator) -> np.ndarray | None:
    """Which rows go to one half, or None if all of them point the same way."""
    # Sparse rows share too few terms for a sample to speak for the rest.
    fitted = block[:DENSE_ROWS_PER_SPLIT] if isinstance(block, np.ndarray) else block
    transposed = fitted.T
    side = block @ _two_means(fitted, transposed, _principal_halves(fitted, transposed, rng)) > 0
    first_row = np.zeros(fitted.shape[0], dtype=np.float32)
    first_row[0] = 1
    like_first = block @ (transposed @ first_row) > SAME_DIRECTION
    # Rounding alone can part equal rows, so a split counts only if it keeps the first row's copies together.
    if side.any() and not side.all() and np.all(side[like_first] == side[0]):
        return side
    return like_first if like_first.any() and not like_first.all() else None


def _principal_halves(block: Rows, transposed: Rows, rng: np.random.Generator) -> np.ndarray:
    """Equal halves along the leading principal direction. Random starts peel tiny clusters off sparse text."""
    scores = np.asarray(rng.standard_normal(block.shape[0], dtype=np.float32))
    for _ in range(POWER_STEPS):
        scores = block @ _unit(transposed @ (scores - scores.sum() / len(scores)))
    side = np.zeros(len(scores), dtype=bool)
    side[np.argsort(scores)[len(scores) // 2 :]] = True
    return side


def _two_means(block: Rows, transposed: Rows, side: np.ndarray) -> np.ndarray:
    """The normal of the plane between the two centroids, after a few steps of spherical 2-means."""
    total = transposed @ np.ones(len(side), dtype=np.float32)
    for _ in range(TWO_MEANS_STEPS):
        half = transposed @ side.astype(np.float32)
        normal = _unit(half) - _unit(total - half)
        previous, side = side, block @ normal > 0
        if np.array_equal(side, previous):
            break
    return normal


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.sqrt(vector @ vector) or 1)
