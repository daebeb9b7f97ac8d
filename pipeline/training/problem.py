"""A training problem: people's labels, plus what the category list and the pool already say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from pipeline.features.space import CONTEXT_WEIGHT, LEXICAL_WEIGHT, Views, stack_views
from pipeline.normalise import category_levels, query_key
from pipeline.numerics.linear import Features, LinearModel, gram

KEYWORD_WEIGHT = 2.0  # of all a category's keywords together, where its name has one
BACKGROUND_ROWS = 2000
LEAST_SPREAD = 0.1  # of a name's cosines over the pool; tf-idf cosines are nearly all zero
NO_EVIDENCE = -1.0  # the margin of a category that nothing speaks for


@dataclass(frozen=True)
class Hyperparameters:
    """The weights that are tuned on the training labels. These values serve until there are enough of those."""

    cost: float = 1.0
    names: float = 0.3
    context: float = CONTEXT_WEIGHT
    lexical: float = LEXICAL_WEIGHT
    parents: float = 0.0
    cooccurrence: float = 0.0


@dataclass(frozen=True)
class NameExamples:
    """Made-up examples: each category's name, its last level alone, and its keywords."""

    texts: list[str]
    categories: np.ndarray
    weights: np.ndarray
    parents: np.ndarray  # by category: equal for siblings


def make_name_examples(names: Sequence[str], keywords: Sequence[Sequence[str]]) -> NameExamples:
    rows: list[tuple[str, int, float]] = []
    for category, (name, words) in enumerate(zip(names, keywords, strict=True)):
        levels = [_as_words(level) for level in category_levels(name)]
        phrases = dict.fromkeys([" ".join(levels), levels[-1]])
        rows += [(phrase, category, 1 / len(phrases)) for phrase in phrases]
        rows += [(query_key(word), category, KEYWORD_WEIGHT / len(words)) for word in words]
    texts, categories, weights = zip(*rows, strict=True)
    parents = np.unique([query_key(category_levels(name)[0]) for name in names], return_inverse=True)[1]
    return NameExamples(list(texts), np.array(categories), np.array(weights, np.float32), parents)


def _as_words(level: str) -> str:
    """`card_arrival` and `CardArrival` both become "card arrival"."""
    return query_key(re.sub(r"_|(?<=[a-z])(?=[A-Z][a-z])", " ", level)) or level


@dataclass(frozen=True)
class Problem:
    labelled: Views
    indicators: np.ndarray  # (labelled, categories), true where people gave the category
    names: NameExamples
    named: Views  # of the hints' texts
    pool: Views  # pool queries, in random order
    labelled_in_pool: np.ndarray | None = None  # the rows of `pool` that are among the labelled queries

    def take(self, rows: np.ndarray) -> "Problem":
        return replace(self, labelled=self.labelled.take(rows), indicators=self.indicators[rows])

    @cached_property
    def rows(self) -> Views:
        """The labelled queries, then the hints."""
        return stack_views([self.labelled, self.named])

    @cached_property
    def lexical_gram(self) -> np.ndarray:
        return gram(self.rows.lexical)

    @cached_property
    def signs(self) -> np.ndarray:
        named = self.names.categories[:, None] == np.arange(self.indicators.shape[1])
        return np.where(np.vstack([self.indicators, named]), np.float32(1), np.float32(-1))

    @cached_property
    def row_weights(self) -> np.ndarray:
        return np.concatenate([np.ones(len(self.indicators), np.float32), self.names.weights])

    def costs(self, hyperparameters: Hyperparameters) -> np.ndarray:
        """(rows, categories), as the solver takes them."""
        return np.float32(hyperparameters.cost) * self.row_weights[:, None] * np.ones_like(self.signs)

    def features(self, hyperparameters: Hyperparameters) -> Features:
        return self.rows.blend(hyperparameters.context, hyperparameters.lexical)

    def prior(self, hyperparameters: Hyperparameters) -> tuple[np.ndarray, np.ndarray]:
        """The model before any label: each category's cosine to its hints, standardised over the pool.

        The SVM is pulled towards this model instead of towards zero. Returns coefficients on `rows`, and a bias.
        """
        coefficients = np.zeros_like(self.signs)
        hint_rows = np.arange(len(self.indicators), len(coefficients))
        coefficients[hint_rows, self.names.categories] = self.names.weights
        named = self.named.blend(hyperparameters.context, hyperparameters.lexical)
        directions = named.combination(coefficients[hint_rows])
        background = self.pool.take(slice(BACKGROUND_ROWS)).blend(hyperparameters.context, hyperparameters.lexical)
        scores = directions.margins(background.then(named) if len(background) < len(named) else background)
        lengths = np.sqrt(np.square(directions.dense).sum(axis=0) + np.square(directions.lexical).sum(axis=0))
        scale = hyperparameters.names / np.maximum(scores.std(axis=0), LEAST_SPREAD * lengths + 1e-2)
        return coefficients * scale, NO_EVIDENCE - scale * scores.mean(axis=0)

    def mixing(self, hyperparameters: Hyperparameters, indicators: np.ndarray) -> np.ndarray:
        """(categories, categories): how far evidence for one counts for its siblings and its usual companions."""
        others = ~np.eye(indicators.shape[1], dtype=bool)
        siblings = (self.names.parents[:, None] == self.names.parents) & others
        given = sparse.csr_array(indicators.astype(np.float32))
        companions = (given.T @ given).toarray() * others / (indicators.sum(axis=0)[:, None] + 2)
        related = (
            hyperparameters.parents * siblings / np.sqrt(1 + siblings.sum(axis=0))
            + hyperparameters.cooccurrence * companions
        )
        return (~others + related).astype(np.float32)


def related(model: LinearModel, mixing: np.ndarray) -> LinearModel:
    return model.shifted(-NO_EVIDENCE).mixed(mixing).shifted(NO_EVIDENCE)
