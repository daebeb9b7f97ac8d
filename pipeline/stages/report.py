"""The report stage. It runs every stale stage before it."""

from pathlib import Path

from pipeline.errors import UserError
from pipeline.stages.cluster_table import cluster_table
from pipeline.stages.clustering import load_tree
from pipeline.stages.evaluation import Evaluation, evaluate
from pipeline.stages.shares import pool_shares
from pipeline.stages.status import report_path
from pipeline.stages.topics import topics
from pipeline.stages.training import Model, load_model
from pipeline.workspace import Workspace


def write_report(workspace: Workspace) -> Path:
    snapshot, path = workspace.snapshot(), report_path(workspace)
    tree, model = load_tree(workspace, snapshot), load_model(workspace, snapshot)
    stamp = snapshot.stamps["report"]
    if workspace.derived.stamp("report") == stamp and path.exists():
        return path
    # These bring in matplotlib, which is slow to import.
    from pipeline.reports.cluster_sections import map_section, quality_section
    from pipeline.reports.page import write_page
    from pipeline.reports.score_sections import overview_section, score_sections, shares_section

    workspace.progress("Writing the report", 0, 1)
    table = cluster_table(workspace, snapshot, tree)
    sections = [
        overview_section(snapshot, model.summary),
        *score_sections(_evaluation(model)),
        shares_section(pool_shares(model, snapshot)),
        map_section(topics(snapshot, tree, model), table),
        quality_section(table),
    ]
    write_page(path, f"Report on {workspace.folder.name}", sections)
    workspace.derived.put_result("report", stamp, True)
    workspace.progress("Writing the report", 1, 1)
    return path


def _evaluation(model: Model) -> Evaluation | str:
    """The scores, or what they still need."""
    try:
        return evaluate(model, model.snapshot)
    except UserError as missing:
        return str(missing)
