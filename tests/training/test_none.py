"""'None applies' as a class."""

import numpy as np
import pandas as pd
import pytest

from pipeline import Model, Project
from pipeline.training.stage import load_model

MISSING = ("Travel", "Money")


@pytest.fixture(scope="module")
def truth(example_answers):
    """Each query's first category, where the list lacks two whole branches."""
    return {text: [] if names[0].startswith(MISSING) else names[:1] for text, names in example_answers.items() if names}


def project_of(folder, truth, queries):
    project = Project.init(folder, sorted({name for names in truth.values() for name in names}), max_labels=1)
    project.import_data(queries=list(queries))
    return project


def answer(project, truth, texts):
    project.import_data(
        labels=pd.DataFrame({"text": texts, "label": [(truth[text] or ["(none)"])[0] for text in texts]})
    )


def test_it_is_learnt_from_picks_which_then_move_on(tmp_path, truth):
    project, picked = project_of(tmp_path / "project", truth, truth), []
    for _ in range(4):
        picked += project.select(50)
        answer(project, truth, picked[-50:])
    rest = [text for text in truth if text not in picked]
    is_none = np.array([not truth[text] for text in rest])
    assert np.mean([not truth[text] for text in picked[100:]]) < 1.2 * is_none.mean()
    for fast in (False, True):
        project.pack(tmp_path / "model", fast)
        said_none = np.array([not each.categories for each in Model.load(tmp_path / "model").predict(rest)])
        assert (said_none == is_none).mean() > 0.83 > 1.1 * (1 - is_none.mean())


def test_a_log_in_which_everything_has_a_category_never_gets_none(demo, example_answers):
    trained = load_model(demo.workspace, demo.workspace.snapshot())
    assert not trained.none_probabilities(trained.sample.queries).any()
    assert all(each.categories for each in demo.predict(["zzz qqq", "?", *example_answers]))


@pytest.mark.parametrize("log_is_covered", [True, False])
def test_examples_from_a_file_are_compared_with_the_log(tmp_path, truth, log_is_covered):
    covered, uncovered = ([text for text in truth if bool(truth[text]) == side] for side in (True, False))
    examples, log = covered[:300], covered[300:450] + ([] if log_is_covered else uncovered)
    project = project_of(tmp_path / "project", truth, log)
    answer(project, truth, examples)
    said_none = {each.text for each in project.predict(log) if not each.categories}
    if log_is_covered:
        assert not said_none
    else:
        assert len(said_none & set(uncovered)) > max(0.3 * len(uncovered), 3 * len(said_none - set(uncovered)))


def test_a_tiny_pool_puts_no_labelled_vector_in_the_model(tmp_path, truth):
    texts = list(truth)[:40]
    project = project_of(tmp_path / "project", truth, texts)
    answer(project, truth, texts)
    classifier = load_model(project.workspace, project.workspace.snapshot()).classifier
    assert classifier.decision.none_weights and classifier.reader.regions is None
