"""One SVM for each top-level category, then one for each subcategory against its siblings alone."""

from dataclasses import replace

import numpy as np

from pipeline.algorithms.one_vs_rest import fit_svm
from pipeline.algorithms.problem import Problem
from pipeline.algorithms.svm import solve
from pipeline.classic.interface import Predictor, Queries, Training


def coarse_to_fine(training: Training) -> Predictor:
    """A category scores its parent's margin, less its distance behind the best sibling."""
    problem, recipe, parents = training.problem, training.recipe, training.problem.hints.parents
    families = parents[:, None] == np.arange(parents.max() + 1)  # (categories, parents)
    hints = replace(problem.hints, categories=parents[problem.hints.categories], parents=np.arange(families.shape[1]))
    coarse = fit_svm(replace(problem, marks=problem.marks @ families, hints=hints), recipe)

    features, (prior, bias) = problem.features(recipe), problem.prior(recipe)
    kernel, in_family = features.kernel(), (training.marks @ families)[:, parents]
    costs = problem.costs(recipe) * in_family
    solution = solve(kernel, problem.signs, costs, kernel(prior) + bias)
    fine = features.combination(prior + solution.coefficients).shifted(bias)

    def scores(queries: Queries) -> np.ndarray:
        rows = queries.views.blend(recipe.context, recipe.lexical)
        margins = fine.margins(rows)
        best = np.column_stack([margins[:, family].max(axis=1) for family in families.T])
        return (coarse.margins(rows) - best)[:, parents] + margins

    return scores


def has_no_levels(problem: Problem) -> str | None:
    is_flat = len(set(problem.hints.parents)) == problem.marks.shape[1]
    return "Does not apply: no two categories share a top level." if is_flat else None
