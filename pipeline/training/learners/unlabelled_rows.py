"""Which pool queries the transductive SVM of each category sees, and how many."""

from dataclasses import dataclass

import numpy as np

from pipeline.data.settings import UnlabelledAmount, UnlabelledChoice
from pipeline.features.views import Views
from pipeline.numerics.bisecting import bisecting_kmeans
from pipeline.numerics.vectors import cluster_sums
from pipeline.training.problem import Problem

MOST_CANDIDATES = 10_000
MOST_ROWS = 300  # for one category
MOST_PRODUCTS = 10_000_000  # of unlabelled with labelled rows, over all categories: the work of one solver step
CLUSTER_SIZE = 40
CLUSTER_SHARE = 0.5


@dataclass(frozen=True)
class Unlabelled:
    choice: UnlabelledChoice
    amount: UnlabelledAmount
    factor: float


def candidates_of(problem: Problem) -> Views:
    """A random part of the pool that holds no labelled query."""
    labelled = () if problem.labelled_in_pool is None else problem.labelled_in_pool
    return problem.pool.take(np.setdiff1d(np.arange(len(problem.pool)), labelled)[:MOST_CANDIDATES])


def row_counts(problem: Problem, candidates: int, plan: Unlabelled) -> np.ndarray:
    """(categories,). A category's name counts as one positive, so that one without examples gets rows too."""
    positives = problem.indicators.sum(axis=0) + 1
    wanted = positives if plan.amount == "positives" else candidates * positives / len(problem.signs)
    most = min(candidates, MOST_ROWS, MOST_PRODUCTS // problem.signs.size)
    return np.minimum(np.round(plan.factor * wanted), most).astype(int)


def first_rows(candidates: Views, margins: np.ndarray, choice: UnlabelledChoice, count: int) -> np.ndarray:
    """(count, categories): each category's rows, most wanted first. `margins` are the plain SVM's on `candidates`."""
    if choice == "random" or not count:
        return np.tile(np.arange(count)[:, None], margins.shape[1])  # the candidates are in random order
    appeal = margins if choice == "likely-positives" else _cluster_appeal(candidates, margins)
    best = np.argpartition(-appeal, count - 1, axis=0)[:count]
    return np.take_along_axis(best, np.argsort(-np.take_along_axis(appeal, best, axis=0), axis=0), axis=0)


def _cluster_appeal(candidates: Views, margins: np.ndarray) -> np.ndarray:
    """For a random share of each cluster's members, the cluster's mean margin. The other members come last."""
    clustering = bisecting_kmeans(candidates.geometry, max(len(candidates) // CLUSTER_SIZE, 1), refine_passes=0)
    clusters = clustering.assignment
    means = cluster_sums(margins, clusters, clustering.cluster_count) / np.bincount(clusters)[:, None]
    left_out = np.arange(len(clusters)) >= CLUSTER_SHARE * len(clusters)
    return means[clusters] - (np.ptp(means) + 1) * left_out[:, None]
