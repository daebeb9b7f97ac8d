"""The quality table: each cluster's statistics, terms and example queries, with today's labels."""

from dataclasses import dataclass

import numpy as np

from pipeline.clusters.clustering import judged_rows
from pipeline.clusters.quality import ClusterQuality, LabelMix, cluster_quality, label_mix
from pipeline.clusters.terms import Shares
from pipeline.clusters.tree import ClusterTree
from pipeline.data.state.indicators import indicators_of
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.features.sample import load_sample
from pipeline.files.write.sheets import Column, Sheet
from pipeline.numerics.refinement import UNPLACED

MEMBERS_SHOWN = 3
TELLING_LABELS = 5  # for each cluster that has any
NOT_SAMPLED = "not in the sample"


@dataclass(frozen=True)
class ClusterRow:
    node: int
    name: str
    size: int  # pool queries
    sampled: int  # those of them that the similarities and terms come from
    isim: float
    isdev: float
    esim: float
    esdev: float
    random_isim: float
    tightness: str
    descriptive: Shares
    discriminating: Shares
    prototype: str | None  # None if no member is left to label
    members: list[str]
    labelled: int
    labelled_share: float
    distinct_labels: int
    purity: float | None  # None without labels
    entropy: float | None


@dataclass(frozen=True)
class ClusterTable:
    queries: int
    sampled: int
    unplaced: int
    is_imported: bool
    mean_cosine: float  # of a sampled query to its cluster's centroid: I2 / n
    purity: float | None
    entropy: float | None
    clusters: list[ClusterRow]  # largest first

    @property
    def notes(self) -> list[str]:
        notes = ["These clusters were read from a solution file."] if self.is_imported else []
        if self.sampled < self.queries - self.unplaced:
            others = "" if self.is_imported else " The others joined the cluster that is nearest by their words."
            notes.append(f"Similarities and terms are from a sample of {self.sampled:,} queries.{others}")
        if self.unplaced:
            reason = "the solution left out" if self.is_imported else "share no telling word with the sample"
            notes.append(f"Queries in no cluster, which {reason}: {self.unplaced:,} of {self.queries:,}.")
        labelled = [row.labelled for row in self.clusters if row.labelled]
        if sum(labelled) < TELLING_LABELS * len(labelled):
            notes.append("With so few labels in each cluster, purity and entropy look good even by chance.")
        return notes


def cluster_table(workspace: Workspace, snapshot: Snapshot, tree: ClusterTree) -> ClusterTable:
    clusters, indicators = placed_labels(snapshot, tree)
    mix = label_mix(clusters, indicators, tree.cluster_count)
    showable = _showable(snapshot)
    rows = [
        _row(workspace, tree, cluster, _examples(members, *showable), tree.quality, mix, cluster)
        for cluster, members in enumerate(tree.members_by_cluster())
    ]
    sampled = int(tree.quality.size.sum())
    return ClusterTable(
        queries=len(snapshot.pool.queries),
        sampled=sampled,
        unplaced=tree.unplaced,
        is_imported=tree.is_imported,
        mean_cosine=float(tree.quality.i2.sum()) / sampled,
        purity=known(mix.overall_purity),
        entropy=known(mix.overall_entropy),
        clusters=sorted(rows, key=lambda row: -row.size),
    )


def cluster_sheet(workspace: Workspace, snapshot: Snapshot, tree: ClusterTree) -> Sheet:
    names: dict[int | None, str] = {cluster: tree.name(cluster) for cluster in range(tree.cluster_count)}
    clusters = [each if each in names else None for each in tree.clusters_of(snapshot.pool.queries).tolist()]
    queries = Column("query", "string", workspace.queries().texts(snapshot.pool.queries))
    return Sheet([queries, Column("cluster", "int64", clusters), Column("name", "string", [*map(names.get, clusters)])])


def node_row(workspace: Workspace, snapshot: Snapshot, tree: ClusterTree, node: int) -> ClusterRow:
    """A group of clusters is judged as one cluster among the rest."""
    outside = (~tree.holds(node)).astype(np.int32)

    def quality() -> ClusterQuality:
        sample = load_sample(workspace, snapshot)
        cluster_of = tree.clusters_of(sample.queries)
        placed = np.flatnonzero(cluster_of != UNPLACED)
        return cluster_quality(judged_rows(sample, placed), outside[cluster_of[placed]], 2)

    clusters, indicators = placed_labels(snapshot, tree)
    examples = _examples(tree.members(node), *_showable(snapshot))
    if node < tree.cluster_count:
        return _row(
            workspace, tree, node, examples, tree.quality, label_mix(clusters, indicators, tree.cluster_count), node
        )
    figures = workspace.stages.remember("group quality", (snapshot.stamps["cluster"], node), quality)
    return _row(workspace, tree, node, examples, figures, label_mix(outside[clusters], indicators, 2), 0)


def placed_labels(snapshot: Snapshot, tree: ClusterTree) -> tuple[np.ndarray, np.ndarray]:
    """The clusters and the answers of the labelled queries, without those that are held out."""
    clusters = tree.clusters_of(np.fromiter(snapshot.training, np.int64))
    return clusters[clusters != UNPLACED], indicators_of(snapshot, snapshot.training.values())[clusters != UNPLACED]


def known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _showable(snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    """By query id: which may be a prototype, and which may be shown at all."""
    every = np.arange(len(snapshot.pool.counts))
    return snapshot.is_open(every), ~np.isin(every, list(snapshot.reserved))


def _examples(members: np.ndarray, is_open: np.ndarray, is_shown: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The prototype, if any, and members from the centre towards the edge, so that the cluster is not flattered."""
    prototype = members[is_open[members]][:1]
    others = members[is_shown[members] & ~np.isin(members, prototype)]
    return prototype, others[:: max(len(others) // MEMBERS_SHOWN, 1)][:MEMBERS_SHOWN]


def _row(
    workspace: Workspace,
    tree: ClusterTree,
    node: int,
    examples: tuple[np.ndarray, np.ndarray],
    quality: ClusterQuality,
    mix: LabelMix,
    place: int,
) -> ClusterRow:
    """`place` is the node's entry in `quality` and `mix`."""
    prototype, members = map(workspace.queries().texts, examples)
    return ClusterRow(
        node=node,
        name=tree.name(node),
        size=int(tree.sizes[node]),
        sampled=int(quality.size[place]),
        isim=float(quality.isim[place]),
        isdev=float(quality.isdev[place]),
        esim=float(quality.esim[place]),
        esdev=float(quality.esdev[place]),
        random_isim=float(quality.random_isim[place]),
        tightness=quality.tightness[place] if quality.size[place] else NOT_SAMPLED,
        descriptive=tree.terms[node].descriptive,
        discriminating=tree.terms[node].discriminating,
        prototype=prototype[0] if prototype else None,
        members=members,
        labelled=int(mix.labelled[place]),
        labelled_share=float(mix.labelled[place] / tree.sizes[node]),
        distinct_labels=int(mix.distinct_labels[place]),
        purity=known(mix.purity[place]),
        entropy=known(mix.entropy[place]),
    )
