"""What changes to the category list leave behind: answers that are asked again, and proposals that were dismissed."""

from dataclasses import dataclass

from stores.transaction import Transaction


@dataclass(frozen=True)
class Dismissal:
    queries: tuple[int, ...] = ()  # the members of a proposed category
    categories: tuple[int, ...] = ()  # the one that was to be split, or the two that were to be merged


def asked_again(values: Transaction) -> dict[int, int]:
    """In the order of asking, each query with the length of the label log when it was asked."""
    return dict(values.get("asked-again", list[tuple[int, int]]) or [])


def put_asked_again(values: Transaction, asked: dict[int, int]) -> None:
    values.put("asked-again", list(asked.items()))


def dismissals(values: Transaction) -> list[Dismissal]:
    return values.get("dismissals", list[Dismissal]) or []


def put_dismissals(values: Transaction, dismissed: list[Dismissal]) -> None:
    values.put("dismissals", dismissed)
