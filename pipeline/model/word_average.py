"""The fast model's encoder. A log has far fewer distinct words than queries, so it encodes each word once."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, repeat
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
import onnxruntime

from pipeline.model.encoders.protocol import Encoder
from pipeline.model.encoders.runtime import open_session
from pipeline.numerics.cores import map_on_threads
from pipeline.numerics.words import words_in

if TYPE_CHECKING:
    from scipy import sparse

MOST_WORDS_KEPT = 300_000
WORDS_PER_BATCH = 256


@dataclass(frozen=True)
class WordVectors:
    words: list[str]
    vectors: np.ndarray


class WordAverage:
    """A text's vector is the weighted mean of its words'. `graph` makes those from the sentence encoder's."""

    def __init__(self, encoder: Encoder, graph: bytes, known: WordVectors | None = None) -> None:
        self.encoder, self.graph, self._known = encoder, graph, known
        self.identity = hashlib.sha256(encoder.identity.encode() + graph).hexdigest()
        self._rows: dict[str, int] = {}  # of the table: a cache, which is never packed
        self._learning = Lock()

    def __reduce__(self) -> tuple[type, tuple[Encoder, bytes, WordVectors | None]]:
        return type(self), (self.encoder, self.graph, self._known)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        words = list(map(words_in, texts))
        flat = list(chain.from_iterable(words))
        with self._learning:
            table = self._table
            rows = np.fromiter(map(self._rows.get, flat, repeat(-1)), np.int32, len(flat))
            missing = [flat[place] for place in np.flatnonzero(rows < 0)]
            if new := list(dict.fromkeys(missing)):
                table, places = self._with(WordVectors(new, self.word_vectors(self.encoder.encode(new))), rows)
                rows[rows < 0] = [places[word] for word in missing]
        sums = _occurrences(rows, words, len(table)) @ table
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
            [np.empty((0, width), np.float16), *map_on_threads(run, range(0, len(encoded), WORDS_PER_BATCH))]
        )

    def _with(self, new: WordVectors, rows: np.ndarray) -> tuple[np.ndarray, dict[str, int]]:
        """A table that has the new words too, and their rows in it.

        Once the cache is full, that is a passing table of just the words in hand, and `rows` are moved to it.
        """
        start = len(self._rows)
        if start + len(new.words) <= MOST_WORDS_KEPT:
            self._table[start : start + len(new.words)] = new.vectors
            self._rows.update(zip(new.words, count(start), strict=False))
            return self._table, self._rows
        used, rows[rows >= 0] = np.unique(rows[rows >= 0], return_inverse=True)
        return np.vstack([self._table[used], new.vectors]), dict(zip(new.words, count(len(used)), strict=False))

    @cached_property
    def _table(self) -> np.ndarray:
        """Rows that are never written take no memory."""
        table = np.empty((MOST_WORDS_KEPT, self._session.get_outputs()[0].shape[1]), np.float32)
        if self._known:
            table[: len(self._known.words)] = self._known.vectors
            self._rows.update(zip(self._known.words, count(), strict=False))
        return table

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        return open_session(self.graph)


def word_counts(texts: Sequence[str]) -> tuple[list[str], "sparse.csr_array"]:
    """The distinct words, and a (texts, words) matrix of their occurrences."""
    words, columns = list(map(words_in, texts)), dict[str, int]()
    rows = np.array([columns.setdefault(word, len(columns)) for word in chain.from_iterable(words)], np.int32)
    return list(columns), _occurrences(rows, words, len(columns))


def _occurrences(columns: np.ndarray, words: list[list[str]], width: int) -> "sparse.csr_array":
    from scipy import sparse  # slow to import, and the exact model does without it

    ends = np.cumsum([0, *map(len, words)], dtype=np.int32)
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, ends), shape=(len(words), width))
