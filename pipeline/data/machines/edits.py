"""Storing machines' answers, withdrawing a source, and following a query that is merged or erased."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import replace

from pipeline.data.machines.standing import counts, no_such_source, source_name
from pipeline.normalise import query_key
from stores.machines import MachineAnswer, MachineBatch, append_batch, put_batch, read_batches
from stores.records import Answer
from stores.work import WorkTransaction


def store_imported(
    work: WorkTransaction, source: str, import_number: int, answers: Iterable[tuple[Answer, float | None]]
) -> None:
    """Each answer comes with its confidence."""
    stored = tuple(MachineAnswer(each.query, each.categories or (), confidence) for each, confidence in answers)
    known = len(work.categories())
    append_batch(work, MachineBatch(source_name(source), time.time(), stored, known, import_number=import_number))


def set_withdrawn(work: WorkTransaction, source: str, withdrawn: bool) -> None:
    """A source's imports are taken back with it, and brought back with it. Safe to repeat."""
    batches, imports = read_batches(work), work.imports()
    theirs = {number: each for number, each in enumerate(batches) if query_key(each.source) == query_key(source)}
    if not theirs:
        raise no_such_source(source, (each.source for each in batches))
    for number, batch in theirs.items():
        if counts(batch, imports) if withdrawn else batch.withdrawn:
            put_batch(work, number, replace(batch, withdrawn=withdrawn))
            if batch.import_number is not None:
                work.put_import(batch.import_number, replace(imports[batch.import_number], undone=withdrawn))


def withdrawn_sources(work: WorkTransaction) -> list[str]:
    return list({query_key(each.source): each.source for each in read_batches(work) if each.withdrawn}.values())


def move_machine_answers(work: WorkTransaction, moves: Mapping[int, int]) -> None:
    """`moves` gives each query's new id, or a negative number for one that is erased."""
    for number, batch in enumerate(read_batches(work)):
        if any(each.query in moves for each in batch.answers):
            moved = (replace(each, query=moves.get(each.query, each.query)) for each in batch.answers)
            put_batch(work, number, replace(batch, answers=tuple(each for each in moved if each.query >= 0)))
