"""Topics that came with a later import: groups of new queries that have hardly any earlier query among them.

The model gives such a topic to the nearest category, often with confidence. Only a person can tell whether it belongs.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import bdtr

from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.features.sample import EncodedSample, load_sample
from pipeline.numerics.bisecting import bisecting_kmeans
from pipeline.numerics.vectors import (
    Rows,
    all_dots,
    centrality,
    cluster_sums,
    nearest_row,
    paired_dots,
    squared_lengths,
    unit_rows,
)
from pipeline.training.stage import TrainedModel, load_model

GROUP_SIZE, MOST_GROUPS, REFINE_PASSES = 20, 500, 5
MOST_EARLIER = 0.3  # of the share that earlier queries have in the whole sample
SIGNIFICANCE = 1e-4
SAME_TOPIC = 0.7  # the cosine between two groups' centres
SURENESS_POWER = 4  # only a model that is nearly certain of a topic is believed before a person has seen it


@dataclass(frozen=True)
class _Groups:
    assignment: np.ndarray  # each new query's group
    topics: np.ndarray  # each group's, or -1 where earlier queries lie among its members


@dataclass(frozen=True)
class NewTopic:
    members: np.ndarray  # the ids of its sampled queries, the most central first
    groups: np.ndarray
    none: float  # the chance that it fits no category
    least_none: float  # what people's answers alone show of that
    is_answered: bool


@dataclass(frozen=True)
class NewTopics:
    """Those that no person has given a category, by falling traffic."""

    topics: list[NewTopic]
    first_query: int = 0
    centres: Rows | None = None

    def topic_of(self, model: TrainedModel, queries: np.ndarray) -> np.ndarray:
        """Each query's position in `topics`, or -1."""
        places, is_new = np.full(len(queries), -1), queries >= self.first_query
        if self.topics and self.centres is not None and is_new.any():
            by_group = np.full(self.centres.shape[0], -1)
            for place, topic in enumerate(self.topics):
                by_group[topic.groups] = place
            places[is_new] = by_group[nearest_row(model.views(queries[is_new]).geometry, self.centres)]
        return places


def new_topics(workspace: Workspace, snapshot: Snapshot) -> NewTopics:
    """New means imported after half of the labels had been given."""
    labels = snapshot.labels
    times = sorted(labels.entries[labels.live(query)[0][0]].time for query in snapshot.training)
    if not times:
        return NewTopics([])
    halfway = times[len(times) // 2]
    first = snapshot.pool.first_after(halfway)
    if not first or np.count_nonzero(snapshot.pool.logged[first:]) < GROUP_SIZE or not snapshot.taxonomy.active:
        return NewTopics([])
    sample, stamp = load_sample(workspace, snapshot), f"{snapshot.stamps['features']} {first}"
    rows = np.flatnonzero((sample.queries >= first) & (squared_lengths(sample.views.geometry) > 0))
    if len(rows) < GROUP_SIZE:
        return NewTopics([])
    found = workspace.stages.result("new topics", stamp, _Groups, lambda: _groups(sample, rows, snapshot.settings.seed))
    centres = unit_rows(cluster_sums(sample.views.geometry[rows], found.assignment, len(found.topics)))
    groups, model, topics = nearest_row(sample.views.geometry[rows], centres), load_model(workspace, snapshot), []
    for number in np.setdiff1d(found.topics[groups], [-1]):
        inside = rows[found.topics[groups] == number]
        if topic := _unclaimed(model, inside, np.flatnonzero(found.topics == number), halfway):
            topics.append(topic)
    topics.sort(key=lambda topic: -snapshot.pool.occurrences[topic.members].sum())
    return NewTopics(topics, first, centres)


def _groups(sample: EncodedSample, new_rows: np.ndarray, seed: int) -> _Groups:
    rows, count = sample.views.geometry, min(len(new_rows) // GROUP_SIZE, MOST_GROUPS)
    assignment = bisecting_kmeans(rows[new_rows], count, seed, REFINE_PASSES).assignment
    sums = cluster_sums(rows[new_rows], assignment, int(assignment.max()) + 1)
    centres, lengths = unit_rows(sums), np.sqrt(squared_lengths(sums))[assignment]
    # Each member is compared with the centre of the others, or it would always seem nearer than an earlier query.
    dots = paired_dots(rows[new_rows], sums, assignment)
    cosines = (dots - 1) / np.sqrt(np.maximum(lengths**2 - 2 * dots + 1, 1e-6))
    radii = np.array([np.median(cosines[assignment == group]) for group in range(centres.shape[0])])
    earlier_rows = np.setdiff1d(np.arange(rows.shape[0]), new_rows)
    earlier = (all_dots(rows[earlier_rows], centres) >= radii).sum(axis=0)
    near = earlier + (np.bincount(assignment) + 1) // 2
    usual = len(earlier_rows) / rows.shape[0]
    is_new = (earlier <= MOST_EARLIER * usual * near) & (bdtr(earlier, near, usual) <= SIGNIFICANCE)
    linked = (all_dots(centres, centres) >= SAME_TOPIC) & is_new & is_new[:, None]
    return _Groups(assignment, np.where(is_new, connected_components(sparse.csr_array(linked))[1], -1))


def _unclaimed(model: TrainedModel, rows: np.ndarray, groups: np.ndarray, since: float) -> NewTopic | None:
    """A topic is claimed by people's answers, or by a category that was added for it."""
    snapshot, views, queries = model.snapshot, model.sample.views.take(rows), model.sample.queries[rows]
    answers = [snapshot.training[query] for query in queries.tolist() if query in snapshot.training]
    guesses = model.classifier.answers(views)
    likeliest = snapshot.taxonomy.categories[snapshot.taxonomy.active[np.bincount(guesses.ranked[:, 0]).argmax()]]
    is_added = any(each.time > since for each in snapshot.pool.imports[: likeliest.imports_before])
    if is_added or 2 * sum(map(bool, answers)) > len(answers):
        return None
    doubt = 1 - float(guesses.probabilities[:, 0].mean()) ** SURENESS_POWER
    central = np.argsort(-centrality(views.geometry, np.zeros(len(rows), int)), kind="stable")
    refused, voices = answers.count(()), len(answers) + 1
    return NewTopic(queries[central], groups, (refused + doubt) / voices, refused / voices, bool(answers))
