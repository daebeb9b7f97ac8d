"""Where a project writes, and what its outputs may never replace."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.files.atomic import refuse_overwrite
from pipeline.files.sources import Source

REPORTS_FOLDER = "reports"


def safe_output(workspace: Workspace, output: str | Path, source: "Source | None" = None) -> Path:
    """Refuses an output that would replace the command's input, or a file that the project was given."""
    path = Path(output)
    refuse_overwrite(path, [Path(source)] if isinstance(source, str | Path) else [])
    if path.exists():
        identity = file_identity(path)
        if any(each.file == identity for each in workspace.snapshot().pool.imports):
            raise UserError(f"The output {output} would replace a file that was imported. Choose another output.")
    return path


@contextmanager
def new_folder(destination: Path) -> Iterator[Path]:
    """Appears whole or not at all."""
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise UserError(f"{destination} already exists. Name a new folder.")
    destination.parent.mkdir(parents=True, exist_ok=True)
    temporary = Path(tempfile.mkdtemp(prefix=f".{destination.name}.", dir=destination.parent))
    try:
        yield temporary
        temporary.replace(destination)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def file_identity(source: Source) -> str | None:
    """The same through links and renames, and says nothing of where a person keeps their files."""
    if not isinstance(source, str | Path) or not Path(source).is_file():
        return None
    status = Path(source).stat()
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"
