"""What the pool teaches before any label: its centre, its neighbourhoods and its idf.

A `Space` is fitted on a bounded sample of the pool. After that, a text's features depend on nothing but the text.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from scipy import sparse

from pipeline.algorithms.linear import Features
from pipeline.algorithms.neighbours import neighbour_weights
from pipeline.algorithms.terms import TermCounts, count_characters
from pipeline.algorithms.tfidf import Tfidf
from pipeline.algorithms.vectors import Rows, unit_rows

MOST_NEIGHBOURS = 20
HOPS = 3
CENTRE_PRIOR = 20  # the mean of a handful of queries is mostly their topic, so it is shrunk towards zero
CONTEXT_WEIGHT = 2.0
LEXICAL_WEIGHT = 0.4


@dataclass(frozen=True)
class Views:
    """Three views of some texts. Without an encoder the first two have no columns."""

    own: np.ndarray  # (n, width): centred embeddings, unit length
    context: np.ndarray  # (n, width): the mean embedding of the surrounding pool queries
    lexical: sparse.csr_array  # (n, terms): character and word tf-idf, unit length

    def __len__(self) -> int:
        return len(self.own)

    def take(self, rows: np.ndarray | slice) -> "Views":
        return Views(self.own[rows], self.context[rows], self.lexical[rows])

    def blend(self, context: float = CONTEXT_WEIGHT, lexical: float = LEXICAL_WEIGHT) -> Features:
        dense = unit_rows(self.own.astype(np.float32) + np.float32(context) * self.context.astype(np.float32))
        return Features(dense, self.lexical * np.float32(lexical) if dense.shape[1] else self.lexical)

    @cached_property
    def geometry(self) -> Rows:
        """Unit-length rows to cluster, and to judge nearness by."""
        return self.blend().dense if self.own.shape[1] else self.lexical

    def widened(self, terms: int) -> "Views":
        """As `Space.with_words` would give them, for texts that have none of the added words."""
        parts = self.lexical.data, self.lexical.indices, self.lexical.indptr
        return replace(self, lexical=sparse.csr_array(parts, shape=(len(self), terms)))


def stack_views(parts: Sequence[Views]) -> Views:
    terms = max(part.lexical.shape[1] for part in parts)
    return Views(
        np.concatenate([part.own for part in parts]),
        np.concatenate([part.context for part in parts]),
        sparse.vstack([part.widened(terms).lexical for part in parts], format="csr"),
    )


@dataclass(frozen=True)
class Space:
    centres: list[np.ndarray]  # one for each encoder
    reference: np.ndarray  # (sample, width), in half precision like all that is stored
    diffused: np.ndarray  # the same rows, one step short of their context
    characters: Tfidf
    words: Tfidf

    @property
    def terms(self) -> int:
        return len(self.characters.terms) + len(self.words.terms)

    def views(self, vectors: Sequence[np.ndarray], words: TermCounts) -> Views:
        """`vectors` holds one (n, width) array for each encoder."""
        own = _centred(vectors, self.centres, words.matrix.shape[0])
        reference, diffused = self._single_precision
        return _views(own, _steps(own, reference), diffused, self._lexical(count_characters(words), words))

    def with_words(self, terms: pa.Array) -> "Space":
        """Labelled queries bring words that the sample lacks."""
        return replace(self, words=self.words.with_terms(terms)) if len(terms) else self

    def _lexical(self, characters: TermCounts, words: TermCounts) -> sparse.csr_array:
        return unit_rows(sparse.hstack([self.characters.transform(characters), self.words.transform(words)], "csr"))

    @cached_property
    def _single_precision(self) -> tuple[np.ndarray, np.ndarray]:
        return self.reference.astype(np.float32), self.diffused.astype(np.float32)


def fit_space(vectors: Sequence[np.ndarray], words: TermCounts) -> tuple[Space, Views]:
    """The space of a pool sample, and the sample's own views in it."""
    size = words.matrix.shape[0]
    centres = [each.sum(axis=0, dtype=np.float32) / np.float32(size + CENTRE_PRIOR) for each in vectors]
    own = _centred(vectors, centres, size)
    diffused = own.astype(np.float32)
    steps = _steps(own, diffused)
    if steps is not None:
        for _ in range(HOPS - 1):
            diffused = steps @ diffused
    characters = count_characters(words)
    space = Space(centres, own, diffused.astype(np.float16), Tfidf.fit(characters), Tfidf.fit(words))
    return space, _views(own, steps, space.diffused.astype(np.float32), space._lexical(characters, words))


def _centred(vectors: Sequence[np.ndarray], centres: Sequence[np.ndarray], size: int) -> np.ndarray:
    """Each encoder gets an equal say, however narrow the cone that its vectors lie in."""
    parts = [unit_rows(each - centre) for each, centre in zip(vectors, centres, strict=True)]
    return unit_rows(np.hstack([np.empty((size, 0), np.float32), *parts])).astype(np.float16)


def _steps(own: np.ndarray, reference: np.ndarray) -> sparse.csr_array | None:
    """None where there are no embeddings, or too few queries for the nearest to be near."""
    count = min(MOST_NEIGHBOURS, int(np.sqrt(len(reference)) / 3))
    return neighbour_weights(own.astype(np.float32), reference, count) if count > 2 and own.shape[1] else None


def _views(own: np.ndarray, steps: sparse.csr_array | None, diffused: np.ndarray, lexical: sparse.csr_array) -> Views:
    return Views(own, own if steps is None else (steps @ diffused).astype(np.float16), lexical)
