"""Changes every record that names a query, when the query is merged into another or erased."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pipeline.data.machines.edits import move_machine_answers
from stores.records import ImportRows, Queue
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
            work.put_import_rows(number, _used_segments(replace(rows, queries=queries).keeping(queries != ERASED)))
    sample = work.sample()
    handed_out, released = (tuple(q for q in each if q not in moves) for each in (sample.handed_out, sample.released))
    carried = {query: chance for query, chance in sample.carried.items() if query not in moves}
    work.put_sample(replace(sample, handed_out=handed_out, released=released, carried=carried))
    move_machine_answers(work, moves)
    queue = work.queue()
    waiting = tuple(query for query in queue.waiting if query not in moves)
    work.put_queue(Queue(waiting, {query: arm for query, arm in queue.arms.items() if query not in moves}))


def _used_segments(rows: ImportRows) -> ImportRows:
    """A segment's name goes with the last of its queries."""
    used = set() if rows.segments is None else set(np.unique(rows.segments).tolist())
    return replace(rows, segment_names=tuple(name * (at in used) for at, name in enumerate(rows.segment_names)))
