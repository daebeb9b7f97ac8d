"""Asking again the earlier answers that a new category may change."""

import numpy as np

from pipeline.data.state.older_answers import OlderAnswer, older_answers, waiting_again
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.training.stage import TrainedModel, load_model
from stores.list_changes import put_asked_again

LEAST_CHANCE = 0.2
QUERIES_AT_ONCE = 2000


def ask_again(workspace: Workspace, snapshot: Snapshot, count: int) -> list[int]:
    """Queues up to `count` more of them, likeliest first, and returns those."""
    with workspace.work.read() as work:
        waiting = waiting_again(work, snapshot.labels)
    older = older_answers(snapshot.labels)
    queries = [query for query in older if query not in waiting and _may_be_asked(snapshot, query)]
    if not queries or not count:
        return []
    model = load_model(workspace, snapshot)
    chunks = (queries[start : start + QUERIES_AT_ONCE] for start in range(0, len(queries), QUERIES_AT_ONCE))
    chances = np.concatenate([_chances_of_change(model, chunk, older) for chunk in chunks])
    likeliest = np.argsort(-chances, kind="stable")[:count]
    asked = [queries[row] for row in likeliest if chances[row] >= LEAST_CHANCE]
    if asked:
        with workspace.work.write() as work:
            waiting = waiting_again(work, workspace.snapshot_in(work).labels)
            put_asked_again(work.values, waiting | dict.fromkeys(asked, len(snapshot.labels.entries)))
    return asked


def _may_be_asked(snapshot: Snapshot, query: int) -> bool:
    """A skip since the latest category ends the asking. A settlement is changed only on the Review page."""
    labels, latest = snapshot.labels, snapshot.taxonomy.categories[snapshot.taxonomy.active[-1]]
    is_closed = query in labels.settled or query in snapshot.pool.gold or not snapshot.pool.has(query)
    return not is_closed and labels.live(query)[-1][0] < latest.steps_before


def _chances_of_change(model: TrainedModel, queries: list[int], older: dict[int, OlderAnswer]) -> np.ndarray:
    """The highest probability among the later categories. An answer whose category was split is always in doubt."""
    probabilities = model.scores(queries)[1]
    is_later = np.arange(probabilities.shape[1]) >= np.array([older[query].known for query in queries])[:, None]
    floors = [LEAST_CHANCE * bool(older[query].split) for query in queries]
    return (probabilities * is_later).max(axis=1) + floors
