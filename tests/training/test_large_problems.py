from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from pipeline import Project, UserError
from pipeline.data.settings import Settings
from pipeline.features.views import Views
from pipeline.numerics import linear
from pipeline.numerics.vectors import unit_rows
from pipeline.training import training_set
from pipeline.training.fitting import fit_linear
from pipeline.training.large import blocks
from pipeline.training.large.parts import TUNING_CATEGORIES, TUNING_LABELS, tuning_part
from pipeline.training.learners import choosing
from pipeline.training.one_vs_rest import fit_svm
from pipeline.training.problem import Hyperparameters, Problem
from pipeline.training.stage import load_model
from pipeline.training.training_set import Example, TrainingSet


def topics(categories, labels, width=32):
    """A problem whose categories are noisy points with a word each, and some unseen rows with their categories."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(categories, 32))

    def views(classes):
        rows = unit_rows(centres[classes] + rng.normal(size=(len(classes), 32)))[:, :width]
        words = np.where(rng.random(len(classes)) < 0.8, classes, rng.integers(categories, size=len(classes)))
        return Views(rows, rows, sparse.eye_array(categories, dtype=np.float32, format="csr")[words])

    given, unseen = rng.integers(categories, size=labels), rng.integers(categories, size=1000)
    examples = [Example(str(row), (each,)) for row, each in enumerate(given.tolist())]
    examples += [Example(str(each), (each,), origin="name") for each in range(categories)]
    pool = views(unseen)
    rows = views(np.concatenate([given, np.arange(categories)]))
    return Problem(TrainingSet(tuple(map(str, range(categories))), examples), rows, pool), unseen


@pytest.mark.parametrize("width", [32, 0])
@pytest.mark.parametrize(("categories", "labels"), [(40, 4000), (600, 1500)])
def test_blocks_are_as_accurate_as_the_whole_problem(categories, labels, width, monkeypatch):
    problem, truth = topics(categories, labels, width)

    def accuracy():
        return (fit_svm(problem, Hyperparameters()).margins(problem.pool.blend()).argmax(axis=1) == truth).mean()

    assert len(list(blocks.blocks_of(problem))) > 1
    in_blocks = accuracy()
    monkeypatch.setattr(blocks, "WHOLE_ROWS", 10**6)
    assert in_blocks > accuracy() - 0.015 > 0.4


def test_the_work_is_linear_in_categories():
    small, large = (
        sum(len(each.rows) * len(each.columns) for each in blocks.blocks_of(topics(categories, 100)[0]))
        for categories in (2000, 8000)
    )
    assert large < 4.4 * small


@pytest.mark.parametrize(("categories", "labels"), [(3, 5000), (100, 9000), (3000, 1000)])
def test_tuning_takes_a_bounded_part_whose_labels_keep_their_categories(categories, labels):
    problem = topics(categories, labels)[0]
    part = tuning_part(problem, 0).examples
    assert 100 < part.labels <= TUNING_LABELS and len(part.categories) <= TUNING_CATEGORIES
    for example in part.examples[: part.labels]:
        assert (int(part.categories[example.categories[0]]),) == problem.examples.examples[int(example.text)].categories


def test_a_few_more_labels_reuse_the_tuning_and_change_no_result():
    problem, kept = topics(20, 2100)[0], {}

    def keep(digest, build):
        return kept[digest] if digest in kept else kept.setdefault(digest, build())

    fit_linear(problem.take(np.arange(2090)), 0, fit_svm, keep=keep)
    again, afresh = fit_linear(problem, 0, fit_svm, keep=keep), fit_linear(problem, 0, fit_svm)
    assert len(kept) == 1
    assert np.array_equal(again.held_out_margins, afresh.held_out_margins)
    assert np.array_equal(again.linear.dense, afresh.linear.dense)
    first, *others = problem.examples.examples
    corrected = replace(problem.examples, examples=[first._replace(categories=()), *others])
    fit_linear(replace(problem, examples=corrected), 0, fit_svm, keep=keep)
    assert len(kept) == 2


def test_pruned_weights_are_stored_and_give_the_same_margins_in_the_graph(demo, monkeypatch):
    monkeypatch.setattr(linear, "MOST_DENSE_WEIGHTS", 0)
    monkeypatch.setattr(linear, "MOST_SPARSE_WEIGHTS", 3000)
    demo.categories.add("Sports\\Golf")
    demo.train()
    workspace = Project(demo.workspace.folder).workspace
    model, queries = load_model(workspace, workspace.snapshot()), np.arange(50)
    assert 2000 < model.classifier.linear.pruned.nnz <= 3000
    np.testing.assert_allclose(model.scores(queries)[0], model.classifier.margins(model.views(queries)), atol=0.01)
    assert len(model.predict([""])) == 1 and model.predict([]) == []


def test_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(training_set, "MOST_LABELS", 2)
    with pytest.raises(UserError, match="at most 2 labels"):
        TrainingSet.of([], [Example("a", ())] * 3)
    monkeypatch.setattr(choosing, "MOST_CELLS", 100)
    with pytest.raises(UserError, match="takes 20 labels"):
        fit_linear(topics(5, 30)[0], 0, choosing.learner_for(Settings(model="vector-space")))
