"""Training on answers that are older than a category."""

from dataclasses import replace

import numpy as np

from pipeline.data.state.older_answers import older_answers
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.features.sample import load_sample, views_of_queries
from pipeline.features.views import stack_views
from pipeline.numerics.vectors import Rows, cluster_sums, unit_rows
from pipeline.training.problem import Problem
from pipeline.training.training_set import Example, TrainingSet

SORTING_ROUNDS = 3
SORTED_WEIGHT = 0.3  # of an answer that was sorted into a part by the model, where a person's has one


def with_known(snapshot: Snapshot, examples: TrainingSet) -> TrainingSet:
    """Tells each label, of `snapshot.training` and in that order, which categories it speaks of."""
    if not (older := older_answers(snapshot.labels)):
        return examples
    pairs = zip(snapshot.training, examples.examples, strict=False)
    labels = [example._replace(known=older[query].known) if query in older else example for query, example in pairs]
    return replace(examples, examples=[*labels, *examples.examples[len(labels) :]])


def with_split_answers(workspace: Workspace, snapshot: Snapshot, problem: Problem) -> Problem:
    """Until a person sees it again, an answer whose category was split trains the part that it is nearest to.

    `problem` has the labels of `snapshot.training`, and they stay first.
    """
    older, reserved = older_answers(snapshot.labels), snapshot.reserved
    queries = np.array([query for query, answer in older.items() if answer.split and query not in reserved], np.int64)
    if not len(queries):
        return problem
    column = {category: place for place, category in enumerate(snapshot.taxonomy.active)}
    row_of = {query: row for row, query in enumerate(snapshot.training)}
    views = views_of_queries(workspace, snapshot, load_sample(workspace, snapshot), queries)
    families = [tuple(column[each] for each in older[query].split) for query in queries.tolist()]
    doubtful = {row_of[query] for query in queries.tolist() if query in row_of}
    parts = np.empty(len(queries), int)
    for family in set(families):
        members = np.flatnonzero([each == family for each in families])
        anchors = _anchors(problem, family, doubtful)
        parts[members] = np.array(family)[_nearest_part(views.take(members).geometry, anchors)]

    labels, examples = problem.examples.labels, list(problem.examples.examples)
    added: dict[int, Example] = {}
    for place, (query, text) in enumerate(zip(queries.tolist(), workspace.queries().keys(queries), strict=True)):
        others = (column[each] for each in snapshot.training.get(query, ()) if each not in older[query].split)
        known = max(older[query].known, max(families[place]) + 1)
        example = Example(text, (int(parts[place]), *others), SORTED_WEIGHT, "machine", known)
        if query in row_of:
            examples[row_of[query]] = example
        else:
            added[place] = example
    rows = [problem.labelled, views.take(np.array(list(added), int)), problem.rows.take(slice(labels, None))]
    examples[labels:labels] = added.values()
    return replace(problem, examples=replace(problem.examples, examples=examples), rows=stack_views(rows))


def _anchors(problem: Problem, family: tuple[int, ...], doubtful: set[int]) -> Rows:
    """A row for each part: the direction of its name, its keywords and the answers given since."""
    examples = enumerate(problem.examples.examples)
    pairs = [
        (row, family.index(column))
        for row, example in examples
        for column in example.categories
        if column in family and row not in doubtful
    ]
    rows, parts = np.array(pairs).T
    return unit_rows(cluster_sums(problem.rows.take(rows).geometry, parts, len(family)))


def _nearest_part(rows: Rows, anchors: Rows) -> np.ndarray:
    """Each part's centre moves halfway to its members, so that a vague name still gathers a whole topic."""
    centres = anchors
    for _ in range(SORTING_ROUNDS):
        parts = (rows @ centres.T).argmax(axis=1)
        centres = unit_rows(anchors + unit_rows(cluster_sums(rows, parts, anchors.shape[0])))
    return parts
