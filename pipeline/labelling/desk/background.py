"""Keeps the model, the queue and the clusters fresh while people label."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pipeline.clusters.clustering import load_tree
from pipeline.clusters.tree import ClusterTree
from pipeline.data.settings import DEFAULT_STRATEGY
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.features.embeddings import snapshot_for_encoding
from pipeline.labelling.asking_again import ask_again
from pipeline.labelling.desk.failures import describe
from pipeline.labelling.machines.disputed import disputed_queries, queue_first
from pipeline.labelling.picking import queue_next
from pipeline.labelling.queue import waiting_queries
from pipeline.numerics.vectors import Rows
from pipeline.training.stage import TrainedModel, load_model

BATCH = 25
SPARE = 8  # the queue is refilled when fewer than this wait beyond those in people's hands
LABELS_PER_TRAINING = 10
QUIET_SECONDS = 15  # after so long a pause, even one new label is learnt
REST_PER_WORK = 3  # retraining takes at most a quarter of the time
RETRY_SECONDS = 20
POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Knowledge:
    """A model, and where its labelled queries lie."""

    model: TrainedModel
    labelled: np.ndarray
    rows: Rows


class BackgroundTrainer:
    """Readers take `knowledge` and `tree` as they are, so that nobody waits for a newer one."""

    def __init__(self, workspace: Workspace, in_hand: Callable[[], set[int]]) -> None:
        self.workspace = workspace
        self.knowledge: Knowledge | None = None
        self.tree: ClusterTree | None = None
        self.failures: dict[str, str] = {}  # by task
        self.has_picked = False  # or has tried to
        self.further_tasks: dict[str, Callable[[Snapshot], None]] = {}  # by name; they run after the usual ones
        self._in_hand = in_hand
        self._tree_stamp = self._asked_for = ""
        self._not_before: dict[str, float] = {}
        self._exhausted: Snapshot | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="learner", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def catch_up(self, rests: bool = False) -> None:
        """One round of whatever is due. The queue comes first, since the first card waits for nothing else."""
        tasks = {"Picking queries": self._refill, "Training": self._retrain, "Clustering": self._recluster}
        for name, task in (tasks | self.further_tasks).items():
            if not rests or time.monotonic() >= self._not_before.get(name, 0):
                self._attempt(name, task)

    def _run(self) -> None:
        while not self._stopping.is_set():
            self.catch_up(rests=True)
            self._stopping.wait(POLL_SECONDS)

    def _attempt(self, name: str, task: Callable[[Snapshot], None]) -> None:
        try:
            snapshot = snapshot_for_encoding(self.workspace)
            if len(snapshot.pool.queries):
                self.workspace.stages.repairing(lambda: task(snapshot))
        except Exception as error:  # the thread must live on, and people must hear of it
            if (reason := describe(error)) not in self.failures.values():  # a missing encoder stops every task
                self.failures = self.failures | {name: reason}
            self._not_before[name] = time.monotonic() + RETRY_SECONDS
            self.has_picked = True
        else:
            self.failures = {task: reason for task, reason in self.failures.items() if task != name}

    def _refill(self, snapshot: Snapshot) -> None:
        waiting = set(waiting_queries(self.workspace, snapshot))
        if len(waiting - self._in_hand()) < SPARE and snapshot is not self._exhausted:
            if snapshot.is_open(snapshot.pool.queries).sum() <= len(waiting):
                self._exhausted = snapshot
            elif not snapshot.taxonomy.active:
                queue_next(self.workspace, BATCH, "prototypes", snapshot)
            elif self.knowledge is None and not snapshot.machines.by_source and self._is_untrained(snapshot):
                queue_next(self.workspace, BATCH, "prototypes", snapshot)  # they need no model
            else:
                self._train(snapshot)
                if len(set(waiting_queries(self.workspace, snapshot)) - self._in_hand()) < SPARE:  # no disputes came
                    queue_next(self.workspace, BATCH, DEFAULT_STRATEGY, snapshot)
        self.has_picked = True

    def _is_untrained(self, snapshot: Snapshot) -> bool:
        return self.workspace.stages.store.stamp("train") != snapshot.stamps["train"]

    def _retrain(self, snapshot: Snapshot) -> None:
        if snapshot.taxonomy.active and (self.knowledge is None or _is_due(self.knowledge.model.snapshot, snapshot)):
            self._train(snapshot)
        if self.knowledge and self._asked_for != (then := self.knowledge.model.snapshot).taxonomy.version:
            ask_again(self.workspace, then, BATCH)  # at once, not only when the queue is next refilled
            self._asked_for = then.taxonomy.version

    def _train(self, snapshot: Snapshot) -> None:
        started, is_first = time.monotonic(), self.knowledge is None
        model = load_model(self.workspace, snapshot)
        labelled = np.fromiter(snapshot.training, np.int64)
        model.scores(labelled[:0])  # opens the model here, so that no card waits for that
        self.knowledge = Knowledge(model, labelled, model.views(labelled).geometry)
        if snapshot.machines.by_source:
            queue_first(self.workspace, disputed_queries(model)[:BATCH])
        if not is_first:  # which includes loading the features
            self._not_before["Training"] = time.monotonic() + REST_PER_WORK * (time.monotonic() - started)

    def _recluster(self, snapshot: Snapshot) -> None:
        if self._tree_stamp != snapshot.stamps["cluster"]:
            self.tree, self._tree_stamp = load_tree(self.workspace, snapshot), snapshot.stamps["cluster"]


def _is_due(then: Snapshot, now: Snapshot) -> bool:
    if then.stamps["train"] == now.stamps["train"]:
        return False
    steps = now.labels.entries[len(then.labels.entries) :]
    return (
        not steps
        or then.taxonomy.version != now.taxonomy.version
        or then.machines.version != now.machines.version
        or sum(len(step.answers) for step in steps) >= LABELS_PER_TRAINING
        or time.time() - steps[-1].time > QUIET_SECONDS
    )
