"""The queries that wait to be labelled."""

from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace


def waiting_queries(workspace: Workspace, snapshot: Snapshot) -> list[int]:
    """The queue, without the queries that have been dealt with since they joined it."""
    with workspace.work.read() as work:
        return snapshot.only_open(work.queue().waiting)
