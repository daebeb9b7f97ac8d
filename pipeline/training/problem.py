"""A training set in a feature space: the arrays that the learners work on."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from pipeline.features.views import CONTEXT_WEIGHT, LEXICAL_WEIGHT, Views
from pipeline.numerics.linear import Features, LinearModel, gram
from pipeline.numerics.vectors import with_values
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
    pool: bool = False  # whether the pool's shape corrects the SVM


@dataclass(frozen=True)
class Problem:
    examples: TrainingSet
    rows: Views  # one for each example
    pool: Views  # pool queries, in random order
    labelled_in_pool: np.ndarray | None = None  # the rows of `pool` that are among the labelled queries
    # By blend, the mean and spread of each name's scores over the pool. They do not depend on the labels.
    _name_scores: dict[tuple[float, float], tuple[np.ndarray, np.ndarray]] = field(default_factory=dict, init=False)

    def take(self, labels: np.ndarray) -> "Problem":
        """With only these labels. The examples from the category list stay."""
        rows = np.concatenate([labels, np.arange(self.examples.labels, len(self.rows))]).astype(int)
        part = replace(self, examples=self.examples.take(rows), rows=self.rows.take(rows))
        object.__setattr__(part, "_name_scores", self._name_scores)
        return part

    def without(self, labels: np.ndarray) -> "Problem":
        return self.take(np.delete(np.arange(self.examples.labels), labels))

    def with_categories(self, columns: np.ndarray) -> "Problem":
        """With only these categories, which are in rising order. All labels stay."""
        old, places = self.examples, {column: place for place, column in enumerate(columns.tolist())}
        rows = np.flatnonzero((np.arange(len(self.rows)) < old.labels) | (old.targets[:, columns].sum(axis=1) > 0))
        examples = [
            each._replace(categories=tuple(places[c] for c in each.categories if c in places), known=known)
            for each, known in zip(
                old.take(rows).examples, np.searchsorted(columns, old.known[rows]).tolist(), strict=True
            )
        ]
        names = tuple(old.categories[column] for column in places)
        return replace(self, examples=TrainingSet(names, examples), rows=self.rows.take(rows))

    @cached_property
    def labelled(self) -> Views:
        return self.rows.take(slice(self.examples.labels))

    @cached_property
    def indicators(self) -> np.ndarray:
        """(labels, categories), true where the category was given."""
        return self.indicators_of(slice(self.examples.labels))

    def indicators_of(self, rows: np.ndarray | slice) -> np.ndarray:
        """Some rows of `indicators`, without making the others."""
        return self.examples.targets[rows].toarray()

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

    def margins_of(self, rows: np.ndarray, model: LinearModel, hyperparameters: Hyperparameters) -> np.ndarray:
        features = self.rows.take(rows).blend(hyperparameters.context, hyperparameters.lexical)
        return self.as_answered(rows, model.margins(features))

    def features(self, hyperparameters: Hyperparameters) -> Features:
        return self.rows.blend(hyperparameters.context, hyperparameters.lexical)

    def background(self, hyperparameters: Hyperparameters) -> Features:
        """Enough of the pool to tell how its scores are spread."""
        return self.pool.take(slice(BACKGROUND_ROWS)).blend(hyperparameters.context, hyperparameters.lexical)

    def prior(self, hyperparameters: Hyperparameters) -> tuple[sparse.csr_array, np.ndarray]:
        """The model before any label: each category's cosine to its name and keywords, standardised over the pool.

        The SVM is pulled towards this model instead of towards zero. Returns coefficients on `rows`, and a bias.
        """
        examples, blend = self.examples, (hyperparameters.context, hyperparameters.lexical)
        is_name = np.arange(len(self.rows)) >= examples.labels
        coefficients = sparse.diags_array(examples.weights * is_name, format="csr") @ examples.targets
        if blend not in self._name_scores:
            names = self.rows.take(slice(examples.labels, None)).blend(*blend)
            directions, background = (
                names.combination(coefficients[examples.labels :]),
                self.background(hyperparameters),
            )
            missing = BACKGROUND_ROWS - len(background) if len(background) < len(names) else 0
            scores = directions.margins(background.then(names.take(slice(missing))))
            spread = np.maximum(scores.std(axis=0), LEAST_SPREAD * directions.lengths + 1e-2)
            self._name_scores[blend] = scores.mean(axis=0), spread
        mean, spread = self._name_scores[blend]
        scale = np.float32(hyperparameters.names) / spread
        return with_values(coefficients, coefficients.data * scale[coefficients.indices]), NO_EVIDENCE - scale * mean
