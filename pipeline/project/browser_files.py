"""Files that come and go through the browser."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pipeline.data.edits.importing import ImportSummary
from pipeline.data.outputs import REPORTS_FOLDER
from pipeline.files.read import readers
from pipeline.files.records import Reading, ReadOptions
from pipeline.files.sources import Source
from pipeline.progress import Progress
from pipeline.project import Project

PREVIEW_ROWS = 5


@dataclass(frozen=True)
class Preview:
    first: list[str]
    notes: list[str]


@dataclass(frozen=True)
class Download:
    name: str
    content: bytes
    notes: list[str]


def preview_queries(source: Source, options: ReadOptions) -> Preview:
    reading = Reading()
    first: list[str] = []
    rows = 0
    for batch in readers.read_queries(source, options, reading):
        first, rows = first or batch.texts[:PREVIEW_ROWS], rows + len(batch.texts)
    return Preview(first, [f"{rows:,} rows.", *reading.notes])


def preview_categories(source: Source, options: ReadOptions) -> Preview:
    reading = Reading()
    names = readers.read_categories(source, _for_categories(options), reading)
    return Preview(names[:PREVIEW_ROWS], [f"{len(names):,} categories.", *reading.notes])


def start_project(
    folder: Path,
    queries: Source,
    categories: Source,
    max_labels: int,
    encoder: str,
    options: ReadOptions,
    progress: Progress,
) -> ImportSummary:
    project = Project.init(folder, categories, max_labels, encoder, _for_categories(options), progress)
    return project.import_data(queries=queries, options=options)[0]


def download(project_folder: Path, name: str, write: Callable[[Path], list[str]]) -> Download:
    """The file passes through the project's own folder, so that people's text is never left anywhere else."""
    reports = project_folder / REPORTS_FOLDER  # which `forget` empties, should a killed server leave a file behind
    reports.mkdir(mode=0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".download.", dir=reports) as folder:
        path = Path(folder) / name
        notes = write(path)
        return Download(name, path.read_bytes(), notes)


def _for_categories(options: ReadOptions) -> ReadOptions:
    """The named columns are those of the queries' file."""
    return ReadOptions(encoding=options.encoding)
