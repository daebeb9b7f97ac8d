"""What `Project.clusters` offers."""

from pipeline.stages.cluster_tree import ClusterTree
from pipeline.stages.clustering import load_tree
from pipeline.workspace import Workspace

__all__ = ["ClusterTree", "Clusters"]


class Clusters:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def load(self) -> ClusterTree:
        """The tree, after clustering if the stored one is stale."""
        return self.workspace.repairing(lambda: load_tree(self.workspace, self.workspace.snapshot()))
