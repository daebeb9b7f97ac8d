"""The queries that wait to be labelled."""

from pipeline.data.state.older_answers import waiting_again
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace


def waiting_queries(workspace: Workspace, snapshot: Snapshot) -> list[int]:
    """The answers that are asked again, and then the queue, without the queries that have been dealt with since."""
    with workspace.work.read() as work:
        again = filter(snapshot.pool.has, waiting_again(work, snapshot.labels))
        return list(dict.fromkeys([*again, *snapshot.only_open(work.queue().waiting)]))
