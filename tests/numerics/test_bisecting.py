import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from pipeline.clusters.terms import leaves_under
from pipeline.numerics import bisecting
from pipeline.numerics.bisecting import bisecting_kmeans, tree_over
from pipeline.numerics.vectors import centrality, unit_rows

both_forms = pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])


def topics(count, size, noise=0.05):
    truth = np.repeat(np.arange(count), size)
    return unit_rows(np.eye(count, 40)[truth] + noise * np.random.default_rng(0).normal(size=(len(truth), 40))), truth


def assert_tree(merges, leaf_count):
    assert merges.dtype == np.int32 and merges.shape == (leaf_count - 1, 2)
    assert sorted(merges.ravel()) == list(range(2 * leaf_count - 2))
    assert all(max(children) < node for node, children in enumerate(merges, start=leaf_count))


def i2(rows, assignment):
    return sum(np.linalg.norm(rows[assignment == cluster].sum(axis=0)) for cluster in set(assignment))


@both_forms
@pytest.mark.parametrize("sampled", [False, True])
def test_finds_separate_topics(form, sampled, monkeypatch):
    if sampled:
        monkeypatch.setattr(bisecting, "MIN_SAMPLE", 0)
    rows, truth = topics(8, 150)
    found = bisecting_kmeans(form(rows), 8)
    assert len(set(zip(truth, found.assignment, strict=True))) == len(set(found.assignment)) == 8


@both_forms
@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.integers(-1, 1)] * 3), min_size=1, max_size=40), st.integers(1, 30))
def test_duplicates_and_zero_rows_never_make_empty_clusters(form, points, wanted):
    found = bisecting_kmeans(form(unit_rows(np.array(points))), wanted)
    expected = max(1, min(wanted, len(set(points) - {(0, 0, 0)})))
    assert found.assignment.dtype == np.int32
    assert set(found.assignment) == set(range(expected)) and found.cluster_count == expected
    assert_tree(found.merges, expected)


@both_forms
def test_rare_rows_outside_the_sample_get_their_own_clusters(form, monkeypatch):
    monkeypatch.setattr(bisecting, "MIN_SAMPLE", 0)
    rows = np.eye(3, dtype=np.float32)[[0] * 5000 + [1, 2]]
    assert sorted(np.bincount(bisecting_kmeans(form(rows), 3).assignment)) == [1, 1, 5000]


def test_no_rows_give_no_clusters():
    assert bisecting_kmeans(np.empty((0, 4)), 3).cluster_count == 0


@both_forms
def test_the_seed_decides_the_result(form):
    rows = form(topics(5, 60, noise=0.5)[0])
    first, again, other = (bisecting_kmeans(rows, 20, seed).assignment for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@both_forms
def test_refinement_leaves_no_single_move_worth_making(form):
    rows = topics(4, 20, noise=0.3)[0]
    rough, refined = (bisecting_kmeans(form(rows), 8, refine_passes=passes).assignment for passes in (0, 50))

    def best_gain(assignment):
        moves = (np.where(np.arange(80) == row, cluster, assignment) for row in range(80) for cluster in range(8))
        return max(i2(rows, moved) for moved in moves) - i2(rows, assignment)

    assert i2(rows, refined) > i2(rows, rough)
    assert best_gain(refined) < 0.01 < best_gain(rough)


@both_forms
def test_tree_over_groups_similar_centroids_and_copes_with_equal_ones(form):
    centroids = np.array([[1, 0.1, 0], [0, 0, 2], [1, 0, 0], [0, 0, 2], [0, 0.1, 1]])
    merges = tree_over(form(centroids))
    assert_tree(merges, 5)
    assert {tuple(np.flatnonzero(row)) for row in leaves_under(merges).toarray()[merges[-1]]} == {(0, 2), (1, 3, 4)}
    assert_tree(tree_over(form(np.zeros((3, 2)))), 3)
    assert_tree(tree_over(form(centroids[:1])), 1)


@both_forms
def test_centrality_is_the_cosine_to_the_mean_of_the_cluster(form):
    rows = topics(3, 20, noise=0.3)[0]
    assignment = np.repeat([0, 2, 3], [10, 30, 20])
    means = np.array([rows[assignment == cluster].mean(axis=0) for cluster in assignment])
    cosines = (rows * means).sum(axis=1) / np.linalg.norm(means, axis=1)
    np.testing.assert_allclose(centrality(form(rows), assignment), cosines, atol=1e-5)
