"""What the topic map shows of each node. Its size follows the number of clusters, not of queries."""

from dataclasses import dataclass

import numpy as np

from pipeline.clusters.table import placed_labels
from pipeline.clusters.tree import ClusterTree
from pipeline.data.state.snapshot import Snapshot
from pipeline.numerics.refinement import UNPLACED
from pipeline.training.stage import TrainedModel

UNCOVERED = "no category"


@dataclass(frozen=True)
class Topic:
    name: str
    size: int
    children: list[int]  # two, or none for a cluster
    labelled: int
    category: str | None  # the model's commonest first choice among the sampled members
    is_uncovered: bool  # that choice is "none applies", and `category` says so
    category_share: float


def topics(snapshot: Snapshot, tree: ClusterTree, model: TrainedModel | None) -> list[Topic]:
    """By node. The model may be older than the snapshot."""
    labelled = tree.leaves @ np.bincount(placed_labels(snapshot, tree)[0], minlength=tree.cluster_count)
    children = [[]] * tree.cluster_count + tree.merges.tolist()
    names = (*model.category_names, UNCOVERED) if model else ()
    votes = tree.leaves @ _votes(tree, model) if model else np.zeros((len(children), 1))
    nodes = []
    for node, tally in enumerate(votes):
        category = names[tally.argmax()] if tally.any() else None
        size, share = int(tree.sizes[node]), float(tally.max() / max(tally.sum(), 1))
        is_uncovered = bool(tally.any() and tally.argmax() == len(names) - 1)
        nodes.append(Topic(tree.name(node), size, children[node], int(labelled[node]), category, is_uncovered, share))
    return nodes


def _votes(tree: ClusterTree, model: TrainedModel) -> np.ndarray:
    """(clusters, categories + 1): how many sampled members have each category, or none, as their first answer."""

    def first_choices() -> np.ndarray:
        answers = model.quietly().answers(model.sample.queries)
        return np.where(answers.lengths > 0, answers.ranked[:, 0], len(model.category_names))

    choices = model.workspace.stages.remember("first choices", model.snapshot.stamps["train"], first_choices)
    clusters = tree.clusters_of(model.sample.queries)
    votes = np.zeros((tree.cluster_count, len(model.category_names) + 1), np.int64)
    np.add.at(votes, (clusters[clusters != UNPLACED], choices[clusters != UNPLACED]), 1)
    return votes
