"""The one project that a server shows, which may not exist yet."""

import hashlib
import threading
from dataclasses import dataclass
from pathlib import Path

from pipeline.data.settings import SETTINGS_FILE
from pipeline.project import Project


@dataclass(frozen=True)
class Activity:
    task: str
    done: int
    total: int  # 0 if unknown


class Host:
    def __init__(self, folder: Path, labeler: str) -> None:
        self.folder = folder
        self.labeler = labeler  # for a browser that has given no name
        self.activity: Activity | None = None
        self._project: Project | None = None
        self._opening = threading.Lock()

    def open(self) -> Project | None:
        """The project, learning in the background from the first call that finds it."""
        with self._opening:
            if self._project is None and (self.folder / SETTINGS_FILE).exists():
                self._project = Project(self.folder, self.report)
                self._project.desk.learner.start()
            return self._project

    def report(self, task: str, done: int, total: int) -> None:
        self.activity = None if total and done >= total else Activity(task, done, total)


def identity(project: Project) -> str:
    """Tells projects apart, so that a tab left open cannot send its query numbers to the next one on its port."""
    first_import = [each.time for each in project.workspace.snapshot().pool.imports[:1]]
    return hashlib.blake2b(repr(first_import).encode(), digest_size=8).hexdigest()
