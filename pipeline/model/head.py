"""Runs a graph that follows the encoders, on texts and their vectors."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import onnxruntime

from pipeline.model.encoders.runtime import open_session
from pipeline.model.words import WordRules
from pipeline.numerics.cores import map_on_threads

Vectors = Sequence[np.ndarray]  # one (texts, width) array for each encoder

# A batch's work should stay in the processor's cache. It grows with its characters times the categories.
CHARACTERS_PER_BATCH, USUAL_CATEGORIES = 4096, 100
SHORTEST_COUNTED = 16  # even an empty text has vectors


class Head:
    """Safe to call from several threads. Its graph takes `characters`, and `vectors` if there is an encoder."""

    def __init__(self, graph: bytes, rules: WordRules) -> None:
        self.graph, self.rules = graph, rules

    def __reduce__(self) -> tuple[type, tuple[bytes, WordRules]]:
        return type(self), (self.graph, self.rules)

    def run(self, outputs: list[str], keys: list[str], vectors: Vectors, categories: int = 1) -> list[np.ndarray]:
        """Outputs of fixed width, with a row for each text."""
        if len(keys) < 2:
            return self._run(outputs, self.rules.apply(keys), vectors) if keys else self._no_rows(outputs, vectors)
        order, batches = self.run_in_batches(outputs, keys, vectors, categories)
        return [np.concatenate(parts)[order] for parts in zip(*batches, strict=True)]

    def run_in_batches(
        self, outputs: list[str], keys: list[str], vectors: Vectors, categories: int = 1
    ) -> tuple[np.ndarray, list[list[np.ndarray]]]:
        """The place of each text among the rows of all batches, and each batch's outputs."""
        texts = self.rules.apply(keys)
        batches = _similar_length_batches(texts, CHARACTERS_PER_BATCH / max(categories / USUAL_CATEGORIES, 1))

        def run_batch(rows: np.ndarray) -> list[np.ndarray]:
            return self._run(outputs, [texts[row] for row in rows.tolist()], [each[rows] for each in vectors])

        self._session.get_inputs()  # opens the graph once, and not in each thread
        return np.argsort(np.concatenate(batches)), map_on_threads(run_batch, batches)

    def _run(self, outputs: list[str], texts: list[str], vectors: Vectors) -> list[np.ndarray]:
        inputs = {"characters": np.array(texts, np.str_).view(np.int32).reshape(len(texts), -1)}
        if vectors:
            inputs["vectors"] = np.concatenate(vectors, axis=1, dtype=np.float32)
        return self._session.run(outputs, inputs)

    def _no_rows(self, outputs: list[str], vectors: Vectors) -> list[np.ndarray]:
        return [each[:0] for each in self._run(outputs, [""], [np.zeros((1, each.shape[1])) for each in vectors])]

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        return open_session(self.graph)


def _similar_length_batches(texts: list[str], characters: float) -> list[np.ndarray]:
    lengths = np.fromiter(map(len, texts), np.int64, len(texts)).clip(min=SHORTEST_COUNTED)
    order = np.argsort(lengths, kind="stable")
    # No batch spans a doubling of length, so that one long text does not pad hundreds of short ones.
    batch = np.cumsum(lengths[order]) // characters + np.log2(lengths[order]).astype(int)
    return np.split(order, np.flatnonzero(np.diff(batch)) + 1)
