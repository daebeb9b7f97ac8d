"""Trains the whole classifier: tunes it, fits it, and calibrates it out of fold."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pipeline.features.views import Views
from pipeline.model.decision import Decision
from pipeline.model.space import FeatureSpace
from pipeline.numerics.linear import LinearModel
from pipeline.training.calibration import fit_decision
from pipeline.training.one_vs_rest import fit_folds, fit_svm, folds_of
from pipeline.training.problem import Hyperparameters, Problem
from pipeline.training.tuning import tune

# A learner's model takes rows blended by the hyperparameters, and its margins should be on about the scale of an SVM's.
Learner = Callable[[Problem, Hyperparameters], LinearModel]


@dataclass(frozen=True)
class Classifier:
    hyperparameters: Hyperparameters
    linear: LinearModel
    decision: Decision

    def head(self, space: FeatureSpace) -> bytes:
        """The graph that a model runs. `space` is the one that the classifier was trained in."""
        from pipeline.model.graphs.head import head_graph  # ONNX's builder is slow to import

        lexical = self.hyperparameters.lexical if space.centres else 1
        return head_graph(space, self.linear, self.decision, self.hyperparameters.context, lexical)

    def margins(self, views: Views) -> np.ndarray:
        """(texts, categories). Tuning and picking score thousands of stored views, which need no graph."""
        return self.linear.margins(views.blend(self.hyperparameters.context, self.hyperparameters.lexical))

    def probabilities(self, views: Views) -> np.ndarray:
        return self.decision.probabilities(self.margins(views))

    def indicators(self, views: Views) -> np.ndarray:
        return self.decision.answers(self.margins(views)).indicators(len(self.linear.bias))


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
        return np.concatenate(folds), fit_folds(problem, hyperparameters, folds).margins
    features, every = problem.features(hyperparameters), np.arange(len(problem.indicators))
    parts = [
        learner(problem.take(np.delete(every, fold)), hyperparameters).margins(features.take(fold)) for fold in folds
    ]
    return np.concatenate(folds), np.concatenate(parts)
