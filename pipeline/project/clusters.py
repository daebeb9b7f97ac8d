"""What `Project.clusters` offers: the cluster stage, its statistics, the sweep and the exchange of files."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from pipeline.clusters import exchange
from pipeline.clusters.clustering import load_tree
from pipeline.clusters.sweep import DEFAULT_ROWS, Sweep, run_sweep
from pipeline.clusters.table import ClusterRow, ClusterTable, cluster_sheet, cluster_table, node_row
from pipeline.clusters.topics import Topic, topics
from pipeline.clusters.tree import ClusterTree
from pipeline.data.outputs import REPORTS_FOLDER, safe_output
from pipeline.data.settings import write_settings
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.features.embeddings import snapshot_for_encoding
from pipeline.files.write.tables import table_format, write_table
from pipeline.training.stage import TrainedModel

__all__ = ["ClusterTree", "Clusters"]

Result = TypeVar("Result")


class Clusters:
    """Whatever needs the tree clusters first if the stored one is stale."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def load(self) -> ClusterTree:
        return self._with_tree(lambda _, tree: tree)

    def quality(self) -> ClusterTable:
        return self._with_tree(lambda snapshot, tree: cluster_table(self.workspace, snapshot, tree))

    def describe(self, node: int) -> ClusterRow:
        """The figures of a cluster, or of a group of clusters taken as one."""
        if not 0 <= node <= self.load().root:
            raise UserError(f"The tree has no node {node}. Choose one from 0 to {self.load().root}.")
        return self._with_tree(lambda snapshot, tree: node_row(self.workspace, snapshot, tree, node))

    def topics(self, model: TrainedModel | None = None) -> list[Topic]:
        """The map's nodes. This never trains: without a model they have no predicted category."""
        return self._with_tree(lambda snapshot, tree: topics(snapshot, tree, model))

    def export(self, output: str | Path) -> list[str]:
        """Writes each pool query with its cluster's number and name. Both are empty for a query in no cluster."""
        table_format(path := safe_output(self.workspace, output))
        self._with_tree(lambda snapshot, tree: write_table(path, [cluster_sheet(self.workspace, snapshot, tree)]))
        return []

    def set_count(self, count: int) -> None:
        """Saves the number of clusters, 0 for automatic, and drops any solution that was read in."""
        write_settings(self.workspace.folder, self.workspace.settings.changed(clusters=count))
        with self.workspace.work.write() as work:
            work.put_solution(None)

    def read_solution(self, path: str | Path) -> None:
        """Makes a CLUTO solution the project's clustering, until the pool changes or `set_count` is called."""
        self.workspace.stages.repairing(lambda: exchange.adopt_solution(self.workspace, Path(path)))

    def write_cluto(self, path: str | Path) -> None:
        """Writes the pool's tf-idf matrix, and its labels beside it as .rlabel and .clabel."""
        self.workspace.stages.repairing(lambda: exchange.write_cluto(self.workspace, Path(path)))

    def write_svmlight(self, folder: str | Path, categories: Sequence[str] = ()) -> None:
        """Writes a file for each of these categories, by default all, into a new folder."""
        self.workspace.stages.repairing(lambda: exchange.write_svmlight(self.workspace, Path(folder), categories))

    def sweep(
        self,
        clusters: Sequence[int] = (),
        similarities: Sequence[str] = (),
        representations: Sequence[str] = (),
        rows: int = DEFAULT_ROWS,
    ) -> Sweep:
        """Also writes sweep.html and sweep.csv in the project's reports folder."""
        from pipeline.reports.sweep_page import write_sweep  # brings in matplotlib, which is slow to import

        workspace = self.workspace
        sweep = workspace.stages.repairing(lambda: run_sweep(workspace, clusters, similarities, representations, rows))
        write_sweep(workspace.folder / REPORTS_FOLDER, sweep)
        return sweep

    def _with_tree(self, action: Callable[[Snapshot, ClusterTree], Result]) -> Result:
        snapshot = snapshot_for_encoding(self.workspace)
        return self.workspace.stages.repairing(lambda: action(snapshot, load_tree(self.workspace, snapshot)))
