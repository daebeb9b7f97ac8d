"""What every compared model looks like, and the decision rule that those with only scores share."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pipeline.data.settings import Settings
from pipeline.features.views import Views
from pipeline.training.calibration import fit_curve, fit_decision
from pipeline.training.learners.choosing import too_many_cells
from pipeline.training.learners.linear import svm_scale
from pipeline.training.one_vs_rest import folds_of
from pipeline.training.problem import Hyperparameters, Problem


@dataclass(frozen=True)
class Queries:
    texts: list[str]  # normalised
    views: Views

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: np.ndarray) -> "Queries":
        return Queries([self.texts[row] for row in rows], self.views.take(rows))


@dataclass(frozen=True)
class Training:
    problem: Problem
    hyperparameters: Hyperparameters  # as tuned for the SVM
    settings: Settings

    @property
    def texts(self) -> list[str]:
        """Of the labelled queries."""
        return self.problem.examples.texts[: self.problem.examples.labels]

    @property
    def labelled(self) -> Queries:
        return Queries(self.texts, self.problem.labelled)

    @property
    def examples(self) -> Queries:
        """The labelled queries, then the categories' names and keywords. So every category has a positive."""
        return Queries(self.problem.examples.texts, self.problem.rows)

    @property
    def indicators(self) -> np.ndarray:
        """(examples, categories)"""
        return self.problem.examples.indicators

    def without(self, rows: np.ndarray) -> "Training":
        return replace(self, problem=self.problem.without(rows))


Predictor = Callable[[Queries], np.ndarray]  # gives (queries, categories)
Fit = Callable[[Training], Predictor]


@dataclass(frozen=True)
class ComparedModel:
    fit: Fit  # its predictor gives true where a query gets a category
    features: str
    features_without_encoder: str
    obstacle: Callable[[Problem], str | None] = too_many_cells  # why it cannot run; answers at once


def with_decision(*scorers: Fit) -> Fit:
    """Turns scores into answers by the SVM's own kind of rule, learnt out of fold.

    Several scorers are settings of one model. The one with the least out-of-fold log loss is kept.
    """

    def fit(training: Training) -> Predictor:
        folds = folds_of(training.problem, training.settings.seed)
        truth = training.problem.indicators[np.concatenate([np.empty(0, int), *folds])]
        trials = [_held_out_scores(scorer, training, folds) for scorer in scorers]
        best = int(np.argmin([fit_curve(_rescaled(each, each), truth)[1].sum() for each in trials])) if folds else 0
        scores = scorers[best](training)
        background = trials[best] if folds else scores(training.examples)
        decision = fit_decision(_rescaled(trials[best], background), truth, training.settings.max_labels)
        return lambda queries: decision.answers(_rescaled(scores(queries), background)).indicators(truth.shape[1])

    return fit


def _held_out_scores(scorer: Fit, training: Training, folds: list[np.ndarray]) -> np.ndarray:
    parts = [scorer(training.without(fold))(training.labelled.take(fold)) for fold in folds]
    return np.concatenate([np.empty((0, training.indicators.shape[1])), *parts])


def _rescaled(scores: np.ndarray, background: np.ndarray) -> np.ndarray:
    factor, shift = svm_scale(background)
    return (factor * scores + shift).astype(np.float32)
