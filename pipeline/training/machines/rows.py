"""Adds machines' answers to the problem of people's labels."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from pipeline.data.machines.standing import StandingAnswer
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.features.sample import load_sample, views_of_queries
from pipeline.features.views import Views, stack_views
from pipeline.training.fitting import held_out_margins
from pipeline.training.machines.source_weight import SourceWeight
from pipeline.training.machines.weights import weigh
from pipeline.training.one_vs_rest import fit_svm
from pipeline.training.problem import Hyperparameters, Problem
from pipeline.training.training_set import ENOUGH_BY_PEOPLE, Example

Ids = TypeVar("Ids", int, np.ndarray)

MOST_ANSWERS = 10_000  # of all sources together
MOST_JUDGING_LABELS = 2000
FOLDS = 4
WEIGHT_WHILE_JUDGED = 0.2
NONE_MARGIN = -0.5  # "none applies" is the likeliest answer where no category reaches this


def with_machine_answers(
    workspace: Workspace, snapshot: Snapshot, problem: Problem
) -> tuple[Problem, dict[str, SourceWeight]]:
    """`problem` starts with `snapshot.training`. Its labels stay first, and a useless source adds none."""
    if not (sources := _usable(snapshot)):
        return problem, {}
    column = {category: place for place, category in enumerate(snapshot.taxonomy.active)}
    row_of = {query: row for row, query in enumerate(snapshot.training)}
    said = [(source, query, answer) for source, answers in sources.items() for query, answer in answers.items()]
    names, queries = np.array([each[0] for each in said], object), np.array([each[1] for each in said])
    examples = [
        Example(text, tuple(map(column.__getitem__, categories)), WEIGHT_WHILE_JUDGED, "machine", known)
        for text, (_, _, (categories, _, known_ids)) in zip(workspace.queries().keys(queries), said, strict=True)
        for known in [bisect_left(snapshot.taxonomy.active, known_ids)]
    ]
    views = views_of_queries(workspace, snapshot, load_sample(workspace, snapshot), queries)
    margins, peoples_model = _judge(problem, np.fromiter(row_of, np.int64), examples, views, queries)

    found, weights = {}, np.zeros(len(said))
    for source in sources:
        rows = np.flatnonzero(names == source)
        labels = [row_of.get(query) for query in queries[rows].tolist()]
        found[source], weights[rows] = weigh(
            [examples[row].categories for row in rows],
            margins[rows],
            [None if label is None else problem.examples.examples[label].categories for label in labels],
            None if peoples_model is None else peoples_model[rows],
        )
    kept = np.flatnonzero((weights > 0) & ~np.isin(queries, list(row_of)))
    weighted = [examples[row]._replace(weight=float(weights[row])) for row in kept]
    return _extended(problem, weighted, views.take(kept)), found


def _usable(snapshot: Snapshot) -> dict[str, dict[int, StandingAnswer]]:
    """Never the queries that scores rest on. Of a large source, those that people have checked and a fixed draw."""
    closed, sources = snapshot.reserved | snapshot.labels.skipped, {}
    for source, answers in snapshot.machines.by_source.items():
        free = (query for query, answer in answers.items() if answer.known and query not in closed)
        drawn = sorted(filter(snapshot.pool.has, free), key=lambda query: (query not in snapshot.training, _lot(query)))
        if kept := drawn[: MOST_ANSWERS // len(snapshot.machines.by_source)]:
            sources[source] = {query: answers[query] for query in sorted(kept)}
    return sources


def _judge(
    problem: Problem, labelled: np.ndarray, examples: list[Example], views: Views, queries: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """Margins for the machines' rows: from every answer but those on the same query, and from people's alone."""
    settings = Hyperparameters()
    chosen = np.lexsort((_lot(labelled), ~np.isin(labelled, queries)))[:MOST_JUDGING_LABELS]
    people, labelled = problem.take(chosen), labelled[chosen]
    unchecked = np.flatnonzero(~np.isin(queries, labelled))
    everyone = _extended(people, [examples[row] for row in unchecked], views.take(unchecked))
    all_queries = np.concatenate([labelled, queries[unchecked]])
    fold_of = _lot(all_queries) * FOLDS >> 32
    folds = [np.flatnonzero(fold_of == fold) for fold in np.unique(fold_of)]
    rows, margins = held_out_margins(everyone, settings, folds)
    place = {query: at for at, query in enumerate(all_queries[rows].tolist())}
    unseen = _with_none(margins[[place[query] for query in queries.tolist()]])
    if len(labelled) < ENOUGH_BY_PEOPLE:
        return unseen, None
    return unseen, _with_none(fit_svm(people, settings).margins(views.blend(settings.context, settings.lexical)))


def _extended(problem: Problem, examples: Sequence[Example], views: Views) -> Problem:
    labels, old = problem.examples.labels, problem.examples.examples
    return replace(
        problem,
        examples=replace(problem.examples, examples=[*old[:labels], *examples, *old[labels:]]),
        rows=stack_views([problem.labelled, views, problem.rows.take(slice(labels, None))]),
    )


def _with_none(margins: np.ndarray) -> np.ndarray:
    return np.pad(margins, ((0, 0), (0, 1)), constant_values=NONE_MARGIN)


def _lot(queries: Ids) -> Ids:
    """A fixed number below 2^32 for each id, evenly spread (Fibonacci hashing)."""
    return queries * 2654435769 % 2**32
