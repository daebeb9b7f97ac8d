"""The cluster stage. It clusters the encoded sample, and places the rest of the pool by its words."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from pipeline.clusters.quality import cluster_quality
from pipeline.clusters.terms import UNREADABLE, ClusterTerms, tree_terms
from pipeline.clusters.tree import ClusterTree
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.features.sample import EncodedSample, load_sample
from pipeline.features.term_counts import pool_words, words_of
from pipeline.numerics.arrow_arrays import take, to_mask
from pipeline.numerics.bisecting import Clustering, bisecting_kmeans, tree_over
from pipeline.numerics.refinement import UNPLACED
from pipeline.numerics.terms import TermCounts
from pipeline.numerics.tfidf import Tfidf
from pipeline.numerics.vectors import Rows, centrality, cluster_sums, reduce_rows, unit_rows
from stores.records import Solution

REFINE_PASSES = 10
QUERIES_PER_SAMPLED = 10  # a larger pool gets no more clusters: each would rest on too few sampled queries
SCORES_AT_ONCE = 2_000_000
SAMPLE_FIRST = 3  # more than any two cosines differ by


@dataclass(frozen=True)
class Placement:
    """By query id, and filled in place."""

    assignment: np.ndarray
    nearness: np.ndarray


def load_tree(workspace: Workspace, snapshot: Snapshot) -> ClusterTree:
    """Clusters first if the stored tree is stale."""
    return workspace.stages.result(
        "cluster", snapshot.stamps["cluster"], ClusterTree, lambda: _build(workspace, snapshot)
    )


def cluster_count(snapshot: Snapshot) -> int:
    size = min(len(snapshot.pool.queries), QUERIES_PER_SAMPLED * snapshot.settings.sample_size)
    return snapshot.settings.clusters or max(round(size**0.5), 1)


def spread_solution(snapshot: Snapshot, solution: Solution, sample: EncodedSample) -> np.ndarray:
    """The solution's clusters by query id."""
    assignment = np.full(len(snapshot.pool.counts), UNPLACED, np.int32)
    assignment[snapshot.pool.queries] = solution.clusters
    if (assignment[sample.queries] == UNPLACED).all():
        raise UserError("The solution puts no query of the encoded sample in a cluster. Cluster more of the rows.")
    return assignment


def judged_rows(sample: EncodedSample, rows: np.ndarray) -> Rows:
    """What quality is measured on. The clustered rows are averaged with their neighbours, so all would look tight."""
    views = sample.views
    return unit_rows(views.embedding[rows]) if views.embedding.shape[1] else views.lexical[rows]


def _build(workspace: Workspace, snapshot: Snapshot) -> ClusterTree:
    sample, size = load_sample(workspace, snapshot), len(snapshot.pool.counts)
    with workspace.work.read() as work:
        solution = work.solution()
    if solution and solution.membership != snapshot.pool.membership:
        solution = None
    workspace.progress("Clustering", 0, 2)
    placement = Placement(np.full(size, UNPLACED, np.int32), np.zeros(size, np.float32))
    queries, rows, placed = sample.queries, sample.views.geometry, np.arange(len(sample.queries))
    if solution:
        placement.assignment[:] = spread_solution(snapshot, solution, sample)
        placed = np.flatnonzero(placement.assignment[queries] != UNPLACED)
        queries, rows = queries[placed], rows[placed]
        assignment = placement.assignment[queries]
        found = Clustering(assignment, tree_over(cluster_sums(rows, assignment, int(solution.clusters.max()) + 1)))
    else:
        found = bisecting_kmeans(rows, cluster_count(snapshot), snapshot.settings.seed, REFINE_PASSES)
        placement.assignment[queries] = found.assignment
    placement.nearness[queries] = SAMPLE_FIRST + centrality(rows, found.assignment)
    workspace.progress("Clustering", 1, 2)
    words = words_of(workspace.queries().keys(queries), snapshot.settings)
    if not solution and len(queries) < len(snapshot.pool.queries):
        weights = _without_stop_words(Tfidf.fit(words))
        sums = cluster_sums(weights.transform(words), found.assignment, found.cluster_count)
        _place_by_words(workspace, snapshot, weights, unit_rows(sums), placement)
    ranked = _ranked(placement)
    tree = ClusterTree(
        placement.assignment,
        ranked,
        found.merges,
        _terms(words, found),
        cluster_quality(judged_rows(sample, placed), found.assignment, found.cluster_count),
        unplaced=len(snapshot.pool.queries) - len(ranked),
        is_imported=solution is not None,
    )
    workspace.progress("Clustering", 2, 2)
    return tree


def _without_stop_words(weights: Tfidf) -> Tfidf:
    """Sharing "of" with a cluster is no reason to join it."""
    kept = np.flatnonzero(~to_mask(pc.match_substring_regex(weights.terms, UNREADABLE)))
    return Tfidf(take(weights.terms, kept), weights.idf[kept])


def _place_by_words(
    workspace: Workspace, snapshot: Snapshot, weights: Tfidf, centroids: Rows, placement: Placement
) -> None:
    """Each query outside the sample joins the nearest tf-idf centroid, unless it shares a word with none."""
    by_term, step = centroids.T.tocsr(), max(SCORES_AT_ONCE // centroids.shape[0], 1)  # type: ignore[union-attr]
    for queries, words in pool_words(workspace, snapshot):
        outside = np.flatnonzero(placement.assignment[queries] == UNPLACED)
        queries, rows = queries[outside], weights.transform(words)[outside]
        for start in range(0, len(queries), step):
            chunk, cosines = queries[start : start + step], rows[start : start + step] @ by_term
            placement.nearness[chunk] = reduce_rows(np.maximum, cosines.data, cosines.indptr)
            owners = np.repeat(chunk, np.diff(cosines.indptr))
            is_best = cosines.data == placement.nearness[owners]
            placement.assignment[owners[is_best]] = cosines.indices[is_best]


def _terms(words: TermCounts, found: Clustering) -> list[ClusterTerms]:
    """A term of a single query says nothing of its cluster, yet tf-idf weighs it most. So it is a last resort."""
    matrix = words.matrix.copy()
    matrix.data *= np.bincount(matrix.indices)[matrix.indices] > 1
    matrix.eliminate_zeros()
    shared = tree_terms(TermCounts(words.terms, matrix), found.assignment, found.merges)
    if all(each.name for each in shared):
        return shared
    every = tree_terms(words, found.assignment, found.merges)
    return [first if first.name else other for first, other in zip(shared, every, strict=True)]


def _ranked(placement: Placement) -> np.ndarray:
    """Clusters take turns, so that the first members of a group of clusters show all of it."""
    placed = np.flatnonzero(placement.assignment != UNPLACED).astype(np.int32)
    placed = placed[np.lexsort((-placement.nearness[placed], placement.assignment[placed]))]
    sizes = np.bincount(placement.assignment[placed])
    places = np.arange(len(placed)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return placed[np.argsort(places, kind="stable")]
