"""Files that come and go through the browser."""

import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from pipeline.formats import readers
from pipeline.formats.records import Reading, ReadOptions
from pipeline.formats.sources import Source

PREVIEW_ROWS = 6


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
    with closing(readers.read_queries(source, options, reading)) as batches:  # type: ignore[type-var]
        return Preview(next(batches).texts[:PREVIEW_ROWS], reading.notes)


def preview_categories(source: Source, options: ReadOptions) -> Preview:
    reading = Reading()
    names = readers.read_categories(source, options, reading)
    return Preview(names[:PREVIEW_ROWS], [f"{len(names):,} categories.", *reading.notes])


def download(project_folder: Path, name: str, write: Callable[[Path], list[str]]) -> Download:
    """The file passes through the project's own folder, so that people's text is never left anywhere else."""
    with tempfile.TemporaryDirectory(prefix=".download.", dir=project_folder) as folder:
        path = Path(folder) / name
        notes = write(path)
        return Download(name, path.read_bytes(), notes)
