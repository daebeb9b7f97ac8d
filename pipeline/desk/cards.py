"""What is shown with a query: ranked categories with their reasons, its cluster, and labelled queries like it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from pipeline.desk.learner import Knowledge
from pipeline.state.snapshot import Snapshot
from stores.queries import QueryTable

if TYPE_CHECKING:
    from pipeline.stages.clusters import ClusterTree

SUGGESTIONS = 9  # one for each digit
PROPOSED_FROM = 0.3
MEMBERS = 6
NEIGHBOURS = 10
LEAST_LIKENESS = 0.3


@dataclass(frozen=True)
class Suggestion:
    category: str
    probability: float
    in_cluster: int  # labelled members of the query's cluster that have the category
    like: str | None  # the nearest labelled query that has it


@dataclass(frozen=True)
class Card:
    query: int
    text: str
    count: int
    blind: bool  # shown with no hints, so that the answer is the person's own
    suggestions: tuple[Suggestion, ...] = ()
    ranking: tuple[str, ...] = ()  # every category that the model knows, likeliest first
    proposed: tuple[str, ...] = ()  # what Enter alone saves
    cluster: int | None = None
    cluster_name: str = ""
    cluster_size: int = 0
    members: tuple[str, ...] = ()


def bare_card(snapshot: Snapshot, table: QueryTable, query: int) -> Card:
    """The random sample is blind, and so is a second opinion, since the model has learnt the first."""
    blind = query in snapshot.reserved or query in snapshot.labels.combined
    return Card(query, table.texts([query])[0], snapshot.pool.count(query), blind)


def with_hints(
    card: Card, snapshot: Snapshot, table: QueryTable, knowledge: Knowledge | None, tree: "ClusterTree | None"
) -> Card:
    if card.blind:
        return card
    cluster = tree.cluster_of(card.query) if tree else None
    members: list[int] = []
    if tree and cluster is not None:
        members = tree.members(cluster).tolist()
        shown = [query for query in members if query != card.query and query not in snapshot.reserved][:MEMBERS]
        card = replace(card, cluster=cluster, cluster_name=tree.name(cluster), cluster_size=len(members))
        card = replace(card, members=tuple(table.texts(shown)))
    return _with_suggestions(card, snapshot, table, knowledge, members) if knowledge else card


def _with_suggestions(
    card: Card, snapshot: Snapshot, table: QueryTable, knowledge: Knowledge, members: Sequence[int]
) -> Card:
    model, views = knowledge.model, knowledge.model.views([card.query])
    margins = model.classifier.margins(views)
    probabilities = model.classifier.decision.probabilities(margins)[0]
    chances: dict[int, float] = {}
    for column in np.argsort(-margins[0], kind="stable").tolist():
        # The model may be older than a merge or a retirement.
        for category in snapshot.taxonomy.current((model.snapshot.taxonomy.active[column],)) or ():
            chances.setdefault(category, float(probabilities[column]))
    votes = Counter(category for query in members for category in snapshot.training.get(query, ()))
    likes = _likes(snapshot, table, knowledge, views.geometry @ knowledge.rows.T)
    ranking = snapshot.taxonomy.names(chances)
    suggestions = tuple(
        Suggestion(name, chances[category], votes[category], likes.get(category))
        for name, category in zip(ranking[:SUGGESTIONS], chances, strict=False)
    )
    proposed = tuple(each.category for each in suggestions if each.probability >= PROPOSED_FROM)
    return replace(card, suggestions=suggestions, ranking=ranking, proposed=proposed[: snapshot.settings.max_labels])


def _likes(
    snapshot: Snapshot, table: QueryTable, knowledge: Knowledge, cosines: np.ndarray | sparse.csr_array
) -> dict[int, str]:
    """For each category among the nearest labelled queries, the nearest that has it."""
    likeness = (cosines if isinstance(cosines, np.ndarray) else cosines.toarray())[0]
    rows = np.argsort(-likeness)[:NEIGHBOURS]
    queries = knowledge.labelled[rows[likeness[rows] >= LEAST_LIKENESS]][::-1].tolist()
    texts = zip(queries, table.texts(queries), strict=True)
    return {category: text for query, text in texts for category in snapshot.training.get(query, ())}
