"""Picking by what is at stake: a query's count, times the chance that the model has it wrong."""

import math
from collections.abc import Sequence

import numpy as np

from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.training.stage import load_model

STAKE_SHARE = 0.7  # of the picks; the others teach the model about the tail
LEAST_ERROR = 0.05  # so that a very frequent query is checked however sure the model is
LEAST_TRAFFIC = 5e-5  # of the unanswered traffic; below it, a label is worth more for what it teaches
CANDIDATES_PER_PICK, FEWEST_CANDIDATES = 10, 1000


def pick_by_stake(
    workspace: Workspace, snapshot: Snapshot, count: int, waiting: Sequence[int], among: np.ndarray | None
) -> list[int]:
    """Its share of `count` picks, from the whole pool. None where counts are nearly equal.

    It pays no heed to whether a query is in the random sample, so what it leaves of the sample is still fair.
    """
    pool, labels = snapshot.pool, snapshot.labels
    earlier = len(snapshot.training) + len(waiting)
    count = math.ceil(STAKE_SHARE * (earlier + count)) - math.ceil(STAKE_SHARE * earlier)
    if not count or not len(pool.frequent):
        return []
    unanswered_traffic = (1 - pool.share_of(labels.combined)) * pool.total
    closed = [*labels.combined, *labels.skipped, *pool.gold, *pool.drawn.handed_out, *waiting]
    queries = pool.frequent[pool.occurrences[pool.frequent] >= LEAST_TRAFFIC * unanswered_traffic]
    queries = queries[~np.isin(queries, closed) & (among is None or np.isin(queries, among))]
    queries = queries[: max(FEWEST_CANDIDATES, CANDIDATES_PER_PICK * count)]
    if not len(queries):
        return []
    model = load_model(workspace, snapshot)
    sureness = model.picking_probabilities(model.views(queries), corrected=True).max(axis=1)
    stakes = pool.occurrences[queries] * (LEAST_ERROR + 1 - sureness)
    return queries[np.argsort(-stakes, kind="stable")[:count]].tolist()
