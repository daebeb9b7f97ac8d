"""Stores what was read from files, and takes an import back."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pipeline.data.edits.incoming import Incoming
from pipeline.data.edits.keywords import add_keywords, remove_keywords
from pipeline.data.edits.new_answers import only_new
from pipeline.data.edits.repeats import digest_of, earlier_import
from pipeline.data.encoder_choice import encoder_news
from pipeline.data.machines.edits import store_imported
from pipeline.data.sampling import as_sample_answers, carry_sample
from pipeline.data.settings import DEFAULT_LABELER
from pipeline.data.state.labels import Labels
from pipeline.data.state.overlaps import overlap_notes
from pipeline.data.state.pool import LARGEST_TOTAL, standing_rows, total_count
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.numerics.arrow_arrays import take
from stores.queries import append_queries
from stores.records import Answer, Entry, Import, ImportKind, ImportRows
from stores.work import WorkTransaction


@dataclass(frozen=True)
class ImportSummary:
    number: int  # from 1, as `undo_import` takes it
    kind: ImportKind
    name: str
    rows: int = 0
    queries: int = 0
    new_queries: int = 0
    answers: int = 0
    repeated: bool = False
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.repeated:
            return f"{self.name}: already imported as {self.kind} (import {self.number}); nothing changed."
        parts = [f"{self.rows:,} rows read"]
        if self.kind != "keywords":
            parts.append(f"{self.queries:,} distinct queries ({self.rows - self.queries:,} rows merged)")
            parts.append(f"{self.new_queries:,} new")
        if self.kind in ("labels", "gold"):
            parts.append(f"{self.answers:,} answers")
        return " ".join([f"{self.name}: import {self.number}, {self.kind}: {', '.join(parts)}.", *self.notes])


def store_imports(workspace: Workspace, files: Sequence[Incoming]) -> list[ImportSummary]:
    for file in files:
        if file.kind == "gold" and not file.answers:
            raise UserError(f"{file.reading.name} holds no categories, so it cannot be gold. Import it with --queries.")
        if file.machine is not None and not file.answers:
            raise UserError(" ".join([f"{file.reading.name} holds no usable answer.", *file.reading.notes]))
    with workspace.work.write() as work:
        snapshot, summaries = workspace.snapshot_in(work), []
        for file in files:
            snapshot = replace(snapshot, labels=snapshot.labels.after(list(work.log(len(snapshot.labels.entries)))))
            summaries.append(_store(workspace, work, snapshot, file))
        if any(not each.repeated and (each.kind == "queries" or each.new_queries) for each in summaries):
            carry_sample(work, snapshot)
        if total_count(standing_rows(work).values()) > LARGEST_TOTAL:
            raise UserError("The project's counts would add up to more than 9 x 10^18. Check the column of counts.")
    if summaries and not summaries[0].repeated:
        summaries[0] = replace(summaries[0], notes=(*summaries[0].notes, *encoder_news(workspace)))
    return summaries


def undo_import(workspace: Workspace, number: int | None = None) -> Import:
    """Takes back an import, by default the latest. Labels given in other ways stay. Safe to repeat with a number."""
    with workspace.work.write() as work:
        imports = dict(enumerate(work.imports(), start=1))
        if number is None:
            number = max((place for place, record in imports.items() if not record.undone), default=0)
        if number not in imports:
            raise UserError("There is no such import to undo. `protolabel status` lists the imports.")
        record = imports[number]
        if record.undone:
            return record
        if record.kind == "queries":
            carry_sample(work, workspace.snapshot_in(work))
        work.put_import(number - 1, replace(record, undone=True))
        if record.log_entry is not None:
            work.append(Entry(time.time(), "undo", undoes=record.log_entry))
        if record.keywords:
            remove_keywords(work, record)
    return record


def _store(workspace: Workspace, work: WorkTransaction, snapshot: Snapshot, file: Incoming) -> ImportSummary:
    earlier, digest, name, labels = work.imports(), digest_of(file), file.reading.name, snapshot.labels
    if number := earlier_import(work, labels, file, digest):
        if file.file != earlier[number - 1].file:
            work.add_other_file(file.file)
        return ImportSummary(number, file.kind, name, repeated=True)

    file = only_new(workspace, snapshot, file, workspace.queries_in(work))
    queries, new_queries = _query_ids(workspace, work, file)
    labelers = {who: labels.labeler_named(who or DEFAULT_LABELER) for who in {each.labeler for each in file.answers}}
    answers = [Answer(int(queries[each.query]), labelers[each.labeler], each.categories) for each in file.answers]
    rows, entry = _rows_of(file, queries), None
    notes = [*file.reading.notes, *_overlaps(work, snapshot, file, rows)]
    if file.kind == "gold":
        judged = np.array([answer.query for answer in answers])
        rows = ImportRows(judged, np.ones_like(judged), tuple(answer.categories or () for answer in answers))
    elif file.machine is not None:
        confidences = (file.confidences.get(each.query) for each in file.answers)
        store_imported(work, file.machine, len(earlier), zip(answers, confidences, strict=True))
        name, labels = f"{name}, by the machine {file.machine}", Labels(labels.taxonomy, 1)  # it disputes nobody
    elif answers:
        answers = as_sample_answers(snapshot, file, answers, notes)
        entry = work.append(Entry(time.time(), "import", tuple(answers)))
    work.put_import_rows(len(earlier), rows)
    keywords = add_keywords(work, file.keywords)
    work.put_import(len(earlier), Import(file.kind, name, digest, time.time(), entry, keywords, file.file))
    counted = file.rows, len(queries), new_queries, len(answers)
    warnings = _namesakes(earlier, name) if file.kind == "gold" else _disputes(labels, answers)
    return ImportSummary(len(earlier) + 1, file.kind, name, *counted, notes=(*notes, *warnings))


def _rows_of(file: Incoming, queries: np.ndarray) -> ImportRows:
    if (rows := file.occurrences) is None:
        return ImportRows(queries, file.counts)
    days = None if np.isnat(rows.days).all() else rows.days
    segments = rows.segments.astype(np.int32) if rows.segment_names else None
    return ImportRows(queries[rows.queries], rows.counts, (), days, segments, rows.segment_names)


def _overlaps(work: WorkTransaction, snapshot: Snapshot, file: Incoming, rows: ImportRows) -> list[str]:
    if rows.days is not None:
        return overlap_notes(standing_rows(work), rows)
    if file.kind == "queries" and np.isin(rows.queries, np.flatnonzero(snapshot.pool.logged)).mean() > 0.5:
        return [
            "Most of these queries are in an earlier import, and their counts were added. If the files cover the "
            "same period, undo one, or import both with dates."
        ]
    return []


def _query_ids(workspace: Workspace, work: WorkTransaction, file: Incoming) -> tuple[np.ndarray, int]:
    table = workspace.queries_in(work)
    queries = table.find(file.keys)
    new = np.flatnonzero(queries < 0)
    if len(new):
        queries[new] = len(table) + np.arange(len(new))
        append_queries(work.values, table, take(file.texts, new), take(file.keys, new))
        work.touch("queries")
    return queries, len(new)


def _namesakes(earlier: list[Import], name: str) -> list[str]:
    return [
        f"Import {number} has the same name and stays a judge of its own; if this file corrects it, undo {number}."
        for number, record in enumerate(earlier, start=1)
        if (record.kind, record.name, record.undone) == ("gold", name, False)
    ]


def _disputes(labels: Labels, answers: list[Answer]) -> list[str]:
    """Someone who corrects an export under another name should hear that the old answers still count."""
    importers = {answer.labeler for answer in answers}
    others = [
        (answer.query, labeler)
        for answer in answers
        for labeler, categories in labels.standing(answer.query).items()
        if labeler not in importers and categories is not None and answer.categories is not None
        if set(categories) != set(answer.categories)
    ]
    if not others:
        return []
    queries, names = zip(*others, strict=True)
    return [
        f"On {len(set(queries)):,} queries, different answers by {', '.join(sorted(set(names)))} still count, and "
        "win a tie; the Team page lists them. To replace a person's answers, undo this import and give their name "
        "as --labeler."
    ]
