"""Finding out how much of a log fits no category, when the labels so far are examples from a file."""

import numpy as np

from pipeline.data.settings import DEFAULT_STRATEGY
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.training.stage import load_model

EXPLORING_LABELS = 25


def exploring_first(workspace: Workspace, snapshot: Snapshot, strategy: str) -> str:
    """The strategy to use now. While the log seems unlike the examples, its typical queries are asked first."""
    on_the_log = np.isin(list(snapshot.training), np.flatnonzero(snapshot.pool.logged)).sum()
    if strategy != DEFAULT_STRATEGY or on_the_log >= min(EXPLORING_LABELS, len(snapshot.training)):
        return strategy
    return "prototypes" if load_model(workspace, snapshot).classifier.decision.none_weights else strategy
