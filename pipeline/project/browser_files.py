"""Files that come and go through the browser."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from pipeline.data.edits.importing import ImportSummary, store_imports
from pipeline.data.edits.incoming import Incoming, read_file
from pipeline.data.edits.new_answers import only_new
from pipeline.data.edits.previews import Preview, preview_of, preview_of_categories
from pipeline.data.outputs import REPORTS_FOLDER
from pipeline.data.state.taxonomy import Taxonomy
from pipeline.errors import UserError
from pipeline.files.read.readers import read_categories
from pipeline.files.records import NO_COLUMN, Reading, ReadOptions
from pipeline.files.sources import Source
from pipeline.progress import Progress, silent
from pipeline.project import Project

__all__ = ["NO_COLUMN", "Download", "Inspection", "Reading", "download", "import_upload", "inspect", "start_project"]


@dataclass(frozen=True)
class Inspection:
    """A preview, or else the problem. `reading` has the file's columns either way, to choose from."""

    reading: Reading
    preview: Preview | None
    problem: str = ""


@dataclass(frozen=True)
class Download:
    name: str
    content: bytes
    notes: list[str]


def inspect(
    source: Source, kind: str, options: ReadOptions, project: Project | None = None, labeler: str = ""
) -> Inspection:
    """Without a project, only queries and categories can be read."""
    reading = Reading()
    try:
        if kind == "categories":
            return Inspection(reading, preview_of_categories(read_categories(source, options, reading), reading))
        taxonomy = project.workspace.snapshot().taxonomy if project else Taxonomy([])
        file = _signed(read_file(kind, source, options, taxonomy, None, silent, reading), labeler)
        if project:
            file = only_new(project.workspace, project.workspace.snapshot(), file)
        return Inspection(reading, preview_of(file, taxonomy))
    except UserError as error:
        return Inspection(reading, None, str(error))


def import_upload(project: Project, kind: str, source: Source, options: ReadOptions, labeler: str) -> ImportSummary:
    workspace = project.workspace
    file = read_file(kind, source, options, workspace.snapshot().taxonomy, None, workspace.progress, Reading())
    return store_imports(workspace, [_signed(file, labeler)])[0]


def _signed(file: Incoming, labeler: str) -> Incoming:
    """Labels are those of the person at the page, unless their row names someone."""
    if file.kind != "labels" or file.machine is not None:
        return file
    return replace(file, answers=[replace(answer, labeler=answer.labeler or labeler) for answer in file.answers])


def start_project(
    folder: Path,
    queries: tuple[Source, ReadOptions],
    categories: tuple[Source, ReadOptions] | None,
    max_labels: int,
    encoder: str,
    progress: Progress,
) -> ImportSummary:
    listed, options = categories or (None, ReadOptions())
    project = Project.init(folder, listed, max_labels, encoder, options, progress)
    return project.import_data(queries=queries[0], options=queries[1])[0]


def download(project_folder: Path, name: str, write: Callable[[Path], list[str]]) -> Download:
    """The file passes through the project's own folder, so that people's text is never left anywhere else."""
    reports = project_folder / REPORTS_FOLDER  # which `forget` empties, should a killed server leave a file behind
    reports.mkdir(mode=0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".download.", dir=reports) as folder:
        path = Path(folder) / name
        notes = write(path)
        return Download(name, path.read_bytes(), notes)
