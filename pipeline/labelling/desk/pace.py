"""How much is done, and how fast it goes."""

from dataclasses import dataclass
from itertools import pairwise

from pipeline.data.state.snapshot import Snapshot
from pipeline.labelling.desk.dealing import ONE_BY_ONE

RECENT_STEPS = 100
BREAK_SECONDS = 120  # a longer gap between two saves is a break, and does not count as labelling time


@dataclass(frozen=True)
class Pace:
    labeled: int
    per_minute: float | None
    traffic_checked: float | None = None  # the share that people have answered, where counts differ
    traffic_right: float | None = None  # an estimate, once there is a model


def pace_of(snapshot: Snapshot, labeler: str) -> Pace:
    """The speed is one person's, over their latest cards."""
    labels, times = snapshot.labels, []
    for step in reversed(range(len(labels.entries))):
        entry = labels.entries[step]
        if entry.source in ONE_BY_ONE and step not in labels.undone:
            times += [entry.time for each in entry.answers if each.labeler == labeler and each.categories is not None]
        if len(times) >= RECENT_STEPS:
            break
    gaps = [later - earlier for later, earlier in pairwise(times) if 0 < later - earlier < BREAK_SECONDS]
    checked = snapshot.pool.share_of(labels.combined) if len(snapshot.pool.frequent) else None
    return Pace(len(labels.combined), 60 * len(gaps) / sum(gaps) if len(gaps) > 1 else None, checked)
