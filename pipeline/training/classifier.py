"""Trains the whole classifier: tunes it, fits it, and calibrates it out of fold."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pipeline.features.space import Views
from pipeline.numerics.linear import LinearModel
from pipeline.training.calibration import Answers, Decision, fit_decision
from pipeline.training.one_vs_rest import fit_folds, fit_svm, folds_of
from pipeline.training.problem import Hyperparameters, Problem
from pipeline.training.tuning import tune

# A learner's model takes rows blended by the hyperparameters, and its margins should be on about the scale of an SVM's.
Learner = Callable[[Problem, Hyperparameters], LinearModel]


@dataclass(frozen=True)
class Classifier:
    hyperparameters: Hyperparameters
    model: LinearModel
    decision: Decision

    def margins(self, views: Views) -> np.ndarray:
        """(texts, categories)"""
        views = views.widened(max(views.lexical.shape[1], int(self.model.terms.max(initial=0)) + 1))
        return self.model.margins(views.blend(self.hyperparameters.context, self.hyperparameters.lexical))

    def answers(self, views: Views) -> Answers:
        return self.decision.answers(self.margins(views))


def train_classifier(
    problem: Problem, max_labels: int, seed: int, learner: Learner = fit_svm, fixed: dict[str, float] | None = None
) -> Classifier:
    hyperparameters = tune(problem, seed, fixed)
    rows, margins = held_out_margins(problem, hyperparameters, folds_of(len(problem.indicators), seed), learner)
    return Classifier(
        hyperparameters, learner(problem, hyperparameters), fit_decision(margins, problem.indicators[rows], max_labels)
    )


def held_out_margins(
    problem: Problem, hyperparameters: Hyperparameters, folds: list[np.ndarray], learner: Learner = fit_svm
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the folds, and each one's margins under a model that never saw it."""
    if not folds:
        return np.empty(0, int), np.empty((0, problem.indicators.shape[1]), np.float32)
    if learner is fit_svm:  # which can solve all folds at once
        return np.concatenate(folds), fit_folds(problem, hyperparameters, folds).margins(
            problem, hyperparameters, folds
        )
    features, every = problem.features(hyperparameters), np.arange(len(problem.indicators))
    parts = [
        learner(problem.take(np.delete(every, fold)), hyperparameters).margins(features.take(fold)) for fold in folds
    ]
    return np.concatenate(folds), np.concatenate(parts)
