import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.numerics.terms import count_words, stack
from pipeline.numerics.words import words_in

TEXTS = st.lists(st.text("ab1 -_'é́हि東京😀、€", max_size=14), max_size=8)
seeded = settings(derandomize=True, deadline=None)


def as_counters(counts):
    terms = counts.terms.to_pylist()
    assert len(set(terms)) == len(terms) == counts.matrix.shape[1]
    assert (counts.matrix.dtype, counts.matrix.indices.dtype) == (np.float32, np.int32)
    return [Counter({t: n for t, n in zip(terms, row, strict=True) if n}) for row in counts.matrix.toarray()]


@seeded
@given(TEXTS)
def test_words_and_pairs_match_brute_force(texts):
    split = [words_in(text) for text in texts]
    expected = [Counter(words + [f"{a} {b}" for a, b in zip(words, words[1:], strict=False)]) for words in split]
    assert as_counters(count_words(texts)) == expected


@seeded
@given(st.lists(TEXTS, max_size=3))
def test_stacking_parts_equals_counting_at_once(parts):
    assert as_counters(stack([count_words(part) for part in parts])) == as_counters(count_words(sum(parts, [])))


@pytest.mark.parametrize("padding", [0, 500])
def test_take_keeps_row_order_and_drops_unused_terms(padding):
    texts = ["red car", "blue sky", "red", *(f"w{i}" for i in range(padding))]
    taken = count_words(texts).take(np.array([2, 0]))
    assert as_counters(taken) == as_counters(count_words(["red", "red car"]))
    assert len(taken.terms) == 3


@pytest.mark.parametrize("extra", [0, 20])
def test_aligned_follows_the_vocabulary(extra):
    vocabulary = pa.array(["boat", "car", "red", *(f"w{i}" for i in range(extra))])
    aligned = count_words(["red red car", "sky"]).aligned(vocabulary)
    assert aligned.toarray().tolist() == [[0, 1, 2] + [0] * extra, [0] * (3 + extra)]


def test_stop_words_and_stems():
    counts = count_words(["running of the shoes", "the", "runs run"], stop_words=True, stem=True)
    assert as_counters(counts) == [{"run": 1, "shoe": 1, "run shoe": 1}, {}, {"run": 2, "run run": 1}]


def test_arrow_slices_are_read_like_lists():
    sliced = pa.array(["skip me", "a b", "c"], pa.large_string())[1:]
    assert as_counters(count_words(sliced)) == as_counters(count_words(["a b", "c"]))


def test_features_load_neither_pandas_nor_scikit_learn():
    script = """
import sys
from pipeline.numerics import bisecting, terms, tfidf
from pipeline.clusters import quality as cluster_quality, terms as cluster_terms
words = terms.stack([terms.count_words(["a-b c", "cars"], stop_words=True, stem=True)]).take([0, 1])
rows = tfidf.Tfidf.fit(words).transform(words)
tree = bisecting.bisecting_kmeans(tfidf.tfidf(words), 2)
cluster_terms.tree_terms(words, tree.assignment, tree.merges)
print(sorted({"pandas", "sklearn"} & set(sys.modules)))
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], capture_output=True)
    assert result.stdout.strip() == b"[]", result.stderr
