"""An open project folder: its two stores, and views of them that are read again only when they change."""

import copy
import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pipeline.progress import Progress, silent
from pipeline.settings import SETTINGS_FILE, Settings, read_settings
from pipeline.state.labels import Labels
from pipeline.state.pool import read_pool
from pipeline.state.snapshot import Snapshot
from pipeline.state.taxonomy import Taxonomy
from stores.derived import DerivedStore
from stores.errors import DamagedStore
from stores.queries import QueryTable, read_queries
from stores.work import WorkStore, WorkTransaction

T = TypeVar("T")


class Workspace:
    """Safe to share between threads."""

    def __init__(self, folder: Path, progress: Progress = silent) -> None:
        read_settings(folder)  # a folder that is no project is refused before any store is touched
        self.folder = folder.resolve()
        self.progress = progress
        self.work = WorkStore(self.folder)
        self._remembered: dict[str, tuple[object, Any]] = {}
        self._keeps_results = True
        self._reading = threading.RLock()

    @cached_property
    def derived(self) -> DerivedStore:
        """Opened on first use, so that nothing wrong with it can stand between people and their labels."""
        return DerivedStore(self.folder)

    @property
    def settings(self) -> Settings:
        path = self.folder / SETTINGS_FILE
        return self.remember("settings", path.read_bytes(), lambda: read_settings(self.folder))

    def remember(self, name: str, version: object, make: Callable[[], T]) -> T:
        """Keeps one value under each name, until its version changes."""
        known = self._remembered.get(name)
        if known is None or known[0] != version:
            known = self._remembered[name] = (version, make())
        return known[1]

    def stage(self, name: str, stamp: str, kind: type[T], build: Callable[[], T]) -> T:
        """A stage's result: from memory, from the store, or built and then stored in one commit."""

        def load_or_build() -> T:
            result = self.derived.result(name, kind, stamp)
            if result is None:
                result = build()
                if self._keeps_results:
                    self.derived.put_result(name, stamp, result)
            return result

        return self.remember(name, stamp, lambda: self.repairing(load_or_build))

    def scratch(self) -> "Workspace":
        """A quiet twin for what-if runs. It shares the caches of term counts and vectors, but stores no result."""
        twin = copy.copy(self)
        twin.progress, twin._keeps_results, twin._remembered = silent, False, dict(self._remembered)
        twin.derived = self.derived
        return twin

    def repairing(self, action: Callable[[], T]) -> T:
        """Runs `action`; if it meets damage in the derived store, empties that store and runs it again."""
        try:
            return action()
        except DamagedStore as damage:
            if damage.folder == self.work.environment.folder:
                raise
        self._remembered.clear()
        self.derived.reset()
        return action()

    def queries(self) -> QueryTable:
        with self.work.read() as work:
            return self.queries_in(work)

    def queries_in(self, work: WorkTransaction) -> QueryTable:
        version = work.version("queries"), work.version("corrections")
        return self.remember("queries", version, lambda: read_queries(work.values))

    def snapshot(self) -> Snapshot:
        with self._reading, self.work.read() as work:
            return self.snapshot_in(work)

    def snapshot_in(self, work: WorkTransaction) -> Snapshot:
        """In a write transaction, call this before changing anything."""
        with self._reading:
            settings = self.settings
            categories, imports, corrections = map(work.version, ("categories", "imports", "corrections"))
            pool = self.remember("pool", imports, lambda: read_pool(work))
            basis = categories, work.version("log"), settings.max_labels
            labels = self.remember("labels", basis, lambda: Labels(Taxonomy(work.categories(), categories), basis[2]))
            labels = labels.after(list(work.log(len(labels.entries))))
            self._remembered["labels"] = basis, labels
            solution = work.version("solution")
            version = settings, basis, imports, corrections, len(labels.entries), solution
            return self.remember("snapshot", version, lambda: Snapshot(settings, pool, labels, corrections, solution))
