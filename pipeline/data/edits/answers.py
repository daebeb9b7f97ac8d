"""Saving people's answers, and undoing and redoing them."""

import time
from collections.abc import Sequence

from pipeline.arguments import listed
from pipeline.data.edits.spellings import check_queries, correct_in, find_queries
from pipeline.data.state.labels import Labels
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.normalise import collapse, query_key
from stores.queries import QueryTable
from stores.records import Answer, Entry, LabelSource


def save_answers(
    workspace: Workspace,
    queries: Sequence[int],
    categories: Sequence[str | int] | None,
    labeler: str,
    source: LabelSource,
    token: str | None = None,
    seen: int | None = None,
    spelling: str | None = None,
) -> int:
    """Gives the queries one answer, as one step, and returns its number once it is on disk.

    Categories are names or ids. No categories is "none applies", and None is a skip. Repeating a call with the same
    `token` saves nothing more. `seen` is the length of the log when the person's page was drawn: if an answer on
    one of the queries has changed since, nothing is saved. A `spelling` corrects a single query in the same step.
    """
    if not collapse(labeler):
        raise UserError("A labeller needs a name. Enter one and save again.")
    if isinstance(categories, str):
        categories = listed(categories)
    with workspace.work.write() as work:
        snapshot, table = workspace.snapshot_in(work), workspace.queries_in(work)
        labels, queries = snapshot.labels, list(dict.fromkeys(map(int, queries)))
        if token is not None and token in labels.tokens:
            return labels.tokens[token]
        ids = None if categories is None else tuple(dict.fromkeys(map(snapshot.taxonomy.find, categories)))
        if len(ids or ()) > snapshot.settings.max_labels:
            raise UserError(f"A query takes at most {snapshot.settings.max_labels} categories. Remove some.")
        check_queries(table, queries)
        if seen is not None:
            _refuse_if_changed(labels, table, set(queries), seen)
        if spelling is not None:
            (query,) = queries
            queries = [correct_in(workspace, work, {query: spelling})[query]]
        if source == "review" and ids is not None and labels.settled.issuperset(queries):
            source = "settled"  # nothing less would change the answer
        answers = tuple(Answer(query, labels.labeler_named(labeler), ids) for query in queries)
        return work.append(Entry(time.time(), source, answers, token=token))


def undo_step(workspace: Workspace, step: int) -> int:
    """Earlier answers on the step's queries stand again. Returns its number of answers. Safe to repeat."""
    return _set_undone(workspace, step, True)


def redo_step(workspace: Workspace, step: int) -> int:
    """An undone step counts again in its old place, so it replaces no later answer. As `undo_step` otherwise."""
    return _set_undone(workspace, step, False)


def known_queries(workspace: Workspace, texts: Sequence[str]) -> list[int]:
    found = find_queries(workspace.queries(), texts)
    for text in texts:
        if query_key(text) not in found:
            raise UserError(f'The project has no query "{collapse(text)}". Check its spelling, or import it first.')
    return [found[query_key(text)] for text in texts]


def _set_undone(workspace: Workspace, step: int, undone: bool) -> int:
    with workspace.work.write() as work:
        labels = workspace.snapshot_in(work).labels
        if not 0 <= step < len(labels.entries) or labels.entries[step].source in ("undo", "redo"):
            raise UserError(f"There is no such step to {'undo' if undone else 'redo'}.")
        if labels.entries[step].source == "import":
            raise UserError("That answer came from a file. Edit the answer, or undo the file's import.")
        if (step in labels.undone) != undone:
            now = time.time()
            work.append(Entry(now, "undo", undoes=step) if undone else Entry(now, "redo", redoes=step))
        return len(labels.entries[step].answers)


def _refuse_if_changed(labels: Labels, table: QueryTable, queries: set[int], seen: int) -> None:
    changes = {
        answer.query: (entry, answer)
        for entry in labels.entries[seen:]
        for answer in labels.touched_by(entry)
        if answer.query in queries and answer.categories is not None
    }
    if not changes:
        return
    entry, answer = next(iter(changes.values()))
    text = f'"{table.texts([answer.query])[0]}"'
    if entry.answers:
        names = ", ".join(labels.taxonomy.names(answer.categories or ())) or "none applies"
        change = f"{answer.labeler} {'settled' if entry.source == 'settled' else 'answered'} {text} as {names}"
    else:
        change = f"the answer of {answer.labeler} on {text} was {'undone' if entry.source == 'undo' else 'redone'}"
    others = f", and {len(changes) - 1:,} more of these queries changed" if len(changes) > 1 else ""
    raise UserError(f"Nothing was saved: since this page was shown, {change}{others}. Look again, then save.")
