"""How far labellers agree, and where they do not."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

from pipeline.data.state.labels import Categories
from pipeline.data.state.snapshot import Snapshot
from stores.queries import QueryTable


@dataclass(frozen=True)
class CategoryAgreement:
    name: str
    agreement: float
    uses: int


@dataclass(frozen=True)
class Disagreement:
    query: int
    text: str
    answers: dict[str, tuple[str, ...]]  # by labeller
    combined: tuple[str, ...]


@dataclass(frozen=True)
class Team:
    """Agreement is F1 between two people's answers, pooled over all pairs. Settling does not raise it."""

    labels: dict[str, int]  # by labeller
    shared: int  # queries that several people answered
    agreement: float | None
    identical: float | None  # the share of pairs with the very same answer
    categories: list[CategoryAgreement]  # the least agreed first
    disagreements: list[Disagreement]  # not settled yet


def team_of(snapshot: Snapshot, table: QueryTable) -> Team:
    given = {query: _given(snapshot, query, settled=False) for query in snapshot.labels.combined}
    shared = [query for query, answers in given.items() if len(answers) > 1]
    pairs = [pair for query in shared for pair in combinations(map(set, given[query].values()), 2)]
    uses = Counter(category for pair in pairs for answer in pair for category in answer)
    agreed = Counter(category for first, second in pairs for category in first & second)
    categories = [
        CategoryAgreement(snapshot.taxonomy.categories[category].name, 2 * agreed[category] / times, times)
        for category, times in uses.items()
    ]
    return Team(
        labels=dict(Counter(labeler for answers in given.values() for labeler in answers).most_common()),
        shared=len(shared),
        agreement=2 * agreed.total() / uses.total() if uses else None,
        identical=sum(first == second for first, second in pairs) / len(pairs) if pairs else None,
        categories=sorted(categories, key=lambda each: (each.agreement, -each.uses)),
        disagreements=_disagreements(snapshot, table),
    )


def _disagreements(snapshot: Snapshot, table: QueryTable) -> list[Disagreement]:
    found, names = [], snapshot.taxonomy.names
    for query, combined in snapshot.labels.combined.items():
        answers = _given(snapshot, query, settled=True)
        if len(set(map(frozenset, answers.values()))) > 1:
            named = {labeler: names(answer) for labeler, answer in answers.items()}
            found.append(Disagreement(query, table.texts([query])[0], named, names(combined)))
    return sorted(found, key=lambda each: each.query)


def _given(snapshot: Snapshot, query: int, settled: bool) -> dict[str, Categories]:
    standing = snapshot.labels.standing(query, settled)
    return {labeler: answer for labeler, answer in standing.items() if answer is not None}
