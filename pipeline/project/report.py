"""The report stage. It runs every stale stage before it."""

from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.clusters.clustering import load_tree
from pipeline.clusters.table import cluster_table
from pipeline.clusters.topics import topics
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.evaluation.coverage import coverage_of
from pipeline.evaluation.machine_scores import source_reports
from pipeline.evaluation.scores import Evaluation, evaluate
from pipeline.evaluation.traffic.checked import traffic_right
from pipeline.evaluation.traffic.groups import Groups, groupings, read_groups, whole_traffic
from pipeline.evaluation.traffic.shares import traffic_shares
from pipeline.features.embeddings import snapshot_for_encoding
from pipeline.normalise import LEVEL_SEPARATOR
from pipeline.project.status import report_path
from pipeline.training.stage import TrainedModel, load_model

if TYPE_CHECKING:
    from pipeline.reports.page import Section

FEWEST_PERIODS = 3  # a log with fewer months is shown by week, and one with fewer weeks by day


def write_report(workspace: Workspace) -> Path:
    snapshot, path = snapshot_for_encoding(workspace), report_path(workspace)
    tree, model = load_tree(workspace, snapshot), load_model(workspace, snapshot)
    stamp = snapshot.stamps["report"]
    if workspace.stages.store.stamp("report") == stamp and path.exists():
        return path
    # These bring in matplotlib, which is slow to import.
    from pipeline.reports.cluster_sections import map_section, quality_section
    from pipeline.reports.coverage_section import coverage_section
    from pipeline.reports.machines.section import machine_sections
    from pipeline.reports.page import write_page
    from pipeline.reports.score_sections import overview_section, score_sections

    workspace.progress("Writing the report", 0, 1)
    table = cluster_table(workspace, snapshot, tree)
    sections = [
        overview_section(snapshot, model.summary),
        *score_sections(_evaluation(model)),
        *_traffic_sections(model),
        coverage_section(coverage_of(model)),
        *machine_sections(source_reports(model, snapshot)),
        map_section(topics(snapshot, tree, model), table),
        quality_section(table),
    ]
    write_page(path, f"Report on {workspace.folder.name}", sections)
    workspace.stages.store.put_result("report", stamp, True)
    workspace.progress("Writing the report", 1, 1)
    return path


def _traffic_sections(model: TrainedModel) -> list["Section"]:
    from pipeline.reports.page import Section
    from pipeline.reports.share_sections import share_parts, traffic_section

    snapshot, pool = model.snapshot, model.snapshot.pool
    traffic, distinct = whole_traffic(pool), whole_traffic(pool, by_counts=False)
    of_queries = traffic_shares(model, snapshot, distinct) if pool.counts.max() > 1 else None
    sections = [traffic_section(traffic_shares(model, snapshot, traffic), of_queries, traffic_right(model, snapshot))]
    if any(LEVEL_SEPARATOR in name for name in model.category_names):
        sections.append(
            Section("Shares by top level", share_parts(traffic_shares(model, snapshot, traffic, level=1))[1:])
        )
    with model.workspace.work.read() as work:
        splits: dict[str, Groups] = {}
        offered = groupings(work)
        for by in ("month", "week", "day") if "day" in offered else ():
            groups = read_groups(work, pool, by)
            if groups.periods > max((each.periods for each in splits.values()), default=1):
                splits = {by: groups}
            if groups.periods >= FEWEST_PERIODS:
                break
        if "segment" in offered:
            splits["segment"] = read_groups(work, pool, "segment")
    for by, groups in splits.items():
        sections.append(Section(f"Shares by {by}", share_parts(traffic_shares(model, snapshot, groups, by))))
    return sections


def _evaluation(model: TrainedModel) -> Evaluation | str:
    """The scores, or what they still need."""
    try:
        return evaluate(model, model.snapshot)
    except UserError as missing:
        return str(missing)
