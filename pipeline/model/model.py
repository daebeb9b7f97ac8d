"""The trained model, and the one route from a text to its answer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import IO

import numpy as np

from pipeline.arguments import listed
from pipeline.errors import UserError
from pipeline.files.limits import MAX_TEXT_LENGTH
from pipeline.files.records import Prediction
from pipeline.model.caution import LIKELY, Caution
from pipeline.model.decision import Answers
from pipeline.model.encoders.protocol import Encoder
from pipeline.model.head import Head, Vectors
from pipeline.model.packing import Contents, read_pack, write_pack
from pipeline.model.precision import Precision
from pipeline.model.tree import CategoryTree
from pipeline.normalise import query_key

TEXTS_AT_ONCE, SCORES_AT_ONCE = 16_384, 2_000_000
Named = tuple[tuple[str, ...], tuple[float, ...], bool, bool]
NOTHING, UNSURE = ((), (), False, False), ((), (), False, True)


@dataclass(frozen=True)
class Model:
    """Knows no project and needs no network. Safe to call from several threads.

    A key is a text after `model_key`. Methods that take `vectors` run the encoders unless they are given those.
    """

    categories: tuple[str, ...]
    max_labels: int
    encoders: tuple[Encoder, ...]
    head: Head
    codes: dict[str, str] = field(default_factory=dict)  # by name, for categories that have an id in their taxonomy
    precision: Precision = Precision()

    @classmethod
    def load(cls, file: str | Path | IO[bytes]) -> "Model":
        """Opens a file that `pack` wrote. A damaged or newer one raises a UserError."""
        return cls(*read_pack(file))

    def save(self, path: str | Path) -> None:
        write_pack(
            Path(path), Contents(self.categories, self.max_labels, self.encoders, self.head, self.codes, self.precision)
        )

    def predict(
        self, texts: str | Iterable[str], precision: float | None = None, parents: bool = False
    ) -> list[Prediction]:
        """One prediction for each text. An empty text gets no category.

        With `precision`, answers are right at about that rate. The other texts get no category, and are `unsure`.
        With `parents`, a text whose category is unsure gets the deepest branch above it that is sure.
        """
        texts, predictions = listed(texts), []
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            chunk = texts[start : start + TEXTS_AT_ONCE]
            keys = list(map(model_key, chunk))
            found = self.named(list(dict.fromkeys(keys)), None, Caution(precision, parents))
            predictions += [Prediction(text, *found[key]) for text, key in zip(chunk, keys, strict=True)]
        return predictions

    def answers(self, keys: list[str], vectors: Vectors | None = None) -> Answers:
        return Answers(*self._run(["ranked", "probabilities", "lengths", "none"], keys, vectors))

    def scores(self, keys: list[str], vectors: Vectors | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The margin and the probability of every category, both (texts, categories)."""
        margins, probabilities = self._run(["margins", "all_probabilities"], keys, vectors)
        return margins, probabilities

    def named(self, keys: list[str], vectors: Vectors | None, caution: Caution) -> dict[str, Named]:
        """For each key, the fields of its prediction after the text."""
        vectors = self._encoded(keys) if vectors is None else vectors
        answers, name_of = self.answers(keys, vectors), self.categories.__getitem__
        rows = zip(keys, answers.ranked.tolist(), answers.probabilities.tolist(), answers.lengths.tolist(), strict=True)
        named: dict[str, Named] = {
            key: (tuple(map(name_of, ranked[:length])), tuple(chances[:length]), False, False)
            for key, ranked, chances, length in rows
        }
        if caution.precision is not None:
            is_unsure = self.precision.unsure(answers, caution.precision)
            named.update(dict.fromkeys(compress(keys, is_unsure), UNSURE))
        else:
            is_unsure = answers.probabilities[:, 0] < LIKELY
        if caution.parents and self._tree.depth > 1:
            doubted = np.flatnonzero(is_unsure & (answers.lengths > 0))
            named.update(self._branches(keys, vectors, doubted, caution.precision or LIKELY))
        named[""] = NOTHING
        return named

    def _branches(
        self, keys: list[str], vectors: Vectors, rows: np.ndarray, least: float
    ) -> Iterator[tuple[str, Named]]:
        """For those of the rows that have one, the deepest branch above their first category that is so likely."""
        for part in np.array_split(rows, 1 + len(rows) * len(self.categories) // SCORES_AT_ONCE):
            chosen = [keys[row] for row in part]
            margins, probabilities = self.scores(chosen, [each[part] for each in vectors])
            first = margins.argmax(axis=1)
            paths, chances = self._tree.branches[first], self._tree.above(first, probabilities, self.max_labels == 1)
            for key, path, along, sure in zip(chosen, paths, chances, (chances >= least).sum(axis=1), strict=True):
                if sure:
                    yield key, ((self._tree.names[path[sure - 1]],), (float(along[sure - 1]),), False, False)

    @cached_property
    def _tree(self) -> CategoryTree:
        return CategoryTree(self.categories)

    def _encoded(self, keys: list[str]) -> Vectors:
        return [encoder.encode(keys) for encoder in self.encoders]

    def _run(self, outputs: list[str], keys: list[str], vectors: Vectors | None) -> list[np.ndarray]:
        return self.head.run(outputs, keys, self._encoded(keys) if vectors is None else vectors, len(self.categories))


def model_key(text: str) -> str:
    """A text as the model reads it: cut to the limit, normalised, and without halves of characters."""
    if not isinstance(text, str):
        raise UserError(f"A text must be a string, not {type(text).__name__}. Give missing ones as empty strings.")
    text = text[:MAX_TEXT_LENGTH]
    return query_key(text if text.isascii() else text.encode(errors="replace").decode())
