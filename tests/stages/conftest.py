import pytest

from pipeline.demo import EXAMPLE


@pytest.fixture(scope="session")
def example_answers():
    rows = (line.split("\t") for line in (EXAMPLE / "queries.tsv").read_text(encoding="utf-8").splitlines())
    return {query: categories for query, *categories in rows}
