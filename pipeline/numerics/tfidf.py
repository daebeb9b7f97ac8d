"""Tf-idf weighting of raw term counts, with smoothed idf and unit-length rows."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse

from pipeline.numerics.arrow_arrays import take
from pipeline.numerics.terms import TermCounts
from pipeline.numerics.vectors import unit_rows


@dataclass(frozen=True)
class Tfidf:
    """A vocabulary and its weights, kept so that later texts get the same columns."""

    terms: pa.Array
    idf: np.ndarray

    @classmethod
    def fit(cls, counts: TermCounts, min_queries: int = 1) -> "Tfidf":
        """Keeps the terms that occur in at least `min_queries` rows."""
        queries = _queries_per_term(counts)
        kept = np.flatnonzero(queries >= min_queries)
        return cls(take(counts.terms, kept), smoothed_idf(queries[kept], counts.matrix.shape[0]))

    def transform(self, counts: TermCounts) -> sparse.csr_array:
        """Unknown terms are dropped, so a text made only of them is a zero row."""
        return _weigh(counts.aligned(self.terms), self.idf)


def tfidf(counts: TermCounts) -> sparse.csr_array:
    """Fit and transform at once. The columns stay those of `counts.terms`."""
    return _weigh(counts.matrix, smoothed_idf(_queries_per_term(counts), counts.matrix.shape[0]))


def _queries_per_term(counts: TermCounts) -> np.ndarray:
    return np.bincount(counts.matrix.indices, minlength=len(counts.terms))


def smoothed_idf(queries_per_term: np.ndarray, query_count: int) -> np.ndarray:
    return (np.log((1 + query_count) / (1 + queries_per_term)) + 1).astype(np.float32)


def _weigh(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    weights = counts.data * idf[counts.indices]
    return unit_rows(sparse.csr_array((weights, counts.indices, counts.indptr), shape=counts.shape))
