"""People's answers on the random sample, and how many pool queries each one stands for.

A query keeps its lottery number for good. So after an import it is a member if it was one before, or is one now, and
its chance is the larger of the two.
"""

from dataclasses import dataclass

import numpy as np

from pipeline.data.state.random_sample import RandomSample
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.state.voting import Categories

# After an import, the first few new members weigh as if there were this many, so that no one answer outweighs the rest.
FEWEST_NEW_MEMBERS = 15


@dataclass(frozen=True)
class SampleAnswers:
    """A fair sample of the pool queries that are neither gold nor trained on. It may be empty."""

    queries: np.ndarray
    weights: np.ndarray  # per query; times the counts, they weigh by traffic
    answers: list[Categories]  # blind, and by people
    behind: int  # answers still needed before the sample speaks for the latest imports too


def sample_answers(snapshot: Snapshot) -> SampleAnswers:
    chances, behind = member_chances(snapshot)
    blind = snapshot.labels.blind
    answered = [query for query in chances if query in blind]
    weights = 1 / np.array([chances[query] for query in answered], float)
    weights *= len(chances) / max(len(answered), 1)  # they stand for the skipped members too
    return SampleAnswers(np.array(answered, np.int64), weights, [blind[query] for query in answered], behind)


def member_chances(snapshot: Snapshot, with_handed_out: bool = False) -> tuple[dict[int, float], int]:
    """For each member that has been asked, the chance that it had; and `SampleAnswers.behind`."""
    pool, audited = snapshot.pool, snapshot.labels.audited
    members = snapshot.reserved - pool.gold
    sample = snapshot.random_sample.keeping(np.isin(snapshot.random_sample.queries, list(members)))
    carried = {query: chance for query, chance in pool.drawn.carried.items() if query in members and pool.has(query)}
    seen = np.isin(sample.queries, list(audited))
    # A file may come back with gaps, which count as skips.
    last = len(seen) if with_handed_out else np.flatnonzero(seen).max(initial=0)
    seen[:last] |= np.isin(sample.queries[:last], pool.drawn.handed_out)
    reach = sample.reach(seen)
    asked = np.flatnonzero(seen[:reach] | np.isin(sample.queries[:reach], list(carried)))
    behind = 0
    if carried.keys() - set(sample.queries[:reach].tolist()):
        new = np.flatnonzero(~np.isin(sample.queries, list(carried)))[:FEWEST_NEW_MEMBERS]
        behind = int((~seen[new]).sum())
        reach = max(reach, int(new.max(initial=0)) + 1)
    chances = sample.chances(sample.sizes[asked], reach)
    now = dict(zip(sample.queries[asked].tolist(), chances.tolist(), strict=True))
    return carried | {query: max(chance, carried.get(query, 0)) for query, chance in now.items()}, behind


def unasked(snapshot: Snapshot, sample: RandomSample) -> list[int]:
    """The members that still want an answer, in order."""
    closed = snapshot.pool.gold, snapshot.labels.combined, snapshot.labels.skipped
    return [query for query in sample.queries.tolist() if not any(query in each for each in closed)]
