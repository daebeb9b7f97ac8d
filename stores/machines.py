"""Machines' answers. They share the store of people's work, since they were paid for, but never the label log."""

from dataclasses import dataclass

from stores.transaction import numbered
from stores.work import WorkTransaction

PART = "machines"
LENGTH = "machines-length"


@dataclass(frozen=True, slots=True)
class MachineAnswer:
    query: int
    categories: tuple[int, ...]  # empty for "none applies"
    confidence: float | None = None  # from 0 to 1, as the machine stated it


@dataclass(frozen=True)
class MachineBatch:
    """The answers in one file, or in one reply."""

    source: str
    time: float
    answers: tuple[MachineAnswer, ...]
    known: int  # how many category ids had been given out by then
    from_shortlist: bool = False  # the machine was shown only some of the categories
    import_number: int | None = None  # from 0; the batch counts for as long as that import stands
    withdrawn: bool = False


def read_batches(work: WorkTransaction) -> list[MachineBatch]:
    return [work.values.require(numbered(PART, number), MachineBatch) for number in range(_length(work))]


def put_batch(work: WorkTransaction, number: int, batch: MachineBatch) -> None:
    work.values.put(numbered(PART, number), batch)
    work.touch(PART)


def append_batch(work: WorkTransaction, batch: MachineBatch) -> None:
    number = _length(work)
    put_batch(work, number, batch)
    work.values.put(LENGTH, number + 1)


def _length(work: WorkTransaction) -> int:
    return work.values.get(LENGTH, int) or 0
