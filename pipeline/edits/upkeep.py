"""Making a project, copying it, and erasing queries from it."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from pipeline.edits.answers import find_queries
from pipeline.edits.incoming import file_identity
from pipeline.errors import UserError
from pipeline.formats.atomic import refuse_overwrite
from pipeline.formats.sources import Source
from pipeline.normalise import query_key
from pipeline.settings import SETTINGS_FILE, Settings, write_settings
from pipeline.stages.status import REPORTS_FOLDER
from pipeline.workspace import Workspace
from stores import work as work_store
from stores.queries import replace_queries
from stores.records import Category, ImportRows, Queue
from stores.work import WorkStore, WorkTransaction


def create_project(folder: Path, categories: Sequence[str], settings: Settings) -> None:
    """The folder may already hold a user's files. The settings come last, since they make it a project."""
    if (folder / SETTINGS_FILE).exists():
        raise UserError(f"{folder} is already a project. Choose another folder, or add to it with `protolabel import`.")
    if any((folder / REPORTS_FOLDER).glob("*")) and not (folder / work_store.FOLDER).exists():
        raise UserError(f"{folder} has a `{REPORTS_FOLDER}` folder, which a project would overwrite. Choose another.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    WorkStore.create(folder, [Category(name) for name in categories])
    write_settings(folder, settings)


def safe_output(workspace: Workspace, output: str | Path, source: "Source | None" = None) -> Path:
    """Refuses an output that would replace the command's input, or a file that the project was given."""
    path = Path(output)
    refuse_overwrite(path, [Path(source)] if isinstance(source, str | Path) else [])
    if path.exists():
        identity = file_identity(path)
        if any(each.file == identity for each in workspace.snapshot().pool.imports):
            raise UserError(f"The output {output} would replace a file that was imported. Choose another output.")
    return path


def back_up(workspace: Workspace, destination: Path) -> None:
    """The copy is a project. It leaves out derived data, which its first command rebuilds."""
    with new_folder(destination) as copy:
        workspace.work.environment.copy_to(copy / work_store.FOLDER)
        shutil.copyfile(workspace.folder / SETTINGS_FILE, copy / SETTINGS_FILE)


def forget(workspace: Workspace, texts: Sequence[str]) -> int:
    """Erases queries and all answers on them from every file of the project. Returns how many were found."""
    with workspace.work.environment.alone(), workspace.derived.environment.alone():
        table = workspace.queries()
        keys = set(map(query_key, [texts] if isinstance(texts, str) else texts))
        found = find_queries(table, list(keys))
        # A corrected query's old spelling is never found, but may linger in the files.
        if not found and not workspace.snapshot().corrections:
            return 0
        # People's work goes last: if this is interrupted, a second run still finds the queries.
        _erase_outputs(workspace.folder)
        workspace.derived.keep_only_vectors(key for key in table.keys(np.arange(len(table))) if key not in found)

        def erase(work: WorkTransaction) -> None:
            replace_queries(work.values, table, dict.fromkeys(found.values(), ("", "")))
            work.touch("corrections")
            _erase_mentions(work, set(found.values()))
            _erase_keywords(work, keys)

        workspace.work.rewrite(erase)
    return len(found)


def _erase_outputs(folder: Path) -> None:
    """The reports, and what killed commands left of the files that they were writing."""
    for path in [*folder.glob(REPORTS_FOLDER), *folder.glob(".download.*"), *folder.glob(".partial-*")]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def _erase_mentions(work: WorkTransaction, queries: set[int]) -> None:
    for number, entry in enumerate(list(work.log())):
        answers = tuple(answer for answer in entry.answers if answer.query not in queries)
        if len(answers) < len(entry.answers):
            work.redact(number, replace(entry, answers=answers))
    for number in range(len(work.imports())):
        rows = work.import_rows(number)
        kept = ~np.isin(rows.queries, list(queries))
        gold = tuple(answer for answer, keep in zip(rows.gold, kept, strict=False) if keep)
        work.put_import_rows(number, ImportRows(rows.queries[kept], rows.counts[kept], gold))
    queue = work.queue()
    waiting = tuple(query for query in queue.waiting if query not in queries)
    work.put_queue(Queue(waiting, {query: arm for query, arm in queue.arms.items() if query not in queries}))


def _erase_keywords(work: WorkTransaction, keys: set[str]) -> None:
    def others(words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(word for word in words if query_key(word) not in keys)

    work.put_categories([replace(category, keywords=others(category.keywords)) for category in work.categories()])
    for number, record in enumerate(work.imports()):
        work.put_import(number, replace(record, keywords={each: others(own) for each, own in record.keywords.items()}))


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
