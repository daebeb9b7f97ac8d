"""What the benchmarks share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.data.state.snapshot import Snapshot
from pipeline.evaluation.experiment.curves import mean_and_reach
from pipeline.training.classifier import Classifier, train_classifier
from pipeline.training.learners.choosing import learner_for
from pipeline.training.problem import Hyperparameters, Problem

SEEDS = (0, 1, 2)
Row = dict[str, Any]
Tables = Iterable[tuple[str, list[Row]]]


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path  # projects are kept here between runs, so that their texts are encoded once
    peer_python: Path | None
    sizes: tuple[int, ...]
    development: bool = False  # scores on part of the training files and KDD's odd lines, for choosing defaults

    def peer(self) -> Path:
        if self.peer_python is None:
            raise SystemExit("This part needs --peer-python; `make bench` sets one up.")
        return self.peer_python


def ablations(problem: Problem, snapshot: Snapshot) -> dict[str, Callable[[], Classifier]]:
    """The classifier with one ingredient taken out, or the transductive SVM put in."""
    settings = snapshot.settings
    train = partial(train_classifier, max_labels=settings.max_labels, seed=settings.seed)
    weightless = [each if each.origin == "person" else each._replace(weight=0) for each in problem.examples.examples]
    unnamed = replace(problem, examples=replace(problem.examples, examples=weightless))
    return {
        "as shipped": partial(train, problem),
        "without names": partial(train, unnamed, fixed={"names": 0}),
        "without neighbours": partial(train, problem, fixed={"context": 0}),
        "without tf-idf": partial(train, problem, fixed={"lexical": 0}),
        "without tuning": partial(train, problem, fixed=asdict(Hyperparameters())),
        "without the pool's shape": partial(train, problem, fixed={"pool": False}),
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
