"""The cluster stage's result: where each pool query belongs, and the tree over the clusters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from pipeline.clusters.quality import ClusterQuality
from pipeline.clusters.terms import ClusterTerms, leaves_under
from pipeline.numerics.refinement import UNPLACED


@dataclass(frozen=True)
class ClusterTree:
    """The k clusters are nodes 0..k-1, and merges[i] holds the two children of node k+i. The root is last."""

    assignment: np.ndarray  # by query id; UNPLACED for a query in no cluster
    ranked: np.ndarray  # the placed queries: every cluster's most central one, then every cluster's second, and so on
    merges: np.ndarray
    terms: list[ClusterTerms]  # by node, from the sample
    quality: ClusterQuality  # by cluster, from the sample
    unplaced: int
    is_imported: bool

    @property
    def cluster_count(self) -> int:
        return len(self.merges) + 1

    @property
    def root(self) -> int:
        return 2 * len(self.merges)

    @cached_property
    def leaves(self) -> sparse.csr_array:
        """(nodes, clusters): one where a cluster lies under a node."""
        return leaves_under(self.merges).astype(np.int64)

    @cached_property
    def sizes(self) -> np.ndarray:
        """Pool queries, by node."""
        return self.leaves @ np.bincount(self._ranked_clusters, minlength=self.cluster_count)

    def cluster_of(self, query: int) -> int | None:
        cluster = int(self.assignment[query]) if 0 <= query < len(self.assignment) else UNPLACED
        return None if cluster == UNPLACED else cluster

    def clusters_of(self, queries: np.ndarray) -> np.ndarray:
        """UNPLACED for a query in no cluster."""
        return np.where(queries < len(self.assignment), self.assignment.take(queries, mode="clip"), UNPLACED)

    def name(self, node: int) -> str:
        if node == self.root > 0:
            return "All topics"
        return self.terms[node].name or f"{'Cluster' if node < self.cluster_count else 'Group'} {node}"

    def members(self, node: int) -> np.ndarray:
        """Query ids, most central first. Those placed by their words follow those of the sample."""
        return self.ranked[self.holds(node)[self._ranked_clusters]]

    def members_by_cluster(self) -> list[np.ndarray]:
        """`members` of every cluster, in one pass."""
        grouped = self.ranked[np.argsort(self._ranked_clusters, kind="stable")]
        return np.split(grouped, np.cumsum(self.sizes[: self.cluster_count - 1]))

    def holds(self, node: int) -> np.ndarray:
        """(clusters,): which lie under the node."""
        return self.leaves[[node]].toarray()[0] > 0

    @cached_property
    def _ranked_clusters(self) -> np.ndarray:
        return self.assignment[self.ranked]
