"""Imports run one way: labeling_ui -> pipeline -> stores."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UNSAFE_FORMATS = {"pickle", "joblib", "shelve", "marshal"}
FORBIDDEN = {
    "stores": {"pipeline", "labeling_ui", "streamlit", *UNSAFE_FORMATS},
    "pipeline": {"labeling_ui", "lmdb", "streamlit", *UNSAFE_FORMATS},
    "pipeline/algorithms": {"stores", "pipeline.workspace", "pipeline.stages", "pipeline.formats", "pipeline.state"},
    "labeling_ui": {"stores.work", "stores.derived", "stores.environment", "lmdb", *UNSAFE_FORMATS},
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_a_layer_imports_only_what_it_may(layer):
    imports = [(path.name, name) for path in (ROOT / layer).rglob("*.py") for name in imported(path)]
    assert imports
    barred = tuple(f"{module}." for module in FORBIDDEN[layer])
    assert [(file, name) for file, name in imports if f"{name}.".startswith(barred)] == []
