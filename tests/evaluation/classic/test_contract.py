"""What every compared model must do."""

from itertools import product

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.preprocessing import normalize

from pipeline import Project
from pipeline.evaluation.classic.interface import Queries, Training
from pipeline.evaluation.classic.kernel_svms import polynomial, rbf, substring_cosines
from pipeline.evaluation.classic.models import MODELS
from pipeline.features.sample import load_sample, views_of_texts
from pipeline.model.encoders.names import DEFAULT_ENCODER
from pipeline.training.problem import Hyperparameters
from pipeline.training.stage import training_problem

TOPICS = {"Living\\Travel": "flights", "Living\\Food": "recipes", "Computers\\Hardware": "laptops"}
UNUSED = "Sports\\Tennis"
BEFORE = ["cheap", "best", "new", "top", "good", "easy", "popular", "local"]
SINGLE = {f"{word} {topic}": [name] for word, (name, topic) in product(BEFORE, TOPICS.items())}
DOUBLE = {f"{word} flights recipes": ["Living\\Travel", "Living\\Food"] for word in BEFORE}
TESTED = ["great flights", "great recipes", "great laptops", "great flights recipes"]
ODD = ["?", "x", "日本語", "word " * 500 + "end"]

every_model = pytest.mark.parametrize("name", MODELS)
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    def make(categories, labels, max_labels, encoder="none"):
        project = Project.init(tmp_path_factory.mktemp("case") / "project", categories, max_labels, encoder)
        project.import_data(queries=[*SINGLE, *DOUBLE, *labels])
        for text, given in labels.items():
            project.label(text, given)
        workspace, snapshot = project.workspace, project.workspace.snapshot()
        problem, sample = training_problem(workspace, snapshot), load_sample(workspace, snapshot)
        queries = Queries(TESTED + ODD, views_of_texts(workspace, snapshot, sample, TESTED + ODD))
        return Training(problem, Hyperparameters(), snapshot.settings), queries

    return make


@pytest.fixture(scope="module", params=["none", DEFAULT_ENCODER])
def single_label(request, case):
    return case([*TOPICS, UNUSED], SINGLE, 1, request.param)


@pytest.fixture(scope="module")
def multi_label(case):
    return case([*TOPICS, UNUSED], SINGLE | DOUBLE, 2)


@pytest.fixture(scope="module")
def one_category(case):
    return case(["Travel"], {text: ["Travel"] * ("flights" in text) for text in SINGLE}, 1)


@pytest.fixture(scope="module", params=[["Travel"], ["Travel", "Food"]])
def no_negatives(request, case):
    return case(request.param, {text: ["Travel"] for text in SINGLE if "flights" in text}, 1)


@pytest.fixture(scope="module", params=[{}, {"cheap flights": []}, {"?!": ["+"]}])
def hardly_any_labels(request, case):
    return case(["+", "-"] if "?!" in request.param else list(TOPICS), request.param, 2)


def answers(name, training, queries):
    given = MODELS[name].fit(training)(queries)
    assert given.dtype == bool and given.shape == (len(queries), training.indicators.shape[1])
    assert given.sum(axis=1).max() <= training.settings.max_labels
    return [np.flatnonzero(row).tolist() for row in given]


@every_model
def test_it_learns_single_labels_beside_a_category_with_no_positives(name, single_label):
    assert answers(name, *single_label)[:3] == [[0], [1], [2]]


@every_model
def test_it_gives_two_categories_where_people_did(name, multi_label):
    assert answers(name, *multi_label)[2:4] == [[2], [0, 1]]


@every_model
def test_with_one_category_it_learns_when_none_applies(name, one_category):
    assert answers(name, *one_category)[:3] == [[0], [], []]


@every_model
def test_a_category_with_no_negatives_is_given(name, no_negatives):
    assert answers(name, *no_negatives)[0] == [0]


@every_model
def test_it_answers_with_hardly_any_labels(name, hardly_any_labels):
    assert len(answers(name, *hardly_any_labels)) == len(TESTED + ODD)


@every_model
def test_an_answer_depends_on_neither_the_run_nor_the_batch(name, multi_label):
    training, queries = multi_label
    assert answers(name, training, queries.take(np.array([3, 0]))) == answers(name, training, queries)[3::-3]


def test_string_kernels_follow_their_definitions():
    # " ab " and " abb " share " a", "ab" and "b "; with single characters, also two spaces, "a" and "b".
    assert substring_cosines(["ab"], ["abb"], 2, 2)[0, 0] == pytest.approx(3 / np.sqrt(3 * 4))
    assert substring_cosines(["ab"], ["abb"], 1, 2)[0, 0] == pytest.approx((3 + 7) / np.sqrt((3 + 6) * (4 + 9)))


def test_the_rbf_and_polynomial_kernels_follow_their_definitions(single_label):
    training, queries = single_label
    blend = queries.take(np.arange(len(TESTED))).views.blend()
    rows = normalize(sparse.hstack([blend.dense, blend.lexical]).astype(float))
    expected = {rbf: rbf_kernel(rows, gamma=0.5), polynomial: polynomial_kernel(rows, degree=2, gamma=0.5, coef0=0.5)}
    for kernel, values in expected.items():
        found = kernel(queries, queries, training.hyperparameters)
        assert found[: len(TESTED), : len(TESTED)] == pytest.approx(values, abs=1e-4)
