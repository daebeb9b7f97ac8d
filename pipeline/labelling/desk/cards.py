"""What is shown with a query: ranked categories with their reasons, its cluster, and labelled queries like it."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from pipeline.clusters.tree import ClusterTree
from pipeline.data.state.snapshot import Snapshot
from pipeline.features.views import Views
from pipeline.labelling.desk.background import Knowledge
from pipeline.labelling.machines.proposals import MachineProposal, proposals_on, proposed_categories, within_reach
from pipeline.numerics.vectors import Rows, all_dots
from pipeline.training.stage import TrainedModel
from stores.queries import QueryTable

SUGGESTIONS = 9  # one for each digit
RANKED = 100
FIRST_PROPOSED_FROM, FURTHER_PROPOSED_FROM = 0.3, 0.5
MEMBERS = 8
CENTRAL = 100  # the members among which the nearest are sought
NEIGHBOURS = 10
LEAST_COSINE = 0.3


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
    ranking: tuple[str, ...] = ()  # the likeliest categories; the others follow them in the list's order
    proposed: tuple[str, ...] = ()  # what Enter alone saves
    cluster: int | None = None
    cluster_name: str = ""
    cluster_size: int = 0
    members: tuple[str, ...] = ()
    earlier: tuple[str, ...] | None = None  # the answer that is asked again, because the list has changed
    machines: tuple[MachineProposal, ...] = ()


def bare_card(snapshot: Snapshot, table: QueryTable, query: int, is_queued: bool = False) -> Card:
    """The random sample is blind, and so is a second opinion, since the model has learnt the first."""
    labels, earlier = snapshot.labels, None
    blind = query in snapshot.reserved or (query in labels.combined and not is_queued)
    if given := [answer.categories for _, answer in labels.live(query) if answer.categories is not None]:
        earlier = None if blind else snapshot.taxonomy.names(labels.combined.get(query, given[-1]))
    return Card(query, table.texts([query])[0], snapshot.pool.count(query), blind, earlier=earlier)


def with_hints(
    card: Card, snapshot: Snapshot, table: QueryTable, knowledge: Knowledge | None, tree: ClusterTree | None
) -> Card:
    if card.blind:
        return card
    card = replace(card, machines=proposals_on(snapshot, card.query))
    views = knowledge.model.views([card.query]) if knowledge else None
    members: list[int] = []
    if tree and (cluster := tree.cluster_of(card.query)) is not None:
        members = tree.members(cluster).tolist()
        others = [query for query in members[:CENTRAL] if query != card.query and query not in snapshot.reserved]
        shown = _nearest_first(knowledge.model, views, others) if knowledge and views else others
        texts = tuple(table.texts(shown[:MEMBERS]))
        card = replace(card, cluster=cluster, cluster_name=tree.name(cluster), cluster_size=len(members), members=texts)
    if knowledge and views:
        votes = Counter(category for query in members for category in snapshot.training.get(query, ()))
        chances, likes = _chances(snapshot, knowledge.model, card.query), _likes(snapshot, table, knowledge, views)
        chances = within_reach(chances, snapshot, card.query, SUGGESTIONS)
        ranking = snapshot.taxonomy.names(chances)
        suggestions = tuple(
            Suggestion(name, chances[category], votes[category], likes.get(category))
            for name, category in zip(ranking[:SUGGESTIONS], chances, strict=False)
        )
        proposed = _proposal(suggestions[: snapshot.settings.max_labels])
        card = replace(card, suggestions=suggestions, ranking=ranking, proposed=proposed)
    return card


def _proposal(suggestions: tuple[Suggestion, ...]) -> tuple[str, ...]:
    """A wrong proposal costs no key press, but one wrong extra spoils a right one, so extras need better odds."""
    bars = [FIRST_PROPOSED_FROM, *[FURTHER_PROPOSED_FROM] * len(suggestions)]
    return tuple(each.category for each, bar in zip(suggestions, bars, strict=False) if each.probability >= bar)


def _chances(snapshot: Snapshot, model: TrainedModel, query: int) -> dict[int, float]:
    """By category id, likeliest first. The model may be older than a merge or a retirement."""
    (margins,), (probabilities,) = model.scores([query])
    chances: dict[int, float] = {}
    order, proposed = np.argsort(-margins, kind="stable"), list(proposed_categories(snapshot, query))
    is_proposed = np.isin(model.snapshot.taxonomy.active, proposed)
    for column in order[(np.arange(len(order)) < RANKED) | is_proposed[order]].tolist():
        for category in snapshot.taxonomy.current((model.snapshot.taxonomy.active[column],)) or ():
            chances.setdefault(category, float(probabilities[column]))
    return chances


def _likes(snapshot: Snapshot, table: QueryTable, knowledge: Knowledge, views: Views) -> dict[int, str]:
    """For each category among the nearest labelled queries, the nearest that has it."""
    cosines = _cosines(views, knowledge.rows)
    rows = np.argsort(-cosines)[:NEIGHBOURS]
    queries = knowledge.labelled[rows[cosines[rows] >= LEAST_COSINE]][::-1].tolist()
    texts = zip(queries, table.texts(queries), strict=True)
    return {category: text for query, text in texts for category in snapshot.training.get(query, ())}


def _nearest_first(model: TrainedModel, views: Views, queries: list[int]) -> list[int]:
    """Only the sample's queries are ranked, since the others would have to be encoded first."""
    ids = np.array(queries, np.int64)
    sampled = model.sample.rows_of(ids) >= 0
    order = np.argsort(-_cosines(views, model.views(ids[sampled]).geometry))
    return [*ids[sampled][order].tolist(), *ids[~sampled].tolist()]


def _cosines(views: Views, rows: Rows) -> np.ndarray:
    """Of one text with each row."""
    return all_dots(rows, views.geometry)[:, 0]
