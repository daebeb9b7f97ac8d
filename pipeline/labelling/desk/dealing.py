"""Who gets which query: the queue in its order, with the random sample and second opinions mixed in."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from pipeline.data.state.sample_answers import unasked
from pipeline.data.state.snapshot import Snapshot

HAND = 4  # the card on screen, and those ready behind it
LEASE_SECONDS = 150  # browsers wake a hidden tab only once a minute
SPARE_DRAWS = 1000  # more than all hands hold
ONE_BY_ONE = ("screen", "audit")


@dataclass(frozen=True)
class Lease:
    queries: list[int]
    second_opinions: set[int]
    until: float


class Dealer:
    """A seat is one browser tab. No query is in two seats' hands at once."""

    def __init__(self) -> None:
        self._leases: dict[str, Lease] = {}
        self._dealing = threading.RLock()

    def in_hand(self) -> set[int]:
        with self._dealing:
            self._leases = {seat: lease for seat, lease in self._leases.items() if lease.until > time.monotonic()}
            return {query for lease in self._leases.values() for query in lease.queries}

    def leave(self, seat: str) -> None:
        with self._dealing:
            self._leases.pop(seat, None)

    def deal(
        self,
        snapshot: Snapshot,
        seat: str,
        labeler: str,
        held: Sequence[int],
        unsaved: Sequence[int],
        waiting: Sequence[int],
        has_picked: bool,
    ) -> list[int]:
        """The `held` queries that still want an answer, then new ones.

        `unsaved` queries are answered, but their answers are still on the way. Until the first queries have
        been picked, a hand stays short rather than take others.
        """
        labeler = snapshot.labels.labeler_named(labeler)
        with self._dealing:
            earlier = self._leases.pop(seat, None)
            seconds = earlier.second_opinions if earlier else set()
            others = self.in_hand()
            wanted = [
                query
                for query in (*held, *unsaved)
                if query in waiting or _wants_answer(snapshot, query, labeler, query in seconds)
            ]
            hand = [query for query in held if query in wanted and query not in others]
            taken = others | {*held, *unsaved}
            turn = _answered_by(snapshot, labeler) + len(wanted)
            while len(hand) < HAND:
                offers = chain(_due(snapshot, labeler, turn), waiting, _rest(snapshot, labeler) if has_picked else ())
                query = next((each for each in offers if each not in taken), None)
                if query is None:
                    break
                hand.append(query)
                taken.add(query)
                turn += 1
                if snapshot.labels.standing(query) and query not in waiting:
                    seconds.add(query)
            self._leases[seat] = Lease([*hand, *unsaved], seconds, time.monotonic() + LEASE_SECONDS)
            return hand


def in_random_sample(snapshot: Snapshot, query: int) -> bool:
    return query in snapshot.reserved and query not in snapshot.pool.gold


def _wants_answer(snapshot: Snapshot, query: int, labeler: str, is_second_opinion: bool) -> bool:
    standing = snapshot.labels.standing(query)
    unanswered = labeler not in standing if is_second_opinion else not standing
    is_decided = query in snapshot.labels.settled or query in snapshot.pool.gold
    return unanswered and snapshot.pool.has(query) and not is_decided


def _answered_by(snapshot: Snapshot, labeler: str) -> int:
    labels = snapshot.labels
    return sum(
        entry.source in ONE_BY_ONE and step not in labels.undone and answer.labeler == labeler
        for step, entry in enumerate(labels.entries)
        for answer in entry.answers[:1]
    )


def _due(snapshot: Snapshot, labeler: str, turn: int) -> Iterator[int]:
    """The queries, if any, that go before the queue on a person's card number `turn`."""
    audit, overlap = snapshot.settings.audit_share, snapshot.settings.overlap
    if _falls_due(turn, audit):
        yield from unasked(snapshot, snapshot.random_sample)
    elif _falls_due(turn - math.floor(turn * audit), overlap / (1 - audit)):
        yield from _answered_by_one_other(snapshot, labeler)


def _falls_due(turn: int, share: float) -> bool:
    """True on evenly spaced turns, `share` of them in all."""
    return math.floor((turn + 1) * share) > math.floor(turn * share)


def _answered_by_one_other(snapshot: Snapshot, labeler: str) -> Iterator[int]:
    labels = snapshot.labels
    for step in reversed(range(len(labels.entries))):
        if labels.entries[step].source == "screen" and step not in labels.undone:
            for query in (answer.query for answer in labels.entries[step].answers if answer.labeler != labeler):
                standing = labels.standing(query)
                if len(standing) == 1 and query in snapshot.training and _wants_answer(snapshot, query, labeler, True):
                    yield query


def _rest(snapshot: Snapshot, labeler: str) -> Iterator[int]:
    """Keeps the screen from running dry when picking is late, has failed, or has nothing left to pick."""
    labels = snapshot.labels
    drawn = snapshot.pool.sample(len(labels.history) + len(snapshot.reserved) + SPARE_DRAWS, snapshot.settings.seed)
    yield from drawn[snapshot.is_open(drawn)].tolist()
    yield from unasked(snapshot, snapshot.random_sample)
    yield from (query for query in sorted(labels.skipped) if _wants_answer(snapshot, query, labeler, True))
