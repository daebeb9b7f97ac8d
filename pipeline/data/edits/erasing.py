"""Erasing queries from every file of a project."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from pipeline.arguments import listed
from pipeline.data.edits.mentions import ERASED, move_mentions
from pipeline.data.edits.spellings import find_queries
from pipeline.data.guesses import FOLDER as GUESSES_FOLDER
from pipeline.data.guesses import forget_guesses
from pipeline.data.outputs import REPORT_FILES, REPORTS_FOLDER, UNFINISHED
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.normalise import query_key
from stores.queries import put_former_keys, replace_queries
from stores.work import WorkTransaction

LEFTOVERS = ".download.*", ".partial-*", f"*{UNFINISHED}"


def forget(workspace: Workspace, texts: Sequence[str]) -> int:
    """Erases texts from every file of the project: queries with their answers and spellings, and keywords.

    Returns how many of the texts were found.
    """
    with workspace.work.environment.alone(), workspace.stages.store.environment.alone():
        table, snapshot = workspace.queries(), workspace.snapshot()
        given = set(map(query_key, listed(texts)))
        queries = find_queries(table, list(given))
        erased, found = set(queries.values()), queries.keys() | (given & _keyword_keys(snapshot))
        keys = {
            *given,
            *table.keys(list(erased)),
            *(key for key, query in table.former_keys.items() if query in erased),
        }
        forget_guesses(workspace.folder, list(keys))
        _erase_leftovers(workspace.folder)
        # Format 1 kept no list of corrected spellings, so one may linger in the files though it is never found.
        if not found and not snapshot.corrections:
            return 0
        # People's work goes last: if this is interrupted, a second run still finds the queries.
        for name in REPORT_FILES:
            (workspace.folder / REPORTS_FOLDER / name).unlink(missing_ok=True)
        workspace.stages.store.keep_only_vectors(key for key in table.keys(np.arange(len(table))) if key not in keys)

        def erase(work: WorkTransaction) -> None:
            replace_queries(work.values, table, dict.fromkeys(erased, ("", "")))
            put_former_keys(work.values, {key: query for key, query in table.former_keys.items() if key not in keys})
            work.touch("corrections")
            move_mentions(work, dict.fromkeys(erased, ERASED))
            _erase_keywords(work, keys)

        workspace.work.rewrite(erase)
    return len(found)


def _erase_leftovers(project: Path) -> None:
    """What killed commands left of the files that they were writing."""
    for folder, pattern in product((project, project / REPORTS_FOLDER, project / GUESSES_FOLDER), LEFTOVERS):
        for path in folder.glob(pattern):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()


def _keyword_keys(snapshot: Snapshot) -> set[str]:
    """With those of retired categories and undone imports."""
    imported = (words for record in snapshot.pool.imports for words in record.keywords.values())
    current = (category.keywords for category in snapshot.taxonomy.categories)
    return {query_key(word) for words in (*imported, *current) for word in words}


def _erase_keywords(work: WorkTransaction, keys: set[str]) -> None:
    def others(words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(word for word in words if query_key(word) not in keys)

    work.put_categories([replace(category, keywords=others(category.keywords)) for category in work.categories()])
    for number, record in enumerate(work.imports()):
        work.put_import(
            number, replace(record, keywords={each: others(words) for each, words in record.keywords.items()})
        )
