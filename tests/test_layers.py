"""Imports run one way: labeling_ui -> pipeline -> stores, and downwards through the folders of pipeline."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UNSAFE_FORMATS = {"pickle", "joblib", "shelve", "marshal"}
FORBIDDEN = {
    "stores": {"pipeline", "labeling_ui", "streamlit", *UNSAFE_FORMATS},
    "pipeline": {"labeling_ui", "lmdb", "streamlit", *UNSAFE_FORMATS},
    "pipeline/model": {"stores"},
    "pipeline/numerics": {"stores", "pipeline.files"},
    "pipeline/reports": {"pipeline.data.workspace"},
    "labeling_ui": {"stores.work", "stores.derived", "stores.environment", "lmdb", *UNSAFE_FORMATS},
}
# Each may import only those after it.
ORDER = [
    *("cli", "project", "reports", "evaluation", "labelling", "clusters", "prediction", "training", "features"),
    *("data", "model", "files", "numerics", "partitions", "progress", "normalise", "arguments", "errors"),
]
MOST_FILES_IN_A_FOLDER = 14


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def module_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


SOURCES = {module_of(path): path for path in (ROOT / "pipeline").rglob("*.py") if module_of(path) != "pipeline"}


def modules_used_by(module):
    for name in imported(SOURCES[module]):
        if name.startswith("pipeline."):
            yield name if name in SOURCES else name.rpartition(".")[0]


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_a_layer_imports_only_what_it_may(layer):
    imports = [(path.name, name) for path in (ROOT / layer).rglob("*.py") for name in imported(path)]
    assert imports
    barred = tuple(f"{module}." for module in FORBIDDEN[layer])
    assert [(file, name) for file, name in imports if f"{name}.".startswith(barred)] == []


def test_folders_import_only_those_below_them():
    def place(module):
        return ORDER.index(module.split(".")[1])

    assert {module.split(".")[1] for module in SOURCES} == set(ORDER)
    assert [
        (module, used) for module in SOURCES for used in modules_used_by(module) if place(used) < place(module)
    ] == []


def test_no_modules_import_each_other():
    assert list(TopologicalSorter({module: set(modules_used_by(module)) for module in SOURCES}).static_order())


def test_no_folder_is_a_heap():
    sizes = {path.parent: len(list(path.parent.glob("[!_]*.py"))) for path in SOURCES.values()}
    assert [folder for folder, size in sizes.items() if size > MOST_FILES_IN_A_FOLDER] == []
