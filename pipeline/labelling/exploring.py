"""Finding out what fits no category: where the labels so far are examples from a file, and in new topics."""

import math
from collections.abc import Sequence

import numpy as np

from pipeline.clusters.discovery.new_topics import new_topics
from pipeline.data.settings import DEFAULT_STRATEGY
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.training.stage import load_model

EXPLORING_LABELS = 25
NEW_TOPICS_SHARE = 0.25  # of the picks, at most


def exploring_first(workspace: Workspace, snapshot: Snapshot, strategy: str) -> str:
    """The strategy to use now. While the log seems unlike the examples, its typical queries are asked first."""
    on_the_log = snapshot.pool.in_log(snapshot.training).sum()
    if strategy != DEFAULT_STRATEGY or on_the_log >= min(EXPLORING_LABELS, len(snapshot.training)):
        return strategy
    return "prototypes" if load_model(workspace, snapshot).classifier.decision.none_weights else strategy


def pick_in_new_topics(workspace: Workspace, snapshot: Snapshot, count: int, waiting: Sequence[int]) -> list[int]:
    """The most central query of each new topic that nobody has been asked about. The model may be sure of it."""
    unasked = (
        topic.members[snapshot.is_open(topic.members)]
        for topic in new_topics(workspace, snapshot).topics
        if not topic.is_answered and not np.isin(topic.members, waiting).any()
    )
    return [int(members[0]) for members in unasked if len(members)][: math.ceil(NEW_TOPICS_SHARE * count)]
