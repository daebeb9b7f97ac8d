import numpy as np
import pytest
from scipy import sparse

from pipeline.features.views import Views, stack_views
from pipeline.numerics.svm import solve
from pipeline.numerics.vectors import unit_rows
from pipeline.training.learners import unlabelled_rows
from pipeline.training.learners.transductive import fit_transductive, joint_kernel, switch_labels
from pipeline.training.learners.unlabelled_rows import Unlabelled, candidates_of, first_rows, row_counts
from pipeline.training.one_vs_rest import fit_svm
from pipeline.training.problem import Hyperparameters, Problem
from pipeline.training.stage import training_problem
from pipeline.training.training_set import Example, TrainingSet
from stores.records import Category

CHOICES = ["top-clusters", "likely-positives", "random"]


def views_of(points):
    rows = unit_rows(np.column_stack([points, np.full(len(points), 2)]))
    return Views(rows, rows, sparse.csr_array((len(rows), 1), dtype=np.float32))


def two_bands(size, seed):
    """Two long bands with a gap between them."""
    rng = np.random.default_rng(seed)
    upper = rng.random(size) < 0.5
    return views_of(np.column_stack([rng.uniform(-1, 1, size), rng.normal(upper - 0.5, 0.05)])), upper


@pytest.fixture
def bands():
    """Each band is labelled once, towards opposite ends, so the plain boundary cuts across both."""
    labelled = views_of(np.array([[-0.4, 0.5], [0.4, -0.5]]))
    examples = TrainingSet.of([Category("a"), Category("b")], [Example("upper", (0,)), Example("lower", (1,))])
    return Problem(examples, stack_views([labelled, labelled]), two_bands(300, 0)[0])


@pytest.fixture
def problem(demo):
    return training_problem(demo.workspace, demo.workspace.snapshot())


def test_with_no_unlabelled_rows_it_is_the_plain_svm(problem):
    hyperparameters = Hyperparameters()
    pool = problem.pool.blend()
    plain = fit_svm(problem, hyperparameters).margins(pool)
    without, with_rows = (
        fit_transductive(problem, hyperparameters, Unlabelled("likely-positives", "positives", factor)).margins(pool)
        for factor in (0, 5)
    )
    np.testing.assert_allclose(without, plain, atol=1e-3)
    assert np.abs(with_rows - plain).max() > 0.1


@pytest.mark.parametrize("choice", CHOICES)
def test_it_finds_the_gap_that_the_labels_miss(bands, choice):
    test, upper = two_bands(1000, 1)
    hyperparameters = Hyperparameters(cost=10, names=0)
    plain, transductive = (
        ((model.margins(test.blend()).argmax(axis=1) == 0) == upper).mean()
        for model in (
            fit_svm(bands, hyperparameters),
            fit_transductive(bands, hyperparameters, Unlabelled(choice, "pool-share", 2)),
        )
    )
    assert plain < 0.85
    assert transductive > 0.99


def test_switching_changes_labels_but_keeps_their_share(bands):
    labelled, pool = bands.labelled.blend(), bands.pool.blend()
    rows = np.tile(np.arange(300)[:, None], 2)
    kernel, signs = joint_kernel(labelled.kernel(), labelled, pool, rows), bands.signs[:2]
    costs = np.full((302, 2), 10, np.float32)
    costs[202:, 1] = 0
    zeros = np.zeros_like(costs)
    start = np.vstack([solve(labelled.kernel(), signs, costs[:2], zeros[:2]).coefficients, zeros[2:]])
    solution, guesses = switch_labels(kernel, signs, costs, zeros, start, np.array([150, 70]))
    assert (guesses > 0).sum(axis=0).tolist() == [150, 70]
    assert (guesses[200:, 1] < 0).all() and not solution.coefficients[202:, 1].any()
    at_first = np.argsort(-kernel(start)[2:, 0])[:150]
    assert (guesses[at_first, 0] < 0).sum() > 10


def test_the_joint_kernel_gives_each_category_its_own_rows(problem):
    rng = np.random.default_rng(0)
    labelled, pool = problem.features(Hyperparameters()), problem.pool.blend()
    rows = rng.integers(len(pool), size=(7, 3))
    columns = rng.normal(size=(len(labelled) + 7, 3)).astype(np.float32)
    expected = [labelled.then(pool.take(rows)).kernel()(column) for rows, column in zip(rows.T, columns.T, strict=True)]
    np.testing.assert_allclose(joint_kernel(labelled.kernel(), labelled, pool, rows)(columns).T, expected, atol=1e-3)


def test_labelled_queries_are_never_unlabelled_rows(problem):
    def overlap(views):
        return len({row.tobytes() for row in views.embedding} & {row.tobytes() for row in problem.labelled.embedding})

    assert overlap(problem.pool) > 0
    assert overlap(candidates_of(problem)) == overlap(candidates_of(problem.take(np.arange(10)))) == 0


def test_the_number_of_rows_follows_the_setting_up_to_a_cap(bands):
    assert row_counts(bands, 100, Unlabelled("random", "positives", 3)).tolist() == [6, 6]
    assert row_counts(bands, 100, Unlabelled("random", "pool-share", 0.5)).tolist() == [25, 25]
    assert row_counts(bands, 100, Unlabelled("random", "pool-share", 1e9)).tolist() == [100, 100]
    assert row_counts(bands, 10**6, Unlabelled("random", "pool-share", 1)).max() == unlabelled_rows.MOST_ROWS


def test_each_choice_takes_the_rows_that_it_names():
    pool, upper = two_bands(400, 0)
    margins = (upper + np.random.default_rng(0).normal(0, 1, 400))[:, None].astype(np.float32)
    clustered, likely, at_random = (first_rows(pool, margins, choice, 50)[:, 0] for choice in CHOICES)
    assert upper[clustered].all() and not upper[likely].all()
    assert likely.tolist() == np.argsort(-margins[:, 0])[:50].tolist()
    assert 0.3 < upper[at_random].mean() < 0.7
