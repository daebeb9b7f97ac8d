"""Texts as the rows that clustering, picking and training work on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from pipeline.model.space import TERM_BUCKETS, FeatureSpace
from pipeline.numerics.linear import Features
from pipeline.numerics.vectors import CHUNK_ROWS, Rows, unit_rows

CONTEXT_WEIGHT = 2.0
LEXICAL_WEIGHT = 0.4


@dataclass(frozen=True)
class Views:
    """Three views of some texts. Without an encoder the first two have no columns."""

    embedding: np.ndarray  # (n, width): centred, unit length
    context: np.ndarray  # (n, width): the mean embedding of the surrounding pool queries
    lexical: sparse.csr_array  # (n, term hashes): character and word tf-idf, unit length

    def __len__(self) -> int:
        return len(self.embedding)

    def take(self, rows: np.ndarray | slice) -> "Views":
        return Views(self.embedding[rows], self.context[rows], self.lexical[rows])

    def blend(self, context: float = CONTEXT_WEIGHT, lexical: float = LEXICAL_WEIGHT) -> Features:
        dense = self._with_context(context)
        return Features(dense, self.lexical * np.float32(lexical) if dense.shape[1] else self.lexical)

    @cached_property
    def geometry(self) -> Rows:
        """Unit-length rows to cluster, and to judge nearness by."""
        return self._with_context(CONTEXT_WEIGHT) if self.embedding.shape[1] else self.lexical

    def _with_context(self, weight: float) -> np.ndarray:
        dense = np.empty(self.embedding.shape, np.float32)
        for start in range(0, len(dense), CHUNK_ROWS):
            rows = slice(start, start + CHUNK_ROWS)
            dense[rows] = unit_rows(self.embedding[rows] + np.float32(weight) * self.context[rows].astype(np.float32))
        return dense


def stack_views(parts: Sequence[Views]) -> Views:
    return Views(
        np.concatenate([part.embedding for part in parts]),
        np.concatenate([part.context for part in parts]),
        sparse.vstack([part.lexical for part in parts], format="csr"),
    )


class Featurizer:
    """Runs the first part of a model's graph, so that training sees exactly the features that prediction does."""

    def __init__(self, space: FeatureSpace) -> None:
        # ONNX is slow to import, and stored views serve many commands.
        from pipeline.model.graphs.features import features_graph
        from pipeline.model.head import Head

        self._head = Head(features_graph(space), space.terms.rules)

    def views(self, keys: list[str], vectors: Sequence[np.ndarray]) -> Views:
        """Needs at least one text."""
        chunks = (slice(start, start + CHUNK_ROWS) for start in range(0, len(keys), CHUNK_ROWS))
        return stack_views([self._chunk(keys[rows], [each[rows] for each in vectors]) for rows in chunks])

    def _chunk(self, keys: list[str], vectors: Sequence[np.ndarray]) -> Views:
        """The graph's outputs are padded and in full precision, so only some are held at a time."""
        outputs = ["terms", "weights", *(["embedding", "context"] if vectors else [])]
        order, batches = self._head.run_in_batches(outputs, keys, vectors)
        return stack_views([_views(*batch) for batch in batches]).take(order)


def _views(terms: np.ndarray, weights: np.ndarray, *dense: np.ndarray) -> Views:
    kept = weights != 0
    parts = weights[kept], terms[kept].astype(np.int32), np.cumsum([0, *kept.sum(axis=1)], dtype=np.int32)
    lexical = sparse.csr_array(parts, shape=(len(terms), TERM_BUCKETS))
    embedding, context = [each.astype(np.float16) for each in dense] or [np.empty((len(terms), 0), np.float16)] * 2
    return Views(embedding, context, lexical)
