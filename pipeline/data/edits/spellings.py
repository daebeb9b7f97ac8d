"""Finding queries by any spelling that they have had, correcting them, and merging two that turn out to be one."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from pipeline.data.edits.mentions import move_mentions
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.files.limits import MAX_TEXT_LENGTH
from pipeline.normalise import query_key, query_spelling
from pipeline.numerics.arrow_arrays import from_strings
from stores.queries import QueryTable, put_former_keys, replace_queries
from stores.work import WorkTransaction


def find_queries(table: QueryTable, texts: Sequence[str]) -> dict[str, int]:
    """The ids of those texts that the project knows, by their keys."""
    keys = [key for key in dict.fromkeys(map(query_key, texts)) if key]
    found = table.find(from_strings(keys).cast(pa.large_string()))
    return {key: query for key, query in zip(keys, found.tolist(), strict=True) if query >= 0}


def check_queries(table: QueryTable, queries: Sequence[int]) -> None:
    if not len(queries) or not 0 <= min(queries) <= max(queries) < len(table):
        raise UserError("Choose at least one of the project's queries.")
    if not all(table.keys(queries)):  # such a query keeps its id, but has no text
        raise UserError("Nothing was saved: a query has since been merged with another, or erased. Look again.")


def people_answers_by_key(workspace: Workspace, snapshot: Snapshot) -> dict[str, tuple[str, ...]]:
    """People's combined answers as category names, under each query's key and those of its earlier spellings."""
    table, combined = workspace.queries(), snapshot.labels.combined
    queries = dict(zip(table.keys(list(combined)), combined, strict=True)) | table.former_keys
    return {
        key: snapshot.taxonomy.names(combined[query]) for key, query in queries.items() if key and query in combined
    }


def correct_queries(workspace: Workspace, corrections: Mapping[int, str]) -> None:
    """Queries keep their labels and counts. One that is given another query's spelling is merged into it."""
    with workspace.work.write() as work:
        correct_in(workspace, work, corrections)


def correct_in(workspace: Workspace, work: WorkTransaction, corrections: Mapping[int, str]) -> dict[int, int]:
    """Returns the id that each query has afterwards. Safe to repeat."""
    wanted = {query: (query_spelling(text), query_key(text)) for query, text in corrections.items()}
    if not all(0 < len(text) <= MAX_TEXT_LENGTH for text, _ in wanted.values()):
        raise UserError(f"A query needs 1 to {MAX_TEXT_LENGTH:,} characters.")
    table = workspace.queries_in(work)
    found = find_queries(table, [text for text, _ in wanted.values()])
    holders = {key: query for key, query in found.items() if key not in table.former_keys}
    check_queries(table, [holders.get(key, query) for query, (_, key) in wanted.items()])
    ids = {query: holders.setdefault(key, query) for query, (_, key) in wanted.items()}
    spellings, former = {}, dict(table.former_keys)
    for query, old_text, old_key in zip(ids, table.texts(list(ids)), table.keys(list(ids)), strict=True):
        text, key = wanted[query]
        if ids[query] in wanted and wanted[ids[query]][1] != key:
            raise UserError(f'"{text}" is both corrected and given as a correction. Correct one at a time.')
        if old_key and text != old_text:
            spellings[query] = (text, key) if ids[query] == query else ("", "")
            former[old_key] = query
    if spellings:
        replace_queries(work.values, table, spellings)
        put_former_keys(
            work.values, {key: ids.get(query, query) for key, query in former.items() if key not in holders}
        )
        work.touch("corrections")
    if merged := {query: ids[query] for query in spellings if ids[query] != query}:
        move_mentions(work, merged)
    return ids
