"""Picking prototypes. A cluster's prototype is the member nearest, by cosine, to the cluster's mean."""

import numpy as np

from pipeline.labelling.candidates import Candidates
from pipeline.numerics.bisecting import bisecting_kmeans
from pipeline.numerics.vectors import centrality

REFINE_PASSES = 10
MOST_COVERING_CLUSTERS = 2000


def pick_prototypes(candidates: Candidates, count: int) -> np.ndarray:
    """The centres of the largest clusters that no label covers yet, as in TypiClust (Hacohen et al., 2022)."""
    covered = min(int(candidates.is_covered.sum()), MOST_COVERING_CLUSTERS)
    return prototypes_among(candidates, np.arange(len(candidates.is_open)), count + covered, count)


def prototypes_among(candidates: Candidates, among: np.ndarray, clusters: int, count: int) -> np.ndarray:
    """Clusters the rows `among`, and gives each cluster's most central open row, the least covered cluster first.

    Where there are too few clusters, their next most central rows follow.
    """
    if not count or not len(among):
        return np.empty(0, int)
    rows, weights = candidates.rows[among], candidates.weights[among]
    assignment = bisecting_kmeans(rows, clusters, candidates.seed, REFINE_PASSES).assignment
    members = np.flatnonzero(candidates.is_open[among])
    members = members[np.lexsort((-(centrality(rows, assignment) * weights**0.1)[members], assignment[members]))]
    cluster_of = assignment[members]
    earlier = np.arange(len(members)) - np.searchsorted(cluster_of, cluster_of)
    labels = earlier + np.bincount(assignment, candidates.is_covered[among])[cluster_of]
    return among[members[np.lexsort((-np.bincount(assignment, weights)[cluster_of], labels))[:count]]]
