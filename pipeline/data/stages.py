"""The results of a project's stages: kept in memory and in the derived store, and built again when stale."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pipeline.data.memo import Memo
from stores.derived import FOLDER, DerivedStore
from stores.errors import DamagedStore

T = TypeVar("T")


class Stages:
    def __init__(self, project: Path, keeps_results: bool = True) -> None:
        self._project = project
        self._keeps_results = keeps_results
        self._memo = Memo()
        self.remember = self._memo.remember

    @cached_property
    def store(self) -> DerivedStore:
        """Opened on first use, so that nothing wrong with it can stand between people and their labels."""
        return DerivedStore(self._project)

    def result(self, name: str, stamp: str, kind: type[T], build: Callable[[], T]) -> T:
        """A stage's result: from memory, from the store, or built and then stored in one commit."""

        def load_or_build() -> T:
            result = self.store.result(name, kind, stamp)
            if result is None:
                result = build()
                if self._keeps_results:
                    self.store.put_result(name, stamp, result)
            return result

        return self.remember(name, stamp, lambda: self.repairing(load_or_build))

    def repairing(self, action: Callable[[], T]) -> T:
        """Runs `action`; if it meets damage in the derived store, empties that store and runs it again."""
        try:
            return action()
        except DamagedStore as damage:
            if damage.folder.name != FOLDER:
                raise
        self._memo.clear()
        self.store.reset()
        return action()

    def scratch(self) -> "Stages":
        """A twin that shares the stored term counts and vectors, but stores no result."""
        twin = Stages(self._project, keeps_results=False)
        twin._memo.update(self._memo)
        twin.store = self.store
        return twin
