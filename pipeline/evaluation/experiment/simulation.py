"""A simulated labeller: it answers from known labels, in memory, through the code that serves the screen."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from pipeline.data.state.labels import Categories
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.evaluation.held_out import HeldOut
from pipeline.labelling.picking import pick
from pipeline.numerics import metrics
from pipeline.training.stage import load_model
from stores.records import Answer, Entry

SMALLEST_ROUND = 50
ROUND_SHARE = 0.25  # of the labels so far: later labels change the model less, so it is retrained less often


def simulate(
    workspace: Workspace, snapshot: Snapshot, known: Mapping[int, Categories], strategy: str, budgets: Sequence[int]
) -> Iterator[Snapshot]:
    """The project as it would stand after each of the rising `budgets` of added labels. Give it a scratch workspace."""
    among = np.random.default_rng(snapshot.settings.seed).permutation(sorted(known))
    added = 0
    for budget in budgets:
        while added < budget:
            count = min(budget - added, max(SMALLEST_ROUND, int(ROUND_SHARE * added)))
            picked = pick(workspace, snapshot, count, strategy, among=among)
            snapshot = with_answers(snapshot, {query: known[query] for query in picked})
            added += count
        yield snapshot


def with_answers(snapshot: Snapshot, answers: Mapping[int, Categories]) -> Snapshot:
    entry = Entry(0, "simulated", tuple(Answer(query, "simulated", answer) for query, answer in answers.items()))
    return replace(snapshot, labels=snapshot.labels.after([entry]))


def with_settings(snapshot: Snapshot, **changes: object) -> Snapshot:
    return replace(snapshot, settings=snapshot.settings.changed(**changes))


def answers_on(workspace: Workspace, snapshot: Snapshot, test: HeldOut) -> np.ndarray:
    return load_model(workspace, snapshot).indicators(test.queries)


def score_on(workspace: Workspace, snapshot: Snapshot, test: HeldOut) -> metrics.Score:
    given = answers_on(workspace, snapshot, test)
    return metrics.mean_score(metrics.judge_scores(given, list(test.judges.values()), test.weights))
