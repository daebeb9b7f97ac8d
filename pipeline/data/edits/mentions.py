"""Changes every record that names a query, when the query is merged into another or erased."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from stores.records import Queue
from stores.work import WorkTransaction

ERASED = -1


def move_mentions(work: WorkTransaction, moves: Mapping[int, int]) -> None:
    """`moves` gives each query's new id, or ERASED."""
    for number, entry in enumerate(list(work.log())):
        if any(answer.query in moves for answer in entry.answers):
            moved = (replace(answer, query=moves.get(answer.query, answer.query)) for answer in entry.answers)
            answers = {(each.query, each.labeler): each for each in moved if each.query != ERASED}
            work.redact(number, replace(entry, answers=tuple(answers.values())))
    for number in range(len(work.imports())):
        rows = work.import_rows(number)
        if len(places := np.flatnonzero(np.isin(rows.queries, list(moves)))):
            queries = rows.queries.copy()
            queries[places] = [moves[query] for query in queries[places].tolist()]
            work.put_import_rows(number, replace(rows, queries=queries).keeping(queries != ERASED))
    queue = work.queue()
    waiting = tuple(query for query in queue.waiting if query not in moves)
    work.put_queue(Queue(waiting, {query: arm for query, arm in queue.arms.items() if query not in moves}))
