import numpy as np
import pandas as pd
import pytest

from pipeline import Project

TOPICS = {"Away\\Flights": "flights", "Away\\Hotels": "hotels", "Home\\Recipes": "recipes", "Home\\Tennis": "tennis"}


@pytest.fixture(scope="session")
def truth():
    """1,500 queries and their categories, the commonest first. A fifth of them name the wrong topic."""
    rng, names = np.random.default_rng(0), list(TOPICS)
    real = rng.choice(names, 1500, p=[0.4, 0.3, 0.2, 0.1]).tolist()
    named = [name if rng.random() < 0.8 else rng.choice(names) for name in real]
    return {f"{TOPICS[word]} q{number}": name for number, (word, name) in enumerate(zip(named, real, strict=True))}


@pytest.fixture
def log(truth):
    return pd.DataFrame({"query": list(truth), "count": 30_000 // np.arange(1, len(truth) + 1)})


@pytest.fixture
def make(tmp_path):
    def project(queries, max_labels=1, **settings):
        made = Project.init(
            tmp_path / f"p{len(list(tmp_path.iterdir()))}", list(TOPICS), max_labels, "none", **settings
        )
        made.import_data(queries=queries)
        return made

    return project


@pytest.fixture
def answer(truth):
    def give(project, texts, known=truth):
        return project.import_data(labels=pd.DataFrame({"query": texts, "category": [known[each] for each in texts]}))[
            0
        ]

    return give
