"""An open project folder: people's work, with views of it that are read again only when it changes."""

import copy
import threading
from dataclasses import replace
from pathlib import Path

from pipeline.data.machines.standing import read_machine_answers
from pipeline.data.memo import Memo
from pipeline.data.settings import SETTINGS_FILE, Settings, read_settings
from pipeline.data.stages import Stages
from pipeline.data.state.labels import Labels
from pipeline.data.state.pool import read_pool
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.state.taxonomy import Taxonomy
from pipeline.model.encoders.files import encoder_identity
from pipeline.model.encoders.names import model_names
from pipeline.progress import Progress, silent
from stores.queries import QueryTable, read_queries
from stores.work import WorkStore, WorkTransaction


class Workspace:
    """Safe to share between threads."""

    def __init__(self, folder: Path, progress: Progress = silent) -> None:
        read_settings(folder)  # a folder that is no project is refused before any store is touched
        self.folder = folder.resolve()
        self.progress = progress
        self.work = WorkStore(self.folder)
        self.stages = Stages(self.folder)
        self._memo = Memo()
        self._reading = threading.RLock()

    @property
    def settings(self) -> Settings:
        path = self.folder / SETTINGS_FILE
        return self._memo.remember("settings", path.read_bytes(), lambda: read_settings(self.folder))

    def scratch(self) -> "Workspace":
        """A quiet twin for what-if runs, which stores no stage's result."""
        twin = copy.copy(self)
        twin.progress, twin.stages = silent, self.stages.scratch()
        return twin

    def queries(self) -> QueryTable:
        with self.work.read() as work:
            return self.queries_in(work)

    def queries_in(self, work: WorkTransaction) -> QueryTable:
        version = work.version("queries"), work.version("corrections")
        return self._memo.remember("queries", version, lambda: read_queries(work.values))

    def snapshot(self) -> Snapshot:
        with self._reading, self.work.read() as work:
            return self.snapshot_in(work)

    def snapshot_in(self, work: WorkTransaction) -> Snapshot:
        """In a write transaction, call this before changing anything."""
        with self._reading:
            settings = self.settings
            categories, imports, corrections = map(work.version, ("categories", "imports", "corrections"))
            imported, drawn = self._memo.remember("pool", imports, lambda: read_pool(work)), work.version("sample")
            pool = self._memo.remember("drawn", (imports, drawn), lambda: replace(imported, drawn=work.sample()))
            basis = categories, work.version("log"), settings.max_labels
            labels = self._memo.remember(
                "labels", basis, lambda: Labels(Taxonomy(work.categories(), categories), basis[2])
            )
            labels = labels.after(list(work.log(len(labels.entries))))
            self._memo["labels"] = basis, labels
            solution = work.version("solution")
            encoders = tuple(map(encoder_identity, model_names(settings.encoder_in_use)))
            batches = work.version("machines"), imports, basis
            machines = self._memo.remember(
                "machines", batches, lambda: read_machine_answers(work, labels.taxonomy, basis[2])
            )
            version = settings, batches, drawn, corrections, len(labels.entries), solution, encoders
            return self._memo.remember(
                "snapshot", version, lambda: Snapshot(settings, pool, labels, corrections, solution, machines)
            )
