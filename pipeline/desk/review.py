"""Looking back: the history, skipped queries, and labels that a cross-validated model disputes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from pipeline.algorithms.classifier import held_out_margins
from pipeline.algorithms.one_vs_rest import folds_of
from pipeline.desk.finding import containing
from pipeline.normalise import query_key
from pipeline.stages.training import Model, training_problem
from pipeline.state.snapshot import Snapshot
from stores.queries import QueryTable
from stores.records import Answer, LabelSource

LABELS_FOR_DOUBT = 20
LEAST_DISPUTE = 0.4  # by how much the model must prefer a category that was not given


@dataclass(frozen=True)
class PastAnswer:
    step: int
    step_size: int  # the answers that undoing the step takes back
    time: float
    source: LabelSource
    labeler: str
    query: int
    text: str
    categories: tuple[str, ...] | None  # None is a skip
    is_latest: bool


@dataclass(frozen=True)
class Dispute:
    query: int
    text: str
    given: tuple[str, ...]
    suggested: str
    probability: float


def history(snapshot: Snapshot, table: QueryTable, words: str, limit: int, only_skipped: bool) -> list[PastAnswer]:
    """Newest first. The words are sought in the query, the categories and the labeller's name."""
    labels, sought = snapshot.labels, query_key(words).split()
    in_text = {word: containing(table, word) for word in sought}

    def names(answer: Answer) -> tuple[str, ...] | None:
        current = None if answer.categories is None else snapshot.taxonomy.current(answer.categories)
        return None if current is None else snapshot.taxonomy.names(current)

    def matches(answer: Answer) -> bool:
        if only_skipped and answer.query not in labels.skipped:
            return False
        if answer.categories is not None and names(answer) is None:  # all its categories are retired
            return False
        about = query_key(" ".join([answer.labeler, *(names(answer) or ())]))
        return all(in_text[word][answer.query] or word in about for word in sought)

    def described(step: int, answer: Answer) -> PastAnswer:
        entry, text = labels.entries[step], table.texts([answer.query])[0]
        latest = max(number for number, other in labels.live(answer.query) if other.labeler == answer.labeler)
        origin = step, len(entry.answers), entry.time, entry.source, answer.labeler
        return PastAnswer(*origin, answer.query, text, names(answer), step == latest)

    return list(islice((described(step, answer) for step, answer in _newest_first(snapshot) if matches(answer)), limit))


def disputes(model: Model, table: QueryTable) -> list[Dispute]:
    """The strongest first. Only training labels are judged, so the random sample is never bent towards the model."""
    snapshot = model.snapshot
    if len(snapshot.training) < LABELS_FOR_DOUBT:
        return []
    problem, queries = training_problem(model.workspace, snapshot)[0], list(snapshot.training)
    folds = folds_of(len(queries), snapshot.settings.seed, every_row=True)
    rows, margins = held_out_margins(problem, model.classifier.recipe, folds)
    probabilities, marks = model.classifier.decision.probabilities(margins), problem.marks[rows]
    rivals = probabilities * ~marks
    gaps = rivals.max(axis=1) - (probabilities * marks).max(axis=1)
    found = []
    for place in np.argsort(-gaps)[: (gaps >= LEAST_DISPUTE).sum()]:
        query, rival = queries[rows[place]], int(rivals[place].argmax())
        given, suggested = snapshot.taxonomy.names(snapshot.training[query]), model.category_names[rival]
        found.append(Dispute(query, table.texts([query])[0], given, suggested, float(rivals[place, rival])))
    return found


def is_reviewed(snapshot: Snapshot, query: int) -> bool:
    live = snapshot.labels.live(query)
    return bool(live) and snapshot.labels.entries[live[-1][0]].source in ("review", "settled")


def _newest_first(snapshot: Snapshot) -> Iterator[tuple[int, Answer]]:
    labels = snapshot.labels
    for step in reversed(range(len(labels.entries))):
        if step not in labels.undone:
            yield from ((step, answer) for answer in labels.entries[step].answers)
