"""The fast model's encoder. A log has far fewer distinct words than queries, so it encodes each word once."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import onnxruntime

from pipeline.model.encoders.protocol import Encoder
from pipeline.model.encoders.runtime import open_session
from pipeline.numerics.cores import map_on_cores
from pipeline.numerics.words import words_in

if TYPE_CHECKING:
    from scipy import sparse

MOST_WORDS_KEPT = 300_000
WORDS_PER_BATCH = 256


class WordAverage:
    """A text's vector is the weighted mean of its words'. `graph` makes those from the sentence encoder's."""

    def __init__(self, encoder: Encoder, graph: bytes, known: dict[str, np.ndarray] | None = None) -> None:
        self.encoder, self.graph = encoder, graph
        self.identity = hashlib.sha256(encoder.identity.encode() + graph).hexdigest()
        self._known = known or {}  # a cache, which is never packed

    def __reduce__(self) -> tuple[type, tuple[Encoder, bytes, dict[str, np.ndarray]]]:
        return type(self), (self.encoder, self.graph, self._known)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        words, counts = word_counts(texts)
        sums = counts @ self._vectors(words)
        sums /= np.sqrt(np.einsum("ij,ij->i", sums, sums)).clip(min=1e-12)[:, None]
        return sums

    def word_vectors(self, encoded: np.ndarray) -> np.ndarray:
        """From the sentence encoder's vectors for some words."""
        session = self._session

        def run(start: int) -> np.ndarray:
            batch = encoded[start : start + WORDS_PER_BATCH].astype(np.float32)
            return session.run(None, {"vectors": batch})[0].astype(np.float16)

        width = session.get_outputs()[0].shape[1]
        return np.concatenate(
            [np.empty((0, width), np.float16), *map_on_cores(run, range(0, len(encoded), WORDS_PER_BATCH))]
        )

    def _vectors(self, words: list[str]) -> np.ndarray:
        missing = [word for word in words if word not in self._known]
        vectors = self.word_vectors(self.encoder.encode(missing) if missing else np.empty((0, 0)))
        new = dict(zip(missing, vectors, strict=True))
        if len(self._known) < MOST_WORDS_KEPT:
            self._known.update(new)
        rows = [new[word] if word in new else self._known[word] for word in words]
        return np.array(rows, np.float32).reshape(len(words), vectors.shape[1])

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        return open_session(self.graph)


def word_counts(texts: Sequence[str]) -> tuple[list[str], "sparse.csr_array"]:
    """The distinct words, and a (texts, words) matrix of their occurrences."""
    from scipy import sparse  # slow to import, and the exact model does without it

    words, columns = list(map(words_in, texts)), dict[str, int]()
    occurrences = np.array([columns.setdefault(word, len(columns)) for word in chain.from_iterable(words)], np.int32)
    parts = np.ones(len(occurrences), np.float32), occurrences, np.cumsum([0, *map(len, words)])
    return list(columns), sparse.csr_array(parts, shape=(len(texts), len(columns)))
