"""Making a new project."""

from pathlib import Path

from pipeline.data.outputs import REPORTS_FOLDER, file_identity
from pipeline.data.settings import SETTINGS_FILE, Settings, write_settings
from pipeline.errors import UserError
from pipeline.files.read import readers
from pipeline.files.records import Reading, ReadOptions
from pipeline.files.sources import Source
from stores import work as work_store
from stores.records import Category
from stores.work import WorkStore


def create_project(folder: Path, categories: "Source | None", options: ReadOptions, settings: Settings) -> list[str]:
    """Returns the reader's notes on the category file. Without one, the categories are still to be found.

    The folder may already hold a user's files. The settings come last, since they make it a project.
    """
    reading = Reading()
    listed = [] if categories is None else readers.read_categories(categories, options, reading)
    if (folder / SETTINGS_FILE).exists():
        raise UserError(f"{folder} is already a project. Choose another folder, or add to it with `protolabel import`.")
    if any((folder / REPORTS_FOLDER).glob("*")) and not (folder / work_store.FOLDER).exists():
        raise UserError(f"{folder} has a `{REPORTS_FOLDER}` folder, which a project would overwrite. Choose another.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    WorkStore.create(
        folder,
        [Category(each.name, code=each.code, description=each.description) for each in listed],
        None if categories is None else file_identity(categories),
    )
    write_settings(folder, settings)
    return reading.notes
