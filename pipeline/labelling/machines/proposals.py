"""Machines' answers as a card shows them."""

from dataclasses import dataclass

from pipeline.data.state.snapshot import Snapshot


@dataclass(frozen=True)
class MachineProposal:
    source: str
    categories: tuple[str, ...]
    confidence: float | None


def proposals_on(snapshot: Snapshot, query: int) -> tuple[MachineProposal, ...]:
    answers = snapshot.machines.on(query).items()
    return tuple(
        MachineProposal(name, snapshot.taxonomy.names(each.categories), each.confidence) for name, each in answers
    )


def proposed_categories(snapshot: Snapshot, query: int) -> set[int]:
    return {category for answer in snapshot.machines.on(query).values() for category in answer.categories}


def within_reach(chances: dict[int, float], snapshot: Snapshot, query: int, digits: int) -> dict[int, float]:
    """`chances` is by category, likeliest first. Those that a machine proposes move up until a digit picks them."""
    proposed = proposed_categories(snapshot, query)
    numbered = set(sorted(chances, key=lambda category: category not in proposed)[:digits])
    return dict(sorted(chances.items(), key=lambda each: each[0] not in numbered))
