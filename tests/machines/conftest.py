import pytest

from pipeline.project.demo import make_demo
from tests.mock_endpoint import MockEndpoint


@pytest.fixture
def elsewhere():
    """An endpoint that nobody named."""
    mock = MockEndpoint({})
    yield mock
    mock.close()


@pytest.fixture
def example(tmp_path):
    return make_demo(tmp_path / "example", encoder="none")


@pytest.fixture
def answers_of():
    """A machine's standing answers, as each query's category names."""

    def read(project, source="mock"):
        snapshot = project.workspace.snapshot()
        answers = snapshot.machines.of(source)
        texts = project.workspace.queries().texts(list(answers))
        return {
            text: list(snapshot.taxonomy.names(each.categories))
            for text, each in zip(texts, answers.values(), strict=True)
        }

    return read
