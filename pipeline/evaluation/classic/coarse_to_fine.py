"""One SVM for each top-level category, then one for each subcategory against its siblings alone."""

from dataclasses import replace

import numpy as np

from pipeline.evaluation.classic.interface import Predictor, Queries, Training
from pipeline.normalise import category_levels, query_key
from pipeline.numerics.svm import solve
from pipeline.training.learners.choosing import too_many_cells
from pipeline.training.one_vs_rest import fit_svm
from pipeline.training.problem import Problem
from pipeline.training.training_set import TrainingSet


def coarse_to_fine(training: Training) -> Predictor:
    """A category scores its parent's margin, less its distance behind the best sibling."""
    problem, hyperparameters, parents = training.problem, training.hyperparameters, _top_levels(training.problem)
    families = parents[:, None] == np.arange(parents.max() + 1)  # (categories, parents)
    lifted = [
        each._replace(categories=tuple(parents[list(each.categories)]), known=parents[:known].max(initial=-1) + 1)
        for each, known in zip(problem.examples.examples, problem.examples.known, strict=True)
    ]
    names = tuple(map(str, range(families.shape[1])))
    coarse = fit_svm(replace(problem, examples=TrainingSet(names, lifted)), hyperparameters)

    features, (prior, bias) = problem.features(hyperparameters), problem.prior(hyperparameters)
    kernel, in_family = features.kernel(), (training.indicators @ families)[:, parents]
    prior = prior.toarray()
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
    is_flat = len(set(_top_levels(problem))) == len(problem.examples.categories)
    return "Does not apply: no two categories share a top level." if is_flat else too_many_cells(problem)


def _top_levels(problem: Problem) -> np.ndarray:
    """By category: a number that is equal for those under one top level. Top levels are numbered as they appear."""
    tops = [query_key(category_levels(name)[0]) for name in problem.examples.categories]
    numbers = {top: number for number, top in enumerate(dict.fromkeys(tops))}
    return np.array([numbers[top] for top in tops])
