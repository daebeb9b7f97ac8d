"""What the pool teaches before any label: its centre, its neighbourhoods and its idf.

A `Space` is fitted on a bounded sample of the pool. After that, a text's features depend on nothing but the text.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from scipy import sparse

from pipeline.numerics.linear import Features
from pipeline.numerics.neighbours import neighbour_weights
from pipeline.numerics.terms import TermCounts, count_characters
from pipeline.numerics.tfidf import Tfidf
from pipeline.numerics.vectors import Rows, unit_rows

MOST_NEIGHBOURS = 20
HOPS = 3
SEARCHED_WIDTH = 144  # neighbours found in this many principal directions classify as well, and are found far sooner
USUAL_NEARNESS = 0.55
CENTRE_PRIOR = 20  # the mean of a handful of queries is mostly their topic, so it is shrunk towards zero
CONTEXT_WEIGHT = 2.0
LEXICAL_WEIGHT = 0.4


@dataclass(frozen=True)
class Views:
    """Three views of some texts. Without an encoder the first two have no columns."""

    embedding: np.ndarray  # (n, width): centred embeddings, unit length
    context: np.ndarray  # (n, width): the mean embedding of the surrounding pool queries
    lexical: sparse.csr_array  # (n, terms): character and word tf-idf, unit length

    def __len__(self) -> int:
        return len(self.embedding)

    def take(self, rows: np.ndarray | slice) -> "Views":
        return Views(self.embedding[rows], self.context[rows], self.lexical[rows])

    def blend(self, context: float = CONTEXT_WEIGHT, lexical: float = LEXICAL_WEIGHT) -> Features:
        dense = unit_rows(self.embedding.astype(np.float32) + np.float32(context) * self.context.astype(np.float32))
        return Features(dense, self.lexical * np.float32(lexical) if dense.shape[1] else self.lexical)

    @cached_property
    def geometry(self) -> Rows:
        """Unit-length rows to cluster, and to judge nearness by."""
        return self.blend().dense if self.embedding.shape[1] else self.lexical

    def widened(self, terms: int) -> "Views":
        """As `Space.with_words` would give them, for texts that have none of the added words."""
        parts = self.lexical.data, self.lexical.indices, self.lexical.indptr
        return replace(self, lexical=sparse.csr_array(parts, shape=(len(self), terms)))


def stack_views(parts: Sequence[Views]) -> Views:
    terms = max(part.lexical.shape[1] for part in parts)
    return Views(
        np.concatenate([part.embedding for part in parts]),
        np.concatenate([part.context for part in parts]),
        sparse.vstack([part.widened(terms).lexical for part in parts], format="csr"),
    )


@dataclass(frozen=True)
class Neighbourhoods:
    projection: np.ndarray  # (width, searched width): the sample's principal directions
    reference: np.ndarray  # (sample, searched width), unit length
    diffused: np.ndarray  # (sample, width): each query averaged over the steps after the first

    def context(self, embedding: np.ndarray) -> np.ndarray:
        return _context(*_steps(embedding, self.projection, self.reference), self.diffused)


@dataclass(frozen=True)
class Space:
    centres: list[np.ndarray]  # one for each encoder
    neighbourhoods: Neighbourhoods | None  # None without embeddings, or with too few queries for any to be near
    characters: Tfidf
    words: Tfidf

    @property
    def terms(self) -> int:
        return len(self.characters.terms) + len(self.words.terms)

    def views(self, vectors: Sequence[np.ndarray], words: TermCounts) -> Views:
        """`vectors` holds one (n, width) array for each encoder."""
        embedding = _centred(vectors, self.centres, words.matrix.shape[0])
        context = self.neighbourhoods.context(embedding) if self.neighbourhoods else embedding
        return Views(embedding, context, self.lexical(count_characters(words), words))

    def with_words(self, terms: pa.Array) -> "Space":
        """Labelled queries bring words that the sample lacks."""
        return replace(self, words=self.words.with_terms(terms)) if len(terms) else self

    def lexical(self, characters: TermCounts, words: TermCounts) -> sparse.csr_array:
        return unit_rows(sparse.hstack([self.characters.transform(characters), self.words.transform(words)], "csr"))


def fit_space(vectors: Sequence[np.ndarray], words: TermCounts) -> tuple[Space, Views]:
    """The space of a pool sample, and the sample's own views in it."""
    size = words.matrix.shape[0]
    centres = [each.sum(axis=0, dtype=np.float32) / np.float32(size + CENTRE_PRIOR) for each in vectors]
    embedding = _centred(vectors, centres, size)
    neighbourhoods, context = _fit_neighbourhoods(embedding) if centres and _neighbours(size) > 2 else (None, embedding)
    characters = count_characters(words)
    space = Space(centres, neighbourhoods, Tfidf.fit(characters), Tfidf.fit(words))
    return space, Views(embedding, context, space.lexical(characters, words))


def _centred(vectors: Sequence[np.ndarray], centres: Sequence[np.ndarray], size: int) -> np.ndarray:
    """Each encoder gets an equal say, however narrow the cone that its vectors lie in."""
    parts = [unit_rows(each - centre) for each, centre in zip(vectors, centres, strict=True)]
    return unit_rows(np.hstack([np.empty((size, 0), np.float32), *parts])).astype(np.float16)


def _fit_neighbourhoods(embedding: np.ndarray) -> tuple[Neighbourhoods, np.ndarray]:
    """Also gives the sample's own context, so that its neighbours are searched for once."""
    diffused = embedding.astype(np.float32)
    projection = np.ascontiguousarray(np.linalg.eigh(diffused.T @ diffused)[1][:, -SEARCHED_WIDTH:])
    reference = unit_rows(diffused @ projection)
    steps, nearness = _steps(embedding, projection, reference)
    for _ in range(HOPS - 1):
        diffused = steps @ diffused
    return Neighbourhoods(projection, reference, diffused), _context(steps, nearness, diffused)


def _neighbours(sample_size: int) -> int:
    return min(MOST_NEIGHBOURS, int(np.sqrt(sample_size) / 3))


def _steps(embedding: np.ndarray, projection: np.ndarray, reference: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    return neighbour_weights(embedding.astype(np.float32) @ projection, reference, _neighbours(len(reference)))


def _context(steps: sparse.csr_array, nearness: np.ndarray, diffused: np.ndarray) -> np.ndarray:
    """Far neighbours count for less, so that a rare topic is not drawn into the nearest common one."""
    return ((steps @ diffused) * (nearness[:, None] / USUAL_NEARNESS)).astype(np.float16)
