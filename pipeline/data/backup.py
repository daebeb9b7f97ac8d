"""Copying people's work while they label."""

import shutil
from contextlib import suppress
from pathlib import Path

from pipeline.data import guesses
from pipeline.data.outputs import new_folder
from pipeline.data.settings import SETTINGS_FILE
from pipeline.data.workspace import Workspace
from stores import work as work_store


def back_up(workspace: Workspace, destination: Path) -> None:
    """The copy is a project. It leaves out derived data, which its first command rebuilds."""
    workspace.work.verify()
    with new_folder(destination) as copy:
        workspace.work.environment.copy_to(copy / work_store.FOLDER)
        shutil.copyfile(workspace.folder / SETTINGS_FILE, copy / SETTINGS_FILE)
        for path in guesses.run_files(workspace.folder / guesses.FOLDER):
            (copy / guesses.FOLDER).mkdir(mode=0o700, exist_ok=True)
            with suppress(FileNotFoundError):  # another command has just dropped it
                shutil.copy2(path, copy / guesses.FOLDER)
