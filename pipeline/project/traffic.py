"""Where a project's traffic goes, and how much of it is right."""

from dataclasses import replace
from pathlib import Path

from pipeline.data.outputs import safe_output
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.evaluation.traffic.checked import TrafficRight, traffic_right
from pipeline.evaluation.traffic.groups import read_groups, whole_traffic
from pipeline.evaluation.traffic.shares import Shares, traffic_shares
from pipeline.features.embeddings import snapshot_for_encoding
from pipeline.features.sample import require_pool
from pipeline.labelling.desk.background import BackgroundTrainer
from pipeline.labelling.desk.pace import Pace
from pipeline.reports.share_text import check_format, write_shares
from pipeline.training.stage import load_model


def shares_of(workspace: Workspace, by: str | None, level: int | None, output: str | Path | None = None) -> Shares:
    path = None if output is None else check_format(safe_output(workspace, output))
    if level is not None and level < 1:
        raise UserError("The level must be at least 1.")
    require_pool(snapshot_for_encoding(workspace))
    with workspace.work.read() as work:
        snapshot = workspace.snapshot_in(work)
        groups = whole_traffic(snapshot.pool) if by is None else read_groups(work, snapshot.pool, by)
    shares = traffic_shares(load_model(workspace, snapshot), snapshot, groups, by, level)
    if path:
        write_shares(path, shares)
    return shares


class TrafficWatch:
    """Estimates the traffic that is right after each training, so that no card waits for it."""

    def __init__(self, learner: BackgroundTrainer) -> None:
        self.latest: TrafficRight | None = None  # None where counts are nearly equal
        self._learner = learner
        self._basis: object = None

    def added_to(self, pace: Pace) -> Pace:
        if self.latest is None or pace.traffic_checked is None:
            return pace
        return replace(pace, traffic_right=max(self.latest.right, pace.traffic_checked))

    def update(self, snapshot: Snapshot) -> None:
        if not (knowledge := self._learner.knowledge):
            return
        model = knowledge.model
        basis = model.snapshot.stamps["train"], snapshot.pool.imports, len(snapshot.labels.blind)
        if basis != self._basis and model.snapshot.taxonomy.version == snapshot.taxonomy.version:
            self.latest = traffic_right(model.quietly(), snapshot) if len(snapshot.pool.frequent) else None
            self._basis = basis
