"""Trains the whole classifier: the linear model, and then the decision on its held-out margins."""

from dataclasses import dataclass

import numpy as np

from pipeline.features.views import Views
from pipeline.model.decision import Answers, Decision, Outcome
from pipeline.model.signals import SignalReader
from pipeline.model.space import FeatureSpace
from pipeline.numerics.linear import LinearModel
from pipeline.training.deciding.fitting import fit_deciding, read_signals
from pipeline.training.deciding.precision import CheckedAnswers
from pipeline.training.fitting import Keeper, Learner, fit_linear
from pipeline.training.one_vs_rest import fit_svm
from pipeline.training.problem import Hyperparameters, Problem


@dataclass(frozen=True)
class Classifier:
    """Tuning and picking score thousands of stored views with it. Texts are answered by the graph that it writes."""

    hyperparameters: Hyperparameters
    linear: LinearModel
    reader: SignalReader
    decision: Decision
    held_out: CheckedAnswers

    def head(self, space: FeatureSpace) -> bytes:
        """`space` is the one that the classifier was trained in."""
        from pipeline.model.graphs.head import head_graph  # ONNX's builder is slow to import

        blend = self.hyperparameters.context, self.hyperparameters.lexical
        return head_graph(space, self.linear, self.reader, self.decision, *blend)

    def margins(self, views: Views) -> np.ndarray:
        """(texts, categories)"""
        return self.linear.margins(views.blend(self.hyperparameters.context, self.hyperparameters.lexical))

    def outcome(self, views: Views) -> Outcome:
        return self.decision.outcome(self.margins(views), read_signals(self.reader, views))

    def probabilities(self, views: Views) -> np.ndarray:
        return self.outcome(views).probabilities

    def answers(self, views: Views) -> Answers:
        return self.decision.answers(self.margins(views), read_signals(self.reader, views))

    def indicators(self, views: Views) -> np.ndarray:
        return self.answers(views).indicators(len(self.linear.bias))


def train_classifier(
    problem: Problem,
    max_labels: int,
    seed: int,
    learner: Learner = fit_svm,
    fixed: dict[str, float] | None = None,
    is_logged: np.ndarray | None = None,
    keep: Keeper = lambda digest, build: build(),
) -> Classifier:
    """`is_logged` tells which labels are on queries of the log, and not only in a label file; by default all."""
    fit = fit_linear(problem, seed, learner, fixed, keep)
    return Classifier(fit.hyperparameters, fit.linear, *fit_deciding(problem, fit, max_labels, is_logged))
