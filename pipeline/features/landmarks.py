"""Sums up the pool's neighbourhoods as small groups of queries.

Averaging a query with its neighbours is the offline stand-in for enriching it with search results. Groups do that
as well as the queries themselves, and a model that holds only groups gives no query away.
"""

import numpy as np

from pipeline.model.space import Landmarks
from pipeline.numerics.neighbours import nearest, step_weights
from pipeline.numerics.vectors import cluster_sums, unit_rows

GROUP_SIZE = 4  # at least
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 4, 20
STEPS = 2  # from neighbour to neighbour, after the one from a text to its groups
SEARCHED_WIDTH = 144  # neighbours found in this many principal directions classify as well, and are found far sooner


def fit_landmarks(embeddings: np.ndarray) -> Landmarks | None:
    """None where there are too few queries for any to be near another. Small pools use fewer neighbours."""
    neighbours = min(MOST_NEIGHBOURS, int(np.sqrt(len(embeddings)) / 3))
    if neighbours < FEWEST_NEIGHBOURS:
        return None
    projection = np.ascontiguousarray(np.linalg.eigh(embeddings.T @ embeddings)[1][:, -SEARCHED_WIDTH:])
    projected = unit_rows(embeddings @ projection)
    rows, cosines = nearest(projected, projected, neighbours + 1)
    steps, surroundings = step_weights(rows, cosines), embeddings
    for _ in range(STEPS):
        surroundings = steps @ surroundings
    group_of = _groups(projected, rows, cosines)
    sizes = np.bincount(group_of)
    count = int(np.clip(round(np.sqrt(len(embeddings)) / 10), 2, MOST_NEIGHBOURS))
    if len(sizes) <= count:  # nearly all the queries are alike
        return None
    positions = unit_rows(cluster_sums(projected, group_of, len(sizes)))
    means = cluster_sums(surroundings, group_of, len(sizes)) / sizes[:, None]
    return Landmarks(projection.astype(np.float16), positions.astype(np.float16), means.astype(np.float16), count)


def _groups(projected: np.ndarray, neighbours: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """Each query's group. The tightest groups form first, and the queries left over join the nearest."""
    taken, groups, candidates = set[int](), [], neighbours.tolist()
    for query in np.argsort(-cosines[:, GROUP_SIZE - 1], kind="stable").tolist():
        if query not in taken:
            free = [each for each in candidates[query] if each not in taken][:GROUP_SIZE]
            if len(free) == GROUP_SIZE:
                taken.update(free)
                groups.append(free)
    group_of, members = np.full(len(projected), -1), np.array(groups)
    group_of[members] = np.arange(len(groups))[:, None]
    centres = unit_rows(projected[members].sum(axis=1))
    group_of[group_of < 0] = nearest(projected[group_of < 0], centres, 1)[0][:, 0]
    return group_of
