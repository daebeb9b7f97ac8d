"""What a person's Undo and Redo would act on. It comes from the log, so it survives a reload."""

from collections.abc import Collection
from dataclasses import dataclass

from pipeline.data.state.snapshot import Snapshot
from stores.records import LabelSource

ON_SCREEN: tuple[LabelSource, ...] = ("screen", "audit", "bulk", "review", "settled")


@dataclass(frozen=True)
class Step:
    number: int
    source: LabelSource
    queries: tuple[int, ...]
    categories: tuple[str, ...] | None  # None is a skip


def undoable_step(snapshot: Snapshot, labeler: str, sources: Collection[LabelSource] = ON_SCREEN) -> Step | None:
    """The person's latest step that stands."""
    labels = snapshot.labels
    standing = (number for number in reversed(range(len(labels.entries))) if number not in labels.undone)
    return next(filter(None, (_step(snapshot, number, labeler, sources) for number in standing)), None)


def redoable_step(snapshot: Snapshot, labeler: str, sources: Collection[LabelSource] = ON_SCREEN) -> Step | None:
    """The person's step that was undone last, unless they have saved another since."""
    labels = snapshot.labels
    for number in reversed(range(len(labels.entries))):
        if _step(snapshot, number, labeler, sources):
            break
        undone = labels.entries[number].undoes
        if undone is not None and undone in labels.undone and (step := _step(snapshot, undone, labeler, sources)):
            return step
    return None


def _step(snapshot: Snapshot, number: int, labeler: str, sources: Collection[LabelSource]) -> Step | None:
    """None unless it is the person's, and from one of the sources."""
    entry, taxonomy = snapshot.labels.entries[number], snapshot.taxonomy
    if entry.source not in sources or not entry.answers:
        return None
    if entry.answers[0].labeler != snapshot.labels.labeler_named(labeler):
        return None
    ids = entry.answers[0].categories
    names = None if ids is None else taxonomy.names(dict.fromkeys(map(taxonomy.follow, ids)))
    return Step(number, entry.source, tuple(answer.query for answer in entry.answers), names)
