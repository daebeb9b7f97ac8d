"""Scores each machine beside the project's model, on the held-out queries that the machine has answered."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from pipeline.data.state.indicators import indicators_of
from pipeline.data.state.snapshot import Snapshot
from pipeline.errors import UserError
from pipeline.evaluation.held_out import HeldOut, held_out
from pipeline.numerics.metrics import Interval, Judged
from pipeline.training.machines.source_weight import SourceWeight
from pipeline.training.stage import TrainedModel

FEWEST_SCORED = 10


@dataclass(frozen=True)
class SourceScore:
    """F1, which is accuracy where each query has one category, with 95% intervals."""

    on: str  # "gold" or "random sample"
    queries: int
    f1: float
    f1_interval: Interval
    model_f1: float
    model_f1_interval: Interval


@dataclass(frozen=True)
class SourceReport:
    name: str
    answers: int
    training: SourceWeight | None  # None while none of its answers can be trained on
    score: SourceScore | None  # None while people have answered too few of its held-out queries


def source_reports(model: TrainedModel, snapshot: Snapshot) -> list[SourceReport]:
    """`snapshot` may be later than the model's, as long as the categories in use are the same."""
    return [
        SourceReport(name, len(answers), model.summary.machines.get(name), _score(name, model, snapshot))
        for name, answers in snapshot.machines.by_source.items()
    ]


def _score(source: str, model: TrainedModel, snapshot: Snapshot) -> SourceScore | None:
    answers, seed = snapshot.machines.of(source), snapshot.settings.seed
    for whole in _tests(snapshot):
        test = _keeping(whole, np.isin(whole.queries, list(answers)))
        if len(test.queries) >= FEWEST_SCORED and test.judges:
            given = indicators_of(snapshot, (answers[query].categories for query in test.queries.tolist()))
            (its, its_interval), (ours, interval) = (
                test.score(given, seed),
                test.score(model.indicators(test.queries), seed),
            )
            return SourceScore(test.source, len(test.queries), its.f1, its_interval, ours.f1, interval)
    return None


def _tests(snapshot: Snapshot) -> Iterator[HeldOut]:
    """Gold and then the random sample, since `suggest` never sends gold queries."""
    without_gold = replace(snapshot, pool=replace(snapshot.pool, judges=[]))
    for each in (snapshot, without_gold) if snapshot.pool.judges else (snapshot,):
        with suppress(UserError):
            yield held_out(each)


def _keeping(test: HeldOut, kept: np.ndarray) -> HeldOut:
    place = np.cumsum(kept) - 1
    judges = {
        name: Judged(place[judge.rows[rows]], judge.truth[rows])
        for name, judge in test.judges.items()
        if (rows := kept[judge.rows]).any()
    }
    return HeldOut(test.queries[kept], judges, None if test.weights is None else test.weights[kept])
