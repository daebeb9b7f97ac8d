"""The one project that a server shows, which may not exist yet."""

import threading
from dataclasses import dataclass
from pathlib import Path

from pipeline import Project
from pipeline.project.screen import is_project


@dataclass(frozen=True)
class Activity:
    task: str
    done: int
    total: int  # 0 if unknown


class Host:
    def __init__(self, folder: Path, labeler: str | None, is_shared: bool) -> None:
        self.folder = folder
        self.labeler = labeler  # for the first browser
        self.example: Path | None = None  # shown in place of the project, until somebody leaves it
        self.is_shared = is_shared
        self._first_browser: str | None = None
        self._admitting = threading.Lock()
        self.activity: Activity | None = None
        self._project: Project | None = None
        self._opening = threading.Lock()

    def open(self) -> Project | None:
        """The project, learning in the background from the first call that finds it."""
        with self._opening:
            folder = self.example or self.folder
            if self._project is None and is_project(folder):
                self._project = Project(folder, self.report)
                self._project.desk.learner.start()
            return self._project

    def show_example(self, folder: Path | None) -> None:
        """Shows the example in that folder, or with None the user's own folder again."""
        with self._opening:
            if folder == self.example:
                return
            shown, self.example, self._project = self._project, folder, None
        if shown:
            threading.Thread(target=shown.desk.learner.stop, daemon=True).start()  # which waits for its current task

    def admit(self, browser: str, has_name: bool) -> bool:
        """True for the first browser to arrive, and for its other tabs until it has stored its name."""
        with self._admitting:
            if self._first_browser is None:
                self._first_browser = browser
                return True
            return bool(browser) and browser == self._first_browser and not has_name

    def report(self, task: str, done: int, total: int) -> None:
        self.activity = None if total and done >= total else Activity(task, done, total)
