"""Fits the fast model's word vectors on the pool. They do not depend on any label."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from pipeline.features.views import Featurizer, Views
from pipeline.model.graphs.word_vectors import CONTEXT_WEIGHT, word_graph
from pipeline.model.space import FeatureSpace
from pipeline.numerics.vectors import paired_dots

LEAST_AGREEMENT = 0.05  # a query that is like none of its words says nothing of their weights


def fit_word_graph(
    space: FeatureSpace, queries: Views, counts: sparse.csr_array, words: list[str], vectors: Sequence[np.ndarray]
) -> bytes:
    """`counts` is (queries, words), and `vectors` holds the encoder's for the words."""
    views = Featurizer(space).views(words, vectors)
    embeddings = views.embedding.astype(np.float32)
    both = np.hstack([embeddings, views.blend(CONTEXT_WEIGHT).dense]) * np.sqrt(counts.sum(axis=0))[:, None]
    projection = np.linalg.eigh(both.T @ both)[1][:, -embeddings.shape[1] :]
    return word_graph(space, _importance(embeddings, queries.embedding, counts), projection)


def _importance(words: np.ndarray, queries: np.ndarray, counts: sparse.csr_array) -> np.ndarray:
    """Regresses a word's cosine to its query, over the mean for that query's words, on the word's embedding.

    So "of" and "free" weigh little, and so does a word that was never seen but is like them.
    """
    query, word = counts.nonzero()
    cosines = np.concatenate(
        [np.empty(0), *(paired_dots(words[word[part]], queries, query[part]) for part in _parts(len(word)))]
    )
    lengths = np.bincount(query, minlength=len(queries))
    means = (np.bincount(query, cosines, len(queries)) / np.maximum(lengths, 1))[query]
    telling = (lengths[query] > 1) & (means > LEAST_AGREEMENT)
    uses = np.bincount(word[telling], minlength=len(words)).astype(np.float32)
    excess = np.bincount(word[telling], cosines[telling] / means[telling] - 1, len(words)).astype(np.float32)
    rows = np.column_stack([words, np.ones(len(words), np.float32)])
    weights = np.linalg.solve((rows.T * uses) @ rows + np.eye(rows.shape[1]), rows.T @ excess)
    weights[-1] += 1
    return weights.astype(np.float32)


def _parts(size: int, at_once: int = 20_000) -> list[slice]:
    return [slice(start, start + at_once) for start in range(0, size, at_once)]
