"""Trains the whole classifier: tunes it, fits it, and calibrates it out of fold."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pipeline.algorithms.calibration import Answers, Decision, fit_decision
from pipeline.algorithms.linear import LinearModel
from pipeline.algorithms.one_vs_rest import fit_folds, fit_svm, folds_of
from pipeline.algorithms.problem import Problem, Recipe
from pipeline.algorithms.space import Views
from pipeline.algorithms.tuning import tune

# A learner's model takes rows blended by the recipe, and its margins should be on about the scale of an SVM's.
Learner = Callable[[Problem, Recipe], LinearModel]


@dataclass(frozen=True)
class Classifier:
    recipe: Recipe
    model: LinearModel
    decision: Decision

    def margins(self, views: Views) -> np.ndarray:
        """(texts, categories)"""
        views = views.widened(max(views.lexical.shape[1], int(self.model.terms.max(initial=0)) + 1))
        return self.model.margins(views.blend(self.recipe.context, self.recipe.lexical))

    def answers(self, views: Views) -> Answers:
        return self.decision.answers(self.margins(views))


def train_classifier(
    problem: Problem, max_labels: int, seed: int, learner: Learner = fit_svm, fixed: dict[str, float] | None = None
) -> Classifier:
    recipe = tune(problem, seed, fixed)
    rows, margins = held_out_margins(problem, recipe, folds_of(len(problem.marks), seed), learner)
    return Classifier(recipe, learner(problem, recipe), fit_decision(margins, problem.marks[rows], max_labels))


def held_out_margins(
    problem: Problem, recipe: Recipe, folds: list[np.ndarray], learner: Learner = fit_svm
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the folds, and each one's margins under a model that never saw it."""
    if not folds:
        return np.empty(0, int), np.empty((0, problem.marks.shape[1]), np.float32)
    if learner is fit_svm:  # which can solve all folds at once
        return np.concatenate(folds), fit_folds(problem, recipe, folds).margins(problem, recipe, folds)
    features, every = problem.features(recipe), np.arange(len(problem.marks))
    parts = [learner(problem.take(np.delete(every, fold)), recipe).margins(features.take(fold)) for fold in folds]
    return np.concatenate(folds), np.concatenate(parts)
