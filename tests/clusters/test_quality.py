from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

from pipeline.clusters.quality import cluster_quality, label_mix
from pipeline.numerics.vectors import unit_rows


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_statistics_match_brute_force(form):
    rows = unit_rows(np.random.default_rng(0).normal(0.4, size=(12, 5)))
    rows[3] = 0
    assignment = np.array([0, 1, 0, 1, 2, 0, 1, 1, 0, 1, 1, 1])
    quality, cosines = cluster_quality(form(rows), assignment, 3), rows @ rows.T
    for cluster in range(3):
        inside = assignment == cluster
        internal, external = cosines[inside][:, inside].mean(axis=1), cosines[inside][:, ~inside].mean(axis=1)
        groups = combinations(range(12), inside.sum())
        expected = {
            "size": inside.sum(),
            "isim": internal.mean(),
            "isdev": internal.std(),
            "esim": external.mean(),
            "esdev": external.std(),
            "i2": np.linalg.norm(rows[inside].sum(axis=0)),
            "random_isim": np.mean([cosines[np.ix_(group, group)].mean() for group in groups]),
        }
        assert {name: getattr(quality, name)[cluster] for name in expected} == pytest.approx(expected, abs=1e-5)


def test_words_tell_tight_from_loose_from_random():
    assignment = np.repeat(np.arange(5), [30, 30, 30, 900, 1])
    strength = np.array([15, 5.7, 3.6, 0, 0])[assignment, None]
    rows = unit_rows(strength * np.eye(5, 100)[assignment] + np.random.default_rng(0).normal(size=(991, 100)))
    words = cluster_quality(rows, assignment, 5).tightness
    assert words == ["tight", "moderate", "loose", "close to random", "a single query"]


def test_one_cluster_of_equal_rows_has_finite_statistics():
    quality = cluster_quality(unit_rows(np.ones((4, 3))), np.zeros(4, dtype=int), 1)
    assert [quality.isim[0], quality.esim[0], quality.tightness_score[0]] == pytest.approx([1, 0, 0], abs=1e-5)


def test_single_labels_give_the_classic_purity_and_entropy():
    mix = label_mix(np.array([0, 0, 0, 0, 2, 2]), np.eye(3, dtype=bool)[[0, 0, 0, 1, 2, 2]], 3)
    entropy = -(0.75 * np.log(0.75) + 0.25 * np.log(0.25)) / np.log(3)
    assert (mix.labelled.tolist(), mix.distinct_labels.tolist()) == ([4, 0, 2], [2, 0, 1])
    np.testing.assert_allclose([mix.purity, mix.entropy], [[0.75, np.nan, 1], [entropy, np.nan, 0]])
    assert (mix.overall_purity, mix.overall_entropy) == pytest.approx((5 / 6, entropy * 4 / 6))


def test_a_shared_category_makes_a_cluster_pure_and_none_applies_is_a_class():
    labels = sparse.csr_array([[1, 1, 0], [0, 1, 1], [0, 0, 0], [1, 0, 0]])
    mix = label_mix(np.array([0, 0, 1, 1]), labels, 2)
    np.testing.assert_allclose([mix.purity, mix.entropy, mix.distinct_labels], [[1, 0.5], [0, 0.5], [3, 1]])


def test_no_labels_give_no_purity():
    mix = label_mix(np.empty(0, dtype=int), np.empty((0, 3), dtype=bool), 2)
    assert np.isnan([*mix.purity, *mix.entropy, mix.overall_purity]).all()
