"""The report stage. It runs every stale stage before it."""

from pathlib import Path

from pipeline.clusters.clustering import load_tree
from pipeline.clusters.table import cluster_table
from pipeline.clusters.topics import topics
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.evaluation.coverage import coverage_of
from pipeline.evaluation.scores import Evaluation, evaluate
from pipeline.evaluation.shares import pool_shares
from pipeline.features.embeddings import snapshot_for_encoding
from pipeline.project.status import report_path
from pipeline.training.stage import TrainedModel, load_model


def write_report(workspace: Workspace) -> Path:
    snapshot, path = snapshot_for_encoding(workspace), report_path(workspace)
    tree, model = load_tree(workspace, snapshot), load_model(workspace, snapshot)
    stamp = snapshot.stamps["report"]
    if workspace.stages.store.stamp("report") == stamp and path.exists():
        return path
    # These bring in matplotlib, which is slow to import.
    from pipeline.reports.cluster_sections import map_section, quality_section
    from pipeline.reports.coverage_section import coverage_section
    from pipeline.reports.page import write_page
    from pipeline.reports.score_sections import overview_section, score_sections, shares_section

    workspace.progress("Writing the report", 0, 1)
    table = cluster_table(workspace, snapshot, tree)
    sections = [
        overview_section(snapshot, model.summary),
        *score_sections(_evaluation(model)),
        shares_section(pool_shares(model, snapshot)),
        coverage_section(coverage_of(model)),
        map_section(topics(snapshot, tree, model), table),
        quality_section(table),
    ]
    write_page(path, f"Report on {workspace.folder.name}", sections)
    workspace.stages.store.put_result("report", stamp, True)
    workspace.progress("Writing the report", 1, 1)
    return path


def _evaluation(model: TrainedModel) -> Evaluation | str:
    """The scores, or what they still need."""
    try:
        return evaluate(model, model.snapshot)
    except UserError as missing:
        return str(missing)
