"""Erasing queries from every file of a project."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from pipeline.data.edits.mentions import ERASED, move_mentions
from pipeline.data.edits.spellings import find_queries
from pipeline.data.outputs import REPORTS_FOLDER
from pipeline.data.workspace import Workspace
from pipeline.normalise import query_key
from stores.queries import put_former_keys, replace_queries
from stores.work import WorkTransaction


def forget(workspace: Workspace, texts: Sequence[str]) -> int:
    """Erases queries and all answers on them from every file of the project. Returns how many were found."""
    with workspace.work.environment.alone(), workspace.stages.store.environment.alone():
        table = workspace.queries()
        keys = set(map(query_key, [texts] if isinstance(texts, str) else texts))
        found = find_queries(table, list(keys))
        erased = set(found.values())
        keys |= {*table.keys(list(erased)), *(key for key, query in table.former_keys.items() if query in erased)}
        # A corrected query's old spelling is never found, but may linger in the files.
        if not found and not workspace.snapshot().corrections:
            return 0
        # People's work goes last: if this is interrupted, a second run still finds the queries.
        _erase_outputs(workspace.folder)
        workspace.stages.store.keep_only_vectors(key for key in table.keys(np.arange(len(table))) if key not in keys)

        def erase(work: WorkTransaction) -> None:
            replace_queries(work.values, table, dict.fromkeys(found.values(), ("", "")))
            work.touch("corrections")
            put_former_keys(work.values, {key: query for key, query in table.former_keys.items() if key not in keys})
            move_mentions(work, dict.fromkeys(found.values(), ERASED))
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


def _erase_keywords(work: WorkTransaction, keys: set[str]) -> None:
    def others(words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(word for word in words if query_key(word) not in keys)

    work.put_categories([replace(category, keywords=others(category.keywords)) for category in work.categories()])
    for number, record in enumerate(work.imports()):
        work.put_import(number, replace(record, keywords={each: others(own) for each, own in record.keywords.items()}))
