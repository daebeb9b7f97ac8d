"""One SVM for each top-level category, then one for each subcategory against its siblings alone."""

from dataclasses import replace

import numpy as np

from pipeline.evaluation.classic.interface import Predictor, Queries, Training
from pipeline.numerics.svm import solve
from pipeline.training.one_vs_rest import fit_svm
from pipeline.training.problem import Problem


def coarse_to_fine(training: Training) -> Predictor:
    """A category scores its parent's margin, less its distance behind the best sibling."""
    problem, hyperparameters, parents = training.problem, training.hyperparameters, training.problem.names.parents
    families = parents[:, None] == np.arange(parents.max() + 1)  # (categories, parents)
    hints = replace(problem.names, categories=parents[problem.names.categories], parents=np.arange(families.shape[1]))
    coarse = fit_svm(replace(problem, indicators=problem.indicators @ families, names=hints), hyperparameters)

    features, (prior, bias) = problem.features(hyperparameters), problem.prior(hyperparameters)
    kernel, in_family = features.kernel(), (training.indicators @ families)[:, parents]
    costs = problem.costs(hyperparameters) * in_family
    solution = solve(kernel, problem.signs, costs, kernel(prior) + bias)
    fine = features.combination(prior + solution.coefficients).shifted(bias)

    def scores(queries: Queries) -> np.ndarray:
        rows = queries.views.blend(hyperparameters.context, hyperparameters.lexical)
        margins = fine.margins(rows)
        best = np.column_stack([margins[:, family].max(axis=1) for family in families.T])
        return (coarse.margins(rows) - best)[:, parents] + margins

    return scores


def has_no_levels(problem: Problem) -> str | None:
    is_flat = len(set(problem.names.parents)) == problem.indicators.shape[1]
    return "Does not apply: no two categories share a top level." if is_flat else None
