import pandas as pd
import pytest

from pipeline import Project

TOPICS = {
    "Pets": ["dog food", "puppy training", "dog grooming", "cat litter", "kitten vaccines", "dog collar"],
    "Flights": ["flights to rome", "airline tickets", "flights to paris", "airport flights", "flight deals"],
    "Recipes": ["pasta recipe", "chicken soup recipe", "cake recipe", "salad recipe", "bread recipe"],
    "Taxes": ["income tax form", "tax refund", "property tax", "tax deadline", "tax return"],
}
ENDINGS = ["", " online", " today", " guide", " tips", " help", " near me", " 2024"]


@pytest.fixture(scope="session")
def topic_of():
    return {start + ending: topic for topic, starts in TOPICS.items() for start in starts for ending in ENDINGS}


@pytest.fixture
def project_with(tmp_path, topic_of):
    """A project on four plain topics, with the real encoder."""

    def make(categories=None, **settings):
        project = Project.init(tmp_path / "topics", categories, max_labels=1, **settings)
        project.import_data(queries=list(topic_of))
        return project

    return make


@pytest.fixture
def answer():
    """Imports answers by text. None is "none applies"."""

    def give(project, answers, kind="labels"):
        rows = [(text, category or "(none)") for text, category in answers.items()]
        return project.import_data(**{kind: pd.DataFrame(rows, columns=["query", "category"])})

    return give
