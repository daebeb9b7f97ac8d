"""A cluster's prototype is the member nearest, by cosine, to the cluster's mean."""

import numpy as np
from scipy import sparse

from pipeline.algorithms.vectors import Rows, paired_dots, unit_rows


def cluster_sums(rows: Rows, assignment: np.ndarray, cluster_count: int) -> Rows:
    """(cluster_count, columns): the sum of each cluster's rows, sparse if the rows are."""
    count = len(assignment)
    parts = (np.ones(count, dtype=np.float32), assignment.astype(np.int32), np.arange(count + 1, dtype=np.int32))
    membership = sparse.csc_array(parts, shape=(cluster_count, count))
    return membership @ rows if isinstance(rows, np.ndarray) else membership.tocsr() @ rows


def centrality(rows: Rows, assignment: np.ndarray) -> np.ndarray:
    """(n,): the cosine of each unit-length row to its cluster's mean. Zero rows score zero."""
    centroids = unit_rows(cluster_sums(rows, assignment, int(assignment.max(initial=-1)) + 1))
    return paired_dots(rows, centroids, assignment)


def prototypes(rows: Rows, assignment: np.ndarray, eligible: np.ndarray) -> np.ndarray:
    """Row indices: the most central eligible member of each cluster that has one, largest cluster first.

    Ineligible members still count towards their cluster's mean and size. Ties go to the earlier row and cluster.
    """
    candidates = np.flatnonzero(eligible)
    ranked = candidates[np.argsort(-centrality(rows, assignment)[candidates], kind="stable")]
    clusters, first_places = np.unique(assignment[ranked], return_index=True)
    return ranked[first_places][np.argsort(-np.bincount(assignment)[clusters], kind="stable")]
