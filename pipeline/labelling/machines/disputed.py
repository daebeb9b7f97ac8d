"""The machine answers that people check first: those that the project's model disagrees with."""

from dataclasses import replace

import numpy as np

from pipeline.data.workspace import Workspace
from pipeline.training.stage import TrainedModel

MOST_COMPARED = 5000  # the commonest; each may have to be encoded


def disputed_queries(model: TrainedModel) -> list[int]:
    """By falling count, and then the closest calls first. A source that training ignores disputes nothing."""
    snapshot, weights = model.snapshot, model.summary.machines
    sources = [each for name, each in snapshot.machines.by_source.items() if name in weights and weights[name].weight]
    queries = np.array(snapshot.only_open(sorted({query for answers in sources for query in answers})), np.int64)
    queries = queries[np.argsort(-snapshot.pool.counts[queries], kind="stable")[:MOST_COMPARED]]
    if not len(queries):
        return []
    views, ids = model.views(queries), np.array(snapshot.taxonomy.active)
    disagrees = [
        any(not _agree(answers[query].categories, ids[given].tolist()) for answers in sources if query in answers)
        for query, given in zip(queries.tolist(), model.classifier.indicators(views), strict=True)
    ]
    order = np.lexsort((model.classifier.probabilities(views).max(axis=1), -snapshot.pool.counts[queries]))
    return queries[order][np.array(disagrees)[order]].tolist()


def queue_first(workspace: Workspace, queries: list[int]) -> None:
    with workspace.work.write() as work:
        queue = work.queue()
        waiting = dict.fromkeys([*workspace.snapshot_in(work).only_open(queries), *queue.waiting])
        work.put_queue(replace(queue, waiting=tuple(waiting)))


def _agree(first: tuple[int, ...], second: list[int]) -> bool:
    """Answers with several categories rarely match in full, so one in common is enough."""
    return not set(first).isdisjoint(second) if first else not second
