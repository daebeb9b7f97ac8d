"""A training set in a feature space: the arrays that the learners work on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pipeline.features.views import CONTEXT_WEIGHT, LEXICAL_WEIGHT, Views
from pipeline.numerics.linear import Features, gram
from pipeline.training.training_set import TrainingSet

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


@dataclass(frozen=True)
class Problem:
    examples: TrainingSet
    rows: Views  # one for each example
    pool: Views  # pool queries, in random order
    labelled_in_pool: np.ndarray | None = None  # the rows of `pool` that are among the labelled queries

    def take(self, labels: np.ndarray) -> "Problem":
        """With only these labels. The examples from the category list stay."""
        rows = np.concatenate([labels, np.arange(self.examples.labels, len(self.rows))]).astype(int)
        return replace(self, examples=self.examples.take(rows), rows=self.rows.take(rows))

    @cached_property
    def labelled(self) -> Views:
        return self.rows.take(slice(self.examples.labels))

    @property
    def indicators(self) -> np.ndarray:
        """(labels, categories), true where the category was given."""
        return self.examples.indicators[: self.examples.labels]

    @cached_property
    def lexical_gram(self) -> np.ndarray:
        return gram(self.rows.lexical)

    @cached_property
    def signs(self) -> np.ndarray:
        return np.where(self.examples.indicators, np.float32(1), np.float32(-1))

    def costs(self, hyperparameters: Hyperparameters) -> np.ndarray:
        """(rows, categories), as the solver takes them."""
        return np.float32(hyperparameters.cost) * self.examples.weights[:, None] * self.examples.speaks_of

    def as_answered(self, rows: np.ndarray, margins: np.ndarray) -> np.ndarray:
        """These labels' margins, with nothing speaking for a category that came after the answer."""
        return np.where(np.arange(margins.shape[1]) < self.examples.known[rows, None], margins, np.float32(NO_EVIDENCE))

    def features(self, hyperparameters: Hyperparameters) -> Features:
        return self.rows.blend(hyperparameters.context, hyperparameters.lexical)

    def background(self, hyperparameters: Hyperparameters) -> Features:
        """Enough of the pool to tell how its scores are spread."""
        return self.pool.take(slice(BACKGROUND_ROWS)).blend(hyperparameters.context, hyperparameters.lexical)

    def prior(self, hyperparameters: Hyperparameters) -> tuple[np.ndarray, np.ndarray]:
        """The model before any label: each category's cosine to its name and keywords, standardised over the pool.

        The SVM is pulled towards this model instead of towards zero. Returns coefficients on `rows`, and a bias.
        """
        labels = self.examples.labels
        coefficients = self.examples.indicators * self.examples.weights[:, None]
        coefficients[:labels] = 0
        names = self.rows.take(slice(labels, None)).blend(hyperparameters.context, hyperparameters.lexical)
        directions, background = names.combination(coefficients[labels:]), self.background(hyperparameters)
        scores = directions.margins(background.then(names) if len(background) < len(names) else background)
        scale = hyperparameters.names / np.maximum(scores.std(axis=0), LEAST_SPREAD * directions.lengths + 1e-2)
        return coefficients * scale, NO_EVIDENCE - scale * scores.mean(axis=0)
