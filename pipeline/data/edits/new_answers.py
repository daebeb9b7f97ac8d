"""What a label file adds: neither the model's guesses, nor answers that the project has had before."""

from dataclasses import replace

import numpy as np

from pipeline.data.edits.guessed_rows import marked_guesses, unmarked_guesses
from pipeline.data.edits.incoming import Incoming
from pipeline.data.guesses import FOLDER, run_files
from pipeline.data.settings import DEFAULT_LABELER
from pipeline.data.state.labels import Labels
from pipeline.data.state.older_answers import waiting_again
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.files import names
from pipeline.numerics.arrow_arrays import take
from stores.queries import QueryTable
from stores.records import Answer

MARK_ADVICE = f'Set {names.ANSWERED_BY} to "{names.PEOPLE}" on the rows that a person has checked.'
COLUMN_ADVICE = f'To count rows that a person has checked, import them from a CSV file with a "{names.LABELER}" column.'


def only_new(workspace: Workspace, snapshot: Snapshot, file: Incoming, table: QueryTable | None = None) -> Incoming:
    """The file as it will be stored, with a note on all that is left out. Changes nothing."""
    if file.kind not in ("labels", "gold") or file.machine is not None:
        return file
    labels, is_marked, notes = snapshot.labels, file.is_predictions, list(file.reading.notes)
    queries = (workspace.queries() if table is None else table).find(file.keys).tolist()
    answers, cut = _as_today(snapshot, file)
    if file.kind == "gold":
        guesses = set(file.guessed)
    elif is_marked:
        guesses = marked_guesses(workspace.folder, snapshot.taxonomy, file)
    elif answers and not file.names_labelers and run_files(workspace.folder / FOLDER):
        by_people = {each.query for each in answers if _is_repeated(labels, queries[each.query], each, True)}
        guesses = unmarked_guesses(workspace.folder, snapshot.taxonomy, file, by_people)
    else:
        guesses = set()
    if guesses:
        answers = [answer for answer in answers if answer.query not in guesses]
        notes.append(_guesses_note(file, len(answers), len(guesses), MARK_ADVICE if is_marked else COLUMN_ADVICE))
    if cut := cut - guesses:
        most = snapshot.settings.max_labels
        notes.append(f"{len(cut):,} queries had more than {most} categories; the commonest were kept.")
    if file.kind == "labels":
        is_output = is_marked or bool(guesses)
        with workspace.work.read() as work:
            again = {} if is_output else waiting_again(work, labels)  # there, the same answer says something new
        new = [
            each
            for each in answers
            if queries[each.query] in again or _is_worth_storing(labels, queries[each.query], each, is_output)
        ]
        if repeated := len(answers) - len(new):
            notes.append(f"Left out answers that had been given before ({repeated:,}); any later change to them stays.")
        answers = new
    return _without(replace(file, answers=answers, reading=replace(file.reading, notes=notes)), guesses)


def _guesses_note(file: Incoming, answers: int, guesses: int, advice: str) -> str:
    if not answers:
        raise UserError(f"{file.reading.name} holds only the model's guesses, which are not labels. {advice}")
    return (
        f"This is a predictions file: kept people's rows ({answers:,}) "
        f"and left out the model's guesses ({guesses:,}). {advice}"
    )


def _as_today(snapshot: Snapshot, file: Incoming) -> tuple[list[Answer], set[int]]:
    """The answers with merges followed, and the queries that were cut to `max_labels`. A judge is scored as written."""
    most = None if file.kind == "gold" else snapshot.settings.max_labels
    written = {answer.categories for answer in file.answers}
    followed = {each: each and tuple(dict.fromkeys(map(snapshot.taxonomy.find, each))) for each in written}
    kept = {each: ids and ids[:most] for each, ids in followed.items()}
    cut = {each.query for each in file.answers if kept[each.categories] != followed[each.categories]}
    if all(ids == each for each, ids in kept.items()):
        return file.answers, cut
    return [Answer(each.query, each.labeler, kept[each.categories]) for each in file.answers], cut


def _is_worth_storing(labels: Labels, query: int, answer: Answer, is_output: bool) -> bool:
    if not _is_repeated(labels, query, answer, by_anybody=is_output or not answer.labeler):
        return True
    # An answer that rests on an earlier file must outlast the undoing of that file.
    standing = labels.verdict(labels.live(query)).standing.get(labels.labeler_named(answer.labeler or DEFAULT_LABELER))
    return standing is not None and standing[1] == answer.categories and labels.entries[standing[0]].source == "import"


def _is_repeated(labels: Labels, query: int, answer: Answer, by_anybody: bool) -> bool:
    """Whether its labeller has given this answer before; with `by_anybody`, whether anyone has, or all together."""
    if query not in labels.history or not (live := labels.live(query)):
        return False
    labeler = labels.labeler_named(answer.labeler or DEFAULT_LABELER)
    if answer.categories is None:
        return any(each.labeler == labeler for _, each in live)
    given = [each.categories for _, each in live if by_anybody or each.labeler == labeler]
    earlier = [labels.taxonomy.current(each) for each in given if each is not None]
    if by_anybody:
        earlier += [labels.outcome(labels.verdict(live[:end])) for end in range(2, len(live) + 1)]
    return any(each is not None and set(each[: labels.max_labels]) == set(answer.categories) for each in earlier)


def _without(file: Incoming, positions: set[int]) -> Incoming:
    """Queries that only the model answered do not join the project."""
    if not positions:
        return file
    kept = np.setdiff1d(np.arange(len(file.keys)), list(positions))
    moved = dict(zip(kept.tolist(), range(len(kept)), strict=True))
    answers = [replace(answer, query=moved[answer.query]) for answer in file.answers]
    texts, keys, rows = take(file.texts, kept), take(file.keys, kept), file.rows - len(positions)
    return replace(file, rows=rows, texts=texts, keys=keys, counts=file.counts[kept], answers=answers)
