from dataclasses import replace

import numpy as np
import pytest

from pipeline.data.settings import Settings
from pipeline.training.fitting import fit_linear
from pipeline.training.learners.choosing import LEARNERS, learner_for
from pipeline.training.one_vs_rest import fit_svm
from pipeline.training.problem import NO_EVIDENCE, Hyperparameters
from pipeline.training.stage import training_problem
from pipeline.training.training_set import TrainingSet


@pytest.fixture
def problem(demo):
    return training_problem(demo.workspace, demo.workspace.snapshot())


def with_labels(problem, change):
    old = problem.examples
    labels = [change(row, each) for row, each in enumerate(old.examples[: old.labels])]
    return replace(problem, examples=TrainingSet(old.categories, labels + old.examples[old.labels :]))


def before_the_last(problem, count, says_so=True):
    """As if the last categories were added after every answer."""
    known = len(problem.examples.categories) - count
    return with_labels(
        problem,
        lambda _, each: each._replace(
            categories=tuple(column for column in each.categories if column < known), known=known if says_so else None
        ),
    )


def test_a_later_category_is_as_in_a_project_with_no_labels(problem):
    pool = problem.pool.blend()
    later, unlabelled, refuted = (
        fit_svm(each, Hyperparameters()).margins(pool)[:, -3:]
        for each in (before_the_last(problem, 3), problem.take(np.arange(0)), before_the_last(problem, 3, False))
    )
    np.testing.assert_allclose(later, unlabelled, atol=0.1)
    assert (unlabelled - refuted).max() > 0.3


@pytest.mark.parametrize("model", LEARNERS)
def test_held_out_answers_are_not_judged_by_later_categories(problem, model):
    fit = fit_linear(before_the_last(problem, 3), 0, learner_for(Settings(model=model)))
    assert (fit.held_out_margins[:, -3:] <= NO_EVIDENCE).all() and fit.held_out_margins.max() > NO_EVIDENCE


@pytest.mark.parametrize(("people", "held_out"), [(16, 16), (15, 100)])
def test_a_machines_answers_are_held_out_only_while_peoples_are_too_few(problem, people, held_out):
    mixed = with_labels(problem, lambda row, each: each._replace(origin="person" if row < people else "machine"))
    assert mixed.examples.labels == 100
    assert sorted(fit_linear(mixed, 0, fit_svm).held_out) == list(range(held_out))
