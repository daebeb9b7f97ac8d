"""Picking prototypes. A cluster's prototype is the member nearest, by cosine, to the cluster's mean."""

import numpy as np

from pipeline.labelling.candidates import Candidates
from pipeline.numerics.bisecting import bisecting_kmeans
from pipeline.numerics.vectors import centrality

REFINE_PASSES = 10
MOST_COVERING_CLUSTERS = 2000
WORTH_AGAINST_CENTRALITY = 0.1  # a power, small so that the pick stays typical of its cluster


def pick_prototypes(
    candidates: Candidates, count: int, worth: np.ndarray | None = None, clusters_per_label: float = 1
) -> np.ndarray:
    """The centres of the largest clusters that no label covers yet, as in TypiClust (Hacohen et al., 2022).

    With each row's `worth`, a cluster's size is the sum of that.
    """
    extra = int(clusters_per_label * (count + candidates.is_covered.sum())) - count
    every = np.arange(len(candidates.is_open))
    return prototypes_among(candidates, every, count + min(extra, MOST_COVERING_CLUSTERS), count, worth)


def prototypes_among(
    candidates: Candidates, among: np.ndarray, clusters: int, count: int, worth: np.ndarray | None = None
) -> np.ndarray:
    """Clusters the rows `among`, and gives each cluster's most central open row, the least covered cluster first.

    Where there are too few clusters, their next most central rows follow.
    """
    if not count or not len(among):
        return np.empty(0, int)
    rows, weights = candidates.rows[among], np.ones(len(among)) if worth is None else worth[among]
    assignment = bisecting_kmeans(rows, clusters, candidates.seed, REFINE_PASSES).assignment
    members = np.flatnonzero(candidates.is_open[among])
    members = members[
        np.lexsort((-(centrality(rows, assignment) * weights**WORTH_AGAINST_CENTRALITY)[members], assignment[members]))
    ]
    cluster_of = assignment[members]
    earlier = np.arange(len(members)) - np.searchsorted(cluster_of, cluster_of)
    labels = earlier + np.bincount(assignment, candidates.is_covered[among])[cluster_of]
    return among[members[np.lexsort((-np.bincount(assignment, weights)[cluster_of], labels))[:count]]]
