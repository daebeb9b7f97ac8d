import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from pipeline.numerics.terms import count_words
from pipeline.numerics.tfidf import Tfidf, tfidf
from pipeline.numerics.vectors import unit_rows

POOL = ["new york hotels", "new york, new york", "café à paris", "???", "hotels in paris 2", "b&b_york"]
LATER = ["paris hotels", "unheard of", "", "new york zoo"]


@pytest.mark.parametrize("min_queries", [1, 2])
def test_equals_scikit_learn(min_queries):
    model = Tfidf.fit(count_words(POOL), min_queries)
    peer = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"[^\W_]+", min_df=min_queries).fit(POOL)
    assert sorted(model.terms.to_pylist()) == sorted(peer.vocabulary_)
    columns = [peer.vocabulary_[term] for term in model.terms.to_pylist()]
    ours = model.transform(count_words(POOL + LATER))
    assert (ours.dtype, ours.indices.dtype) == (np.float32, np.int32)
    np.testing.assert_allclose(ours.toarray(), peer.transform(POOL + LATER).toarray()[:, columns], atol=1e-6)


def test_one_step_equals_fit_then_transform_and_leaves_the_counts_alone():
    counts = count_words(POOL)
    before = counts.matrix.toarray()
    rows = tfidf(counts)
    rows.sort_indices()
    np.testing.assert_allclose(rows.toarray(), Tfidf.fit(counts).transform(counts).toarray(), atol=1e-6)
    np.testing.assert_array_equal(counts.matrix.toarray(), before)


def test_a_row_does_not_depend_on_its_batch():
    model = Tfidf.fit(count_words(POOL))
    alone, together = (model.transform(count_words(texts)).toarray() for texts in (LATER[-1:], POOL[::-1] + LATER))
    np.testing.assert_array_equal(alone[0], together[-1])


def test_an_empty_pool_gives_no_columns():
    assert Tfidf.fit(count_words([])).transform(count_words(LATER)).shape == (4, 0)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_unit_rows_leaves_zero_rows_zero(form):
    rows = unit_rows(form([[0, 0], [3, -4], [0, 0]]))
    assert rows.dtype == np.float32
    np.testing.assert_allclose(sparse.csr_array(rows).toarray(), [[0, 0], [0.6, -0.8], [0, 0]], atol=1e-6)
