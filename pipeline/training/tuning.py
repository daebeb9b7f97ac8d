"""Chooses the hyperparameters from the training labels, changing one at a time while held-out log loss falls."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pipeline.training.calibration import fit_curve
from pipeline.training.large.parts import tuning_part
from pipeline.training.one_vs_rest import FoldFit, fit_folds, folds_of
from pipeline.training.problem import Hyperparameters, Problem

LADDERS = {
    "cost": (0.1, 0.3, 1.0, 3.0, 10.0),
    "names": (0.0, 0.1, 0.3),
    "context": (0.0, 0.7, 2.0),
    "lexical": (0.4, 0.8),
}
NEED_EMBEDDINGS = ("context", "lexical")
FEWEST_ROWS = 16
# A change must win by this many standard errors, so that a few labels do not chase noise. The best cost differs
# most between data sets, so it moves on less.
COST_EVIDENCE, OTHER_EVIDENCE = 1.5, 2.5
# Holding out a category's only label leaves its name to answer, which makes a low cost look better than it is.
FIRST_COST = 3.0
# Context blurs the categories where each has few pool queries, and is not needed where each has many labels.
CONTEXT_POOL_ROWS, SMALL_POOL, CONTEXT_LABELS = 30, 3000, 30
LITTLE_CONTEXT, MORE_LEXICAL = 0.7, 0.8


@dataclass(frozen=True)
class _Attempt:
    hyperparameters: Hyperparameters
    fit: FoldFit
    losses: np.ndarray

    def beats(self, other: "_Attempt", standard_errors: float) -> bool:
        gains = other.losses - self.losses
        return bool(gains.mean() > standard_errors * gains.std() / np.sqrt(len(gains)) + 1e-4)


def _usual(problem: Problem) -> Hyperparameters:
    labels, categories = problem.examples.labels_worth, len(problem.examples.categories)
    if labels >= CONTEXT_LABELS * categories:
        return Hyperparameters(context=LITTLE_CONTEXT, lexical=MORE_LEXICAL)
    usual = Hyperparameters(cost=FIRST_COST) if problem.examples.labels >= FEWEST_ROWS else Hyperparameters()
    if len(problem.pool) < min(CONTEXT_POOL_ROWS * categories, SMALL_POOL):
        return replace(usual, context=LITTLE_CONTEXT, lexical=MORE_LEXICAL)
    return usual


def tune(problem: Problem, seed: int, fixed: dict[str, Any] | None = None) -> Hyperparameters:
    """Weights named in `fixed` keep the given value, which is how an ingredient is left out."""
    start = _changed(_usual(problem), fixed or {})
    if problem.examples.labels < FEWEST_ROWS or LADDERS.keys() <= (fixed or {}).keys():
        return start
    problem = tuning_part(problem, seed)
    if problem.examples.labels < FEWEST_ROWS:
        return start
    folds = folds_of(problem, seed)
    truth = problem.indicators[np.concatenate(folds)]

    def attempt(hyperparameters: Hyperparameters, fit: FoldFit) -> _Attempt:
        return _Attempt(hyperparameters, fit, fit_curve(fit.margins, truth)[1])

    best = attempt(start, fit_folds(problem, start, folds))
    for weight, ladder in LADDERS.items():
        if weight in (fixed or {}) or (weight in NEED_EMBEDDINGS and not problem.rows.embedding.shape[1]):
            continue
        place = ladder.index(getattr(start, weight))
        for values in (ladder[:place][::-1], ladder[place + 1 :]):
            for value in values:
                hyperparameters = _changed(best.hyperparameters, {weight: value})
                trial = attempt(hyperparameters, fit_folds(problem, hyperparameters, folds, best.fit))
                if not trial.beats(best, COST_EVIDENCE if weight == "cost" else OTHER_EVIDENCE):
                    break
                best = trial
            if getattr(best.hyperparameters, weight) != ladder[place]:
                break
    return best.hyperparameters


def _changed(hyperparameters: Hyperparameters, changes: dict[str, Any]) -> Hyperparameters:
    return replace(hyperparameters, **changes)
