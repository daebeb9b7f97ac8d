from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from pipeline.features.views import Views, stack_views
from pipeline.numerics.vectors import unit_rows
from pipeline.training import one_vs_rest
from pipeline.training.fitting import fit_linear
from pipeline.training.learners.pool_shape import pool_can_help
from pipeline.training.one_vs_rest import fit_inductive_svm, fit_svm
from pipeline.training.problem import Hyperparameters, Problem
from pipeline.training.training_set import Example, TrainingSet

CATEGORIES = 30
EVEN, ZIPF = np.ones(CATEGORIES), 1 / np.arange(1, CATEGORIES + 1)


def log_of(sizes, seed, labels=45):
    """A problem with random labels and vague names, and unseen queries with their categories."""
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(CATEGORIES, 32))

    def views(classes):
        rows = unit_rows(centres[classes] + rng.normal(size=(len(classes), 32)))
        return Views(rows, rows, sparse.csr_array((len(rows), 1), dtype=np.float32))

    given, pooled, unseen = (rng.choice(CATEGORIES, count, p=sizes / sizes.sum()) for count in (labels, 2000, 3000))
    examples = [Example("", (each,)) for each in given.tolist()]
    examples += [Example("", (each,), origin="name") for each in range(CATEGORIES)]
    rows = stack_views([views(given), views(np.arange(CATEGORIES))])
    problem = Problem(TrainingSet(tuple(map(str, range(CATEGORIES))), examples), rows, views(pooled))
    return problem, views(unseen).blend(), unseen


def answered(problem, *categories):
    old = problem.examples
    changed = [Example("", each) for each in categories]
    return replace(problem, examples=replace(old, examples=changed + old.examples[len(changed) :]))


@pytest.mark.parametrize(("sizes", "least_gain"), [(EVEN, 0.05), (ZIPF, 0)])
@pytest.mark.parametrize("seed", range(3))
def test_the_pool_pays_whether_sizes_are_even_or_not(sizes, least_gain, seed):
    problem, unseen, truth = log_of(sizes, seed)
    pooled, plain = (
        fit_linear(problem, 0, learner).linear.margins(unseen).argmax(axis=1)
        for learner in (fit_svm, fit_inductive_svm)
    )
    assert (pooled == truth).mean() > (plain == truth).mean() + least_gain
    assert (pooled == 0).mean() == pytest.approx((truth == 0).mean(), abs=0.04)


def test_margins_keep_their_scale():
    problem, unseen, _ = log_of(EVEN, 0)
    pooled, plain = (fit_svm(problem, Hyperparameters(pool=pool)).margins(unseen) for pool in (True, False))
    assert pooled.max(axis=1).mean() == pytest.approx(plain.max(axis=1).mean(), abs=0.02)


def test_the_labels_decide_whether_the_pool_has_a_say():
    problem = log_of(EVEN, 0)[0]
    assert pool_can_help(problem)
    assert not pool_can_help(answered(problem, (0, 1)))
    assert not pool_can_help(answered(problem, *[()] * 10))
    assert not any(pool_can_help(log_of(EVEN, 0, labels)[0]) for labels in (0, 10, 200))


def test_held_out_labels_overrule_a_harmful_correction(monkeypatch):
    problem = log_of(EVEN, 0, labels=100)[0]
    assert fit_linear(problem, 0, fit_svm).hyperparameters.pool
    monkeypatch.setattr(one_vs_rest, "shaped_by_pool", lambda model, _, tuned: model.scaled(-1 if tuned.pool else 1))
    assert not fit_linear(problem, 0, fit_svm).hyperparameters.pool


def test_thousands_of_worthless_machine_answers_change_little():
    problem, unseen, truth = log_of(EVEN, 0, labels=2060)
    old, rng = problem.examples, np.random.default_rng(0)
    guesses = [Example("", (each,), 0.002, "machine") for each in rng.integers(CATEGORIES, size=2000).tolist()]
    mixed = replace(problem, examples=replace(old, examples=old.examples[:60] + guesses + old.examples[2060:]))
    alone, with_guesses = (
        (fit_linear(each, 0, fit_svm).linear.margins(unseen).argmax(axis=1) == truth).mean()
        for each in (problem.take(np.arange(60)), mixed)
    )
    assert with_guesses > alone - 0.02
