"""Erasing queries from every file of a project."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from pipeline.data.edits.answers import find_queries
from pipeline.data.outputs import REPORTS_FOLDER
from pipeline.data.workspace import Workspace
from pipeline.normalise import query_key
from stores.queries import replace_queries
from stores.records import ImportRows, Queue
from stores.work import WorkTransaction


def forget(workspace: Workspace, texts: Sequence[str]) -> int:
    """Erases queries and all answers on them from every file of the project. Returns how many were found."""
    with workspace.work.environment.alone(), workspace.stages.store.environment.alone():
        table = workspace.queries()
        keys = set(map(query_key, [texts] if isinstance(texts, str) else texts))
        found = find_queries(table, list(keys))
        # A corrected query's old spelling is never found, but may linger in the files.
        if not found and not workspace.snapshot().corrections:
            return 0
        # People's work goes last: if this is interrupted, a second run still finds the queries.
        _erase_outputs(workspace.folder)
        workspace.stages.store.keep_only_vectors(key for key in table.keys(np.arange(len(table))) if key not in found)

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
