"""Where a project writes, and what its outputs may never replace."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.files.atomic import refuse_overwrite
from pipeline.files.sources import Source
from stores.environment import locked

REPORTS_FOLDER = "reports"
REPORT_FILES = (
    "report.html",
    *(f"{name}.{extension}" for name in ("experiment", "comparison", "sweep") for extension in ("html", "csv")),
)
UNFINISHED = ".protolabel-unfinished"
SEPARATOR = "|"


def safe_output(workspace: Workspace, output: str | Path, source: "Source | None" = None) -> Path:
    """Refuses an output that would replace the command's input, or a file that the project was given."""
    path = Path(output)
    refuse_overwrite(path, [Path(source)] if isinstance(source, str | Path) else [])
    if (identity := file_identity(path)) and _was_given(workspace, path.name, identity):
        raise UserError(f"The output {output} would replace a file that was imported. Choose another output.")
    return path


@contextmanager
def new_folder(destination: Path) -> Iterator[Path]:
    """Appears whole or not at all. What a killed run leaves is in plain view, and the next run there removes it."""
    destination = destination.resolve()
    destination.parent.mkdir(parents=True, exist_ok=True)
    temporary = destination.with_name(destination.name + UNFINISHED)
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise UserError(f"{destination} already exists. Name a new folder.")
    _remove_abandoned(destination.parent)
    temporary.mkdir(mode=0o700)
    with locked(temporary):
        try:
            yield temporary
            temporary.replace(destination)
        finally:
            shutil.rmtree(temporary, ignore_errors=True)


def file_identity(source: Source) -> str | None:
    """Three signs, of which any one tells the file. They say nothing of where a person keeps their files.

    The first outlasts a rename, the second an edit, and the third an edit after the file's folder has moved.
    """
    if not isinstance(source, str | Path) or not Path(source).is_file():
        return None
    path = Path(source).resolve()
    status, folder = path.stat(), path.parent.stat()
    places = path, f"{folder.st_dev} {folder.st_ino} {path.name}"
    digests = (hashlib.blake2b(os.fsencode(place), digest_size=8).hexdigest() for place in places)
    return SEPARATOR.join([f"{status.st_ino} {status.st_size} {status.st_mtime_ns}", *digests])


def _was_given(workspace: Workspace, name: str, identity: str) -> bool:
    with workspace.work.read() as work:
        imports, others = [record for record in work.imports() if record.file], work.other_files()
    given = SEPARATOR.join([*others, *(str(record.file) for record in imports)]).split(SEPARATOR)
    # Format 1 kept only the first sign, so an edited file can be told by nothing but its name.
    names = {record.name for record in imports if SEPARATOR not in str(record.file)}
    return name in names or not set(given).isdisjoint(identity.split(SEPARATOR))


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"*{UNFINISHED}"):
        # A folder that is locked is still being written.
        with suppress(OSError), locked(folder, wait=False):
            shutil.rmtree(folder)
