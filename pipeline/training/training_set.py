"""What a model learns from: texts with their categories, each with a weight and an origin."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

import msgspec
import numpy as np
from scipy import sparse

from pipeline.errors import UserError
from pipeline.normalise import category_levels, query_key

Origin = Literal["person", "machine", "name", "keyword", "description"]
FROM_THE_LIST: tuple[Origin, ...] = ("name", "keyword", "description")
KEYWORD_WEIGHT = 2.0  # of all a category's keywords together, where its name has one
DESCRIPTION_WEIGHT = 1.0
ENOUGH_BY_PEOPLE = 16
MOST_LABELS = 250_000


class Example(NamedTuple):
    text: str  # normalised
    categories: tuple[int, ...]  # positions in the training set's list; none for "none applies"
    weight: float = 1.0
    origin: Origin = "person"
    known: int | None = None  # only this many categories, the first ones, existed when the answer was given


class DescribedCategory(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def keywords(self) -> Sequence[str]: ...
    @property
    def description(self) -> str: ...


@dataclass(frozen=True)
class TrainingSet:
    """The labels come first, and then the examples that are made up from the category list."""

    categories: tuple[str, ...]
    examples: list[Example]

    @classmethod
    def of(cls, categories: Sequence[DescribedCategory], labels: Iterable[Example] = ()) -> "TrainingSet":
        labels = list(labels)
        if len(labels) > MOST_LABELS:
            raise UserError(
                f"Training takes at most {MOST_LABELS:,} labels, and this project has {len(labels):,}. "
                "Undo an import of labels, and import a random part of it."
            )
        made_up = (each for column, category in enumerate(categories) for each in _examples_of(category, column))
        return cls(tuple(category.name for category in categories), [*labels, *made_up])

    @cached_property
    def labels(self) -> int:
        return sum(example.origin not in FROM_THE_LIST for example in self.examples)

    @cached_property
    def texts(self) -> list[str]:
        return [example.text for example in self.examples]

    @cached_property
    def weights(self) -> np.ndarray:
        return np.array([example.weight for example in self.examples], np.float32)

    @property
    def labels_worth(self) -> float:
        """In answers by people, so that thousands from a poor machine do not pass for many."""
        return float(self.weights[: self.labels].sum())

    @cached_property
    def targets(self) -> sparse.csr_array:
        """(examples, categories), true where an example has the category."""
        columns = np.array([column for example in self.examples for column in example.categories], np.int32)
        ends = np.cumsum([0, *(len(example.categories) for example in self.examples)], dtype=np.int32)
        return sparse.csr_array(
            (np.ones(len(columns), bool), columns, ends), (len(self.examples), len(self.categories))
        )

    @cached_property
    def indicators(self) -> np.ndarray:
        """`targets` in full, for small problems."""
        return self.targets.toarray()

    @cached_property
    def known(self) -> np.ndarray:
        """For each example, how many of the first categories it speaks of."""
        return np.array([len(self.categories) if each.known is None else each.known for each in self.examples], int)

    @cached_property
    def speaks_of(self) -> np.ndarray:
        """(examples, categories), false where the category came after the answer."""
        return np.arange(len(self.categories)) < self.known[:, None]

    @cached_property
    def trusted(self) -> np.ndarray:
        """The labels that may be held out to judge a model: people's, or all of them while those are too few."""
        by_people = np.flatnonzero([example.origin == "person" for example in self.examples])
        return by_people if len(by_people) >= ENOUGH_BY_PEOPLE else np.arange(self.labels)

    def digest(self, labels: np.ndarray) -> str:
        """Of these labels and the category list."""
        content = [self.examples[row] for row in labels.tolist()], self.examples[self.labels :]
        return hashlib.sha256(msgspec.msgpack.encode(content)).hexdigest()

    def take(self, rows: np.ndarray) -> "TrainingSet":
        return TrainingSet(self.categories, [self.examples[row] for row in rows.tolist()])


def _examples_of(category: DescribedCategory, column: int) -> list[Example]:
    """Its whole name, its last level alone, its keywords and its description."""
    levels = [_as_words(level) for level in category_levels(category.name)]
    evidence: dict[Origin, tuple[list[str], float]] = {
        "name": (list(dict.fromkeys([" ".join(levels), levels[-1]])), 1.0),
        "keyword": (list(map(query_key, category.keywords)), KEYWORD_WEIGHT),
        "description": ([query_key(category.description)] if category.description else [], DESCRIPTION_WEIGHT),
    }
    return [
        Example(text, (column,), weight / len(texts), origin)
        for origin, (texts, weight) in evidence.items()
        for text in texts
    ]


def _as_words(level: str) -> str:
    """`card_arrival` and `CardArrival` both become "card arrival"."""
    return query_key(re.sub(r"_|(?<=[a-z])(?=[A-Z][a-z])", " ", level)) or level
