"""Trains the whole classifier: tunes it, fits it, and calibrates it out of fold."""

from dataclasses import dataclass

import numpy as np

from pipeline.features.views import Views
from pipeline.model.decision import Decision
from pipeline.model.space import FeatureSpace
from pipeline.numerics.linear import LinearModel
from pipeline.training.calibration import fit_decision
from pipeline.training.fitting import Learner, fit_linear
from pipeline.training.one_vs_rest import fit_svm
from pipeline.training.problem import Hyperparameters, Problem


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
    fit = fit_linear(problem, seed, learner, fixed)
    decision = fit_decision(fit.held_out_margins, problem.indicators[fit.held_out], max_labels)
    return Classifier(fit.hyperparameters, fit.linear, decision)
