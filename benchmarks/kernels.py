"""The tf-idf, clustering and SVM kernels, each timed beside its usual tool in the same run.

Every function returns seconds on the wall clock. `i2` is I2/n, the mean cosine of a row to its own centroid.
"""

import sys
from collections.abc import Callable, Sequence

import faiss
import numpy as np
from scipy import sparse
from sklearn.cluster import BisectingKMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

from benchmarks.measure import timed
from pipeline.numerics.bisecting import bisecting_kmeans
from pipeline.numerics.linear import Features
from pipeline.numerics.svm import solve
from pipeline.numerics.terms import count_words
from pipeline.numerics.tfidf import tfidf
from pipeline.numerics.vectors import Rows, centrality, unit_rows


def time_tfidf(texts: Sequence[str]) -> dict[str, float]:
    """Word 1-2-gram tf-idf against TfidfVectorizer. Both sides get a list of lower-case texts."""
    seconds, _ = timed(lambda: tfidf(count_words(texts)))
    peer_seconds, _ = timed(lambda: TfidfVectorizer(ngram_range=(1, 2), lowercase=False).fit_transform(texts))
    return {"seconds": seconds, "peer_seconds": peer_seconds}


def time_sparse_bisecting(texts: Sequence[str], cluster_count: int = 1000) -> dict[str, float]:
    """Against scikit-learn's BisectingKMeans, on the same word tf-idf matrix."""
    return _compare(tfidf(count_words(texts)), cluster_count, _scikit_learn_bisecting)


def time_dense_bisecting(vectors: np.ndarray, cluster_count: int = 1000) -> dict[str, float]:
    """With refinement, against faiss's spherical k-means at its default settings."""
    return _compare(unit_rows(vectors), cluster_count, _faiss_spherical)


def time_svms(vectors: np.ndarray, classes: np.ndarray, labels: int) -> dict[str, float]:
    """Against OneVsRestClassifier(LinearSVC()), at the same cost. The rows after the first `labels` are the test."""
    features = Features(vectors, sparse.csr_array((len(vectors), 0), dtype=np.float32))
    training, test = features.take(slice(labels)), features.take(slice(labels, None))
    signs = np.where(classes[:labels, None] == np.arange(classes.max() + 1), np.float32(1), np.float32(-1))
    seconds, solution = timed(lambda: solve(training.kernel(), signs, np.ones_like(signs), -np.ones_like(signs)))
    peer_seconds, peer = timed(lambda: OneVsRestClassifier(LinearSVC()).fit(training.dense, classes[:labels]))
    given = training.combination(solution.coefficients).margins(test).argmax(axis=1)
    return {
        "seconds": seconds,
        "peer_seconds": peer_seconds,
        "accuracy": float((given == classes[labels:]).mean()),
        "peer_accuracy": peer.score(test.dense, classes[labels:]),
    }


def _compare(rows: Rows, cluster_count: int, peer: Callable[[Rows, int], np.ndarray]) -> dict[str, float]:
    seconds, assignment = timed(lambda: bisecting_kmeans(rows, cluster_count).assignment)
    peer_seconds, peer_assignment = timed(lambda: peer(rows, cluster_count))
    return {
        "seconds": seconds,
        "peer_seconds": peer_seconds,
        "i2": float(centrality(rows, assignment).mean()),
        "peer_i2": float(centrality(rows, peer_assignment).mean()),
    }


def _scikit_learn_bisecting(rows: Rows, cluster_count: int) -> np.ndarray:
    # It walks its tree by recursion, and on sparse text the tree is about as deep as it has leaves.
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + 2 * cluster_count)
    try:
        return BisectingKMeans(cluster_count, random_state=0).fit(rows).labels_
    finally:
        sys.setrecursionlimit(limit)


def _faiss_spherical(rows: Rows, cluster_count: int) -> np.ndarray:
    kmeans = faiss.Kmeans(rows.shape[1], cluster_count, spherical=True, seed=0)
    kmeans.train(rows)
    return kmeans.assign(rows)[1]
