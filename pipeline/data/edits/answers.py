"""Saving and undoing people's answers, and correcting a query's spelling."""

import time
from collections.abc import Mapping, Sequence

import pyarrow as pa

from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.files.limits import MAX_TEXT_LENGTH
from pipeline.normalise import collapse, query_key, query_spelling
from pipeline.numerics.arrow_arrays import from_strings
from stores.queries import QueryTable, replace_queries
from stores.records import Answer, Entry, LabelSource


def save_answers(
    workspace: Workspace,
    queries: Sequence[int],
    categories: Sequence[str] | None,
    labeler: str,
    source: LabelSource,
    token: str | None = None,
) -> int:
    """Gives the queries one answer, as one step, and returns its number once it is on disk.

    No categories is "none applies", and None is a skip. Repeating a call with the same `token` saves nothing more.
    """
    labeler = collapse(labeler)
    if not labeler:
        raise UserError("A labeller needs a name. Enter one and save again.")
    with workspace.work.write() as work:
        snapshot = workspace.snapshot_in(work)
        if token is not None and token in snapshot.labels.tokens:
            return snapshot.labels.tokens[token]
        ids = None if categories is None else tuple(dict.fromkeys(map(snapshot.taxonomy.find, categories)))
        if len(ids or ()) > snapshot.settings.max_labels:
            raise UserError(f"A query takes at most {snapshot.settings.max_labels} categories. Remove some.")
        _check_queries(workspace.queries_in(work), queries)
        answers = tuple(Answer(int(query), labeler, ids) for query in dict.fromkeys(queries))
        return work.append(Entry(time.time(), source, answers, token=token))


def undo_step(workspace: Workspace, step: int) -> None:
    """Earlier answers on the step's queries stand again. Undoing a step twice does no more than undoing it once."""
    with workspace.work.write() as work:
        labels = workspace.snapshot_in(work).labels
        if not 0 <= step < len(labels.entries) or labels.entries[step].source == "undo":
            raise UserError("There is no such step to undo.")
        if labels.entries[step].source == "import":
            raise UserError("That answer came from a file. Edit it, or undo the file with `protolabel undo`.")
        if step not in labels.undone:
            work.append(Entry(time.time(), "undo", undoes=step))


def correct_queries(workspace: Workspace, corrections: Mapping[int, str]) -> None:
    """Queries keep their ids, and so their labels and counts."""
    spellings = {query: (query_spelling(text), query_key(text)) for query, text in corrections.items()}
    if not all(0 < len(text) <= MAX_TEXT_LENGTH for text, _ in spellings.values()):
        raise UserError(f"A query needs 1 to {MAX_TEXT_LENGTH:,} characters.")
    with workspace.work.write() as work:
        table = workspace.queries_in(work)
        _check_queries(table, list(spellings))
        holders = find_queries(table, [text for text, _ in spellings.values()])
        for query, (text, key) in spellings.items():
            if holders.setdefault(key, query) != query:
                raise UserError(f'"{text}" is already another query. Label that one, and skip this one.')
        replace_queries(work.values, table, spellings)
        work.touch("corrections")


def known_queries(workspace: Workspace, texts: Sequence[str]) -> list[int]:
    found = find_queries(workspace.queries(), texts)
    for text in texts:
        if query_key(text) not in found:
            raise UserError(f'The project has no query "{collapse(text)}". Check its spelling, or import it first.')
    return [found[query_key(text)] for text in texts]


def find_queries(table: QueryTable, texts: Sequence[str]) -> dict[str, int]:
    """The ids of those texts that the project knows, by their keys."""
    keys = [key for key in dict.fromkeys(map(query_key, texts)) if key]
    found = table.find(from_strings(keys).cast(pa.large_string()))
    return {key: query for key, query in zip(keys, found.tolist(), strict=True) if query >= 0}


def _check_queries(table: QueryTable, queries: Sequence[int]) -> None:
    """A forgotten query keeps its id, but has no text."""
    if not len(queries) or not 0 <= min(queries) <= max(queries) < len(table) or not all(table.keys(queries)):
        raise UserError("Choose at least one of the project's queries.")
