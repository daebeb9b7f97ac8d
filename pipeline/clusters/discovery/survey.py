"""What every kind of proposal starts from: the sampled and the frequent queries, and what the model makes of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pipeline.clusters.discovery.naming import Namer
from pipeline.clusters.discovery.new_topics import new_topics
from pipeline.clusters.discovery.results import Proposal
from pipeline.clusters.discovery.topic_rows import load_topic_rows
from pipeline.data.list_files import TYPICAL
from pipeline.data.state.older_answers import older_answers
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.features.sample import load_sample, views_of_queries, views_of_texts
from pipeline.features.views import Views
from pipeline.numerics.vectors import Rows, centrality, cluster_sums, unit_rows
from pipeline.training.stage import SCORES_AT_ONCE, TrainedModel, load_model
from pipeline.training.uncovered import traffic_shares

FREQUENT = 2000
FREQUENT_TYPICAL = 2
CORE_SHARE = 0.6  # typical queries are spread over this share of the members, from the centre


@dataclass(frozen=True)
class Survey:
    """Arrays are by row of `queries`. The sample comes first, and only it has `topic_rows`."""

    workspace: Workspace
    snapshot: Snapshot
    model: TrainedModel | None  # None without categories
    queries: np.ndarray
    shares: np.ndarray
    views: Views
    topic_rows: np.ndarray

    @classmethod
    def of(cls, workspace: Workspace, snapshot: Snapshot) -> "Survey":
        sample = load_sample(workspace, snapshot)
        queries, shares = traffic_shares(snapshot, sample.queries, FREQUENT)
        model = load_model(workspace, snapshot) if snapshot.taxonomy.active else None
        views = views_of_queries(workspace, snapshot, sample, queries)
        return cls(workspace, snapshot, model, queries, shares, views, load_topic_rows(workspace, snapshot))

    @cached_property
    def namer(self) -> Namer:
        def embed(words: list[str]) -> np.ndarray:
            sample = load_sample(self.workspace, self.snapshot)
            return views_of_texts(self.workspace.scratch(), self.snapshot, sample, words).embedding.astype(np.float32)

        return Namer(self.workspace.queries().keys(self.queries), self.views.embedding, embed)

    @cached_property
    def has_category(self) -> np.ndarray:
        """Whether a person gave the query a category."""
        return np.isin(self.queries, [query for query, answer in self.snapshot.training.items() if answer])

    @cached_property
    def guesses(self) -> tuple[np.ndarray, np.ndarray]:
        """The model's likeliest column, and the chance of "none": certain in a new topic, or if a person said so."""
        if self.model is None:
            return np.zeros(len(self.queries), int), np.ones(len(self.queries))
        answers = [self.model.classifier.answers(self.views.take(rows)) for rows in self.blocks]
        older = older_answers(self.snapshot.labels)
        refused = [query for query, answer in self.snapshot.training.items() if not answer and query not in older]
        none = np.where(np.isin(self.queries, refused), 1, np.concatenate([each.none for each in answers]))
        none = np.maximum(none, new_topics(self.workspace, self.snapshot).topic_of(self.model, self.queries) >= 0)
        return np.concatenate([each.ranked[:, 0] for each in answers]), none * ~self.has_category

    @property
    def blocks(self) -> list[slice]:
        """Few enough rows to score at once."""
        step = max(SCORES_AT_ONCE // len(self.snapshot.taxonomy.active), 1)
        return [slice(start, start + step) for start in range(0, len(self.queries), step)]

    def centres(self, groups: np.ndarray) -> Rows:
        """Of the sample's groups, for placing queries that have no topic row."""
        return unit_rows(cluster_sums(self.views.geometry[: len(groups)], groups, int(groups.max()) + 1))

    def proposal(self, name: str, rows: np.ndarray) -> Proposal:
        rows = rows[np.argsort(-centrality(self.views.geometry[rows], np.zeros(len(rows), int)), kind="stable")]
        members = self.queries[rows]
        shown = members[~np.isin(members, list(self.snapshot.reserved))]
        core = shown[: max(round(CORE_SHARE * len(shown)), TYPICAL)]
        frequent = self.snapshot.pool.frequent[:FREQUENT]
        commonest = frequent[np.isin(frequent, core)][:FREQUENT_TYPICAL]
        typical = list(dict.fromkeys([*commonest, *core[:: max(len(core) // TYPICAL, 1)]]))[:TYPICAL]
        nearest = self.model.category_names[np.bincount(self.guesses[0][rows]).argmax()] if self.model else None
        members = np.concatenate([np.array(typical, np.int64), members[~np.isin(members, typical)]])
        texts = tuple(self.workspace.queries().texts(typical))
        return Proposal(name, float(self.shares[rows].sum()), texts, nearest, members)
