"""People's answers that a later category has overtaken, so that the model answers in their place."""

from dataclasses import replace

import numpy as np

from pipeline.data.state.older_answers import older_answers
from pipeline.data.state.snapshot import Snapshot
from pipeline.training.stage import TrainedModel


def overtaken(model: TrainedModel, snapshot: Snapshot) -> set[int]:
    """The queries for which the model gives a category that the person could not, and would not have ruled out.

    That is any later category after "none applies", and a part of the answer's own category after a split.
    """
    combined, active = snapshot.labels.combined, np.array(snapshot.taxonomy.active)
    older = older_answers(snapshot.labels)
    older = {query: each for query, each in older.items() if each.split or not combined[query]}
    if not older:
        return set()
    answers, found = model.answers(list(older)), set()
    for (query, answer), ranked, length in zip(older.items(), answers.ranked, answers.lengths, strict=True):
        later = active[ranked[:length][ranked[:length] >= answer.known]]
        if np.isin(later, answer.split).any() if answer.split else len(later):
            found.add(query)
    return found


def without_overtaken(model: TrainedModel, snapshot: Snapshot) -> Snapshot:
    """For reading people's answers where they come before the model's."""
    if not (gone := overtaken(model, snapshot)):
        return snapshot
    combined = {query: answer for query, answer in snapshot.labels.combined.items() if query not in gone}
    return replace(snapshot, labels=replace(snapshot.labels, combined=combined))


def as_listed_then(snapshot: Snapshot, queries: np.ndarray, given: np.ndarray) -> np.ndarray:
    """The model's answers for held-out queries, as they read in the list that people answered from.

    A part counts as the category that it was split from, and any other later category is left out.
    """
    taxonomy, pool = snapshot.taxonomy, snapshot.pool
    imports_before = np.array([taxonomy.categories[each].imports_before for each in taxonomy.active])
    older = older_answers(snapshot.labels)
    known = np.array([older[query].known if query in older else given.shape[1] for query in queries.tolist()])
    gold = [number for number, record in enumerate(pool.imports) if record.kind == "gold" and not record.undone]
    for number, judge in zip(gold, pool.judges, strict=True):  # the latest judge of a query decides
        named = [each for answer in set(judge.answers.values()) for each in taxonomy.current(answer) or ()]
        listed = (imports_before <= number) | (np.array(taxonomy.active) <= max(named, default=-1))
        known[np.isin(queries, list(judge.answers))] = listed.sum()
    is_later = np.arange(given.shape[1]) >= known[:, None]
    then = given & ~is_later
    for part in np.flatnonzero((given & is_later).any(axis=0)):
        wholes = np.isin(taxonomy.active, list(taxonomy.split_from(taxonomy.active[part])))
        then |= (given & is_later)[:, [part]] & wholes & ~is_later
    return then
