"""The public data sets as projects, and what the benchmarks share in measuring them."""

import csv
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pipeline import Project
from pipeline.data.edits.answers import find_queries
from pipeline.data.settings import SETTINGS_FILE
from pipeline.data.state.labels import Categories
from pipeline.data.state.snapshot import Snapshot
from pipeline.evaluation.experiment.curves import mean_and_reach
from pipeline.normalise import query_key
from pipeline.training.classifier import Classifier, train_classifier
from pipeline.training.problem import Hyperparameters, Problem
from pipeline.training.stage import learner_for

SEEDS = (0, 1, 2)
Row = dict[str, Any]
Tables = Iterable[tuple[str, list[Row]]]
# The folder, the category list and the label column.
SINGLE_LABEL = {
    "Banking77": ("banking77", "categories.txt", "category"),
    "Magnetic": ("magnetic", "categories.txt", "category"),
    "Magnetic, 371": ("magnetic", "subcategories.txt", "subcategory"),
}


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path  # projects are kept here between runs, so that their texts are encoded once
    peer_python: Path | None
    sizes: tuple[int, ...]

    def having(self, *names: str) -> list[str]:
        """Those of the single-label data sets that are present. A download does not bring Magnetic."""
        return [name for name in names if (self.data / SINGLE_LABEL[name][0]).is_dir()]


def single_label_job(bench: Bench, name: str) -> tuple[Project, dict[int, Categories]]:
    """The training texts as an unlabelled pool, the test file as gold, and the training labels kept aside."""
    folder, categories, column = SINGLE_LABEL[name]
    source, place = bench.data / folder, bench.work / f"{folder}-{column}"
    if not (place / SETTINGS_FILE).exists():
        Project.init(place, source / categories, max_labels=1)
    project = Project(place)
    project.import_data(queries=source / "train.csv", gold=source / "test.csv")
    with (source / "train.csv").open(encoding="utf-8", newline="") as file:
        rows = [(row.get("text") or row["query"], row[column]) for row in csv.DictReader(file)]
    ids, snapshot = find_queries(project.workspace.queries(), [text for text, _ in rows]), project.workspace.snapshot()
    known = {ids[query_key(text)]: (snapshot.taxonomy.find(category),) for text, category in rows}
    return project, {query: answer for query, answer in known.items() if query not in snapshot.pool.gold}


def ablations(problem: Problem, snapshot: Snapshot) -> dict[str, Callable[[], Classifier]]:
    """The classifier with one ingredient taken out, or the transductive SVM put in."""
    settings = snapshot.settings
    train = partial(train_classifier, max_labels=settings.max_labels, seed=settings.seed)
    unnamed = replace(problem, names=replace(problem.names, weights=0 * problem.names.weights))
    return {
        "as shipped": partial(train, problem),
        "without names": partial(train, unnamed, fixed={"names": 0}),
        "without neighbours": partial(train, problem, fixed={"context": 0}),
        "without tf-idf": partial(train, problem, fixed={"lexical": 0}),
        "without parents and co-occurrence": partial(train, problem, fixed={"parents": 0, "cooccurrence": 0}),
        "without tuning": partial(train, problem, fixed=asdict(Hyperparameters())),
        "transductive": partial(train, problem, learner=learner_for(settings.changed(model="transductive-svm"))),
    }


def spread(values: Sequence[float]) -> str:
    """The mean over seeds, and half the width of its 95% interval."""
    mean, reach = mean_and_reach(values)
    return f"{mean:.3f}" if np.isnan(reach) else f"{mean:.3f} ±{reach:.3f}"


def by_columns(label: str, scores: dict[tuple[str, Any], list[float]], cell: Callable = spread) -> list[Row]:
    """A table from scores keyed by row and column."""
    rows: dict[str, Row] = {}
    for (row, column), values in scores.items():
        rows.setdefault(row, {label: row})[str(column)] = cell(values)
    return list(rows.values())


def mean_only(values: Sequence[float]) -> str:
    return f"{np.mean(values):.3f}"
