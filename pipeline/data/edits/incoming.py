"""Reads a file into the rows that an import will store, merging its repeats. Touches no store."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias, cast, get_args

import numpy as np
import pyarrow as pa

from pipeline.data.edits.occurrences import Occurrences, RowCounts
from pipeline.data.outputs import file_identity
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.state.taxonomy import Taxonomy
from pipeline.data.state.voting import Categories, commonest
from pipeline.errors import UserError
from pipeline.files.notes import quoted
from pipeline.files.read import readers
from pipeline.files.records import LabelRow, QueryBatch, Reading, ReadOptions
from pipeline.files.sources import Source
from pipeline.normalise import collapse, keys_of_spellings, query_spelling
from pipeline.numerics.arrow_arrays import from_strings, take, to_integers
from pipeline.progress import Progress
from stores.records import Answer, ImportKind

Sources: TypeAlias = "Source | tuple[Source, ...] | list[Path] | None"


@dataclass(frozen=True)
class Incoming:
    """A file's distinct queries, in order of first appearance. An answer's `query` is a position among them."""

    kind: ImportKind
    reading: Reading
    file: str | None
    rows: int
    texts: pa.Array
    keys: pa.Array
    counts: np.ndarray
    answers: list[Answer] = field(default_factory=list)
    keywords: dict[int, list[str]] = field(default_factory=dict)
    occurrences: Occurrences | None = None  # where a file of queries has dates or segments
    is_predictions: bool = False  # whether its rows say if the model or people answered
    # For each query all of whose rows are marked as the model's, the probability of its first category.
    guessed: dict[int, float | None] = field(default_factory=dict)
    names_labelers: bool = False
    machine: str | None = None  # whose answers these are, if not people's
    confidences: dict[int, float | None] = field(default_factory=dict)  # the machine's, by query


def read_files(
    snapshot: Snapshot, sources: Mapping[str, Sources], labeler: str | None, options: ReadOptions, progress: Progress
) -> list[Incoming]:
    """`sources` has an entry for each kind of import."""
    return [
        read_file(kind, source, options, snapshot.taxonomy, labeler, progress, Reading())
        for kind in get_args(ImportKind)
        for source in _several(sources[kind])
    ]


def read_file(
    kind: str,
    source: Source,
    options: ReadOptions,
    taxonomy: Taxonomy,
    labeler: str | None,
    progress: Progress,
    reading: Reading,
) -> Incoming:
    """Without `labeler`, rows keep the names that the file gives them, or else an empty one."""
    if kind == "queries":
        batches = readers.read_queries(source, options, reading, taxonomy.spellings)
        return _distinct("queries", source, reading, _reported(batches, progress))[0]
    if kind == "keywords":
        return _keywords(source, options, taxonomy, reading)
    return _answers("gold" if kind == "gold" else "labels", source, options, taxonomy, labeler, reading)


def incoming_answers(
    kind: ImportKind, source: Source, options: ReadOptions, taxonomy: Taxonomy, labeler: str | None, max_labels: int
) -> Incoming:
    """People's answers in a file that is not to be stored, with merges followed."""
    file = _answers(kind, source, options, taxonomy, labeler, Reading())
    answers = [each for each in file.answers if each.query not in file.guessed]
    return replace(
        file, answers=[replace(each, categories=taxonomy.current(each.categories or ())) for each in answers]
    )


def _reported(batches: Iterable[QueryBatch], progress: Progress) -> Iterable[QueryBatch]:
    done = 0
    for batch in batches:
        yield batch
        done += len(batch.texts)
        progress("Reading queries", done, 0)
    progress("Reading queries", done, done)


def _answers(
    kind: ImportKind, source: Source, options: ReadOptions, taxonomy: Taxonomy, labeler: str | None, reading: Reading
) -> Incoming:
    if options.machine is not None and (kind == "gold" or labeler):
        raise UserError("A machine's answers are not gold, and have no labeller. Import them with --labels alone.")
    rows = readers.read_labels(source, taxonomy.spellings, options, reading)
    incoming, positions = _distinct(kind, source, reading, [QueryBatch([row.text for row in rows])])
    # A row for each category or labeller repeats the query's count.
    counts = np.zeros(len(incoming.keys), np.int64)
    np.maximum.at(counts, positions, [1 if row.count is None else row.count for row in rows])
    checked = {position for position, row in zip(positions.tolist(), rows, strict=True) if not row.by_model}
    said: dict[tuple[int, str], list[LabelRow]] = defaultdict(list)
    for position, row in zip(positions.tolist(), rows, strict=True):
        is_answer = row.categories is not None or (row.skipped and kind == "labels")
        if is_answer and not (row.by_model and position in checked):
            said[position, "" if kind == "gold" else collapse(labeler or row.labeler or "")].append(row)
    ids = {name: taxonomy.origin(name) for name in {name for row in rows for name in row.categories or ()}}
    return replace(
        incoming,
        counts=counts,
        answers=[Answer(*who, _unite(their_rows, ids)) for who, their_rows in said.items()],
        is_predictions=rows[0].by_model is not None,
        guessed={at: row.probability for at, row in zip(positions.tolist(), rows, strict=True) if at not in checked},
        names_labelers=any(row.labeler for row in rows),
        machine=options.machine,
        confidences={at: said[at, who][0].probability for at, who in said if options.machine},
    )


def _keywords(source: Source, options: ReadOptions, taxonomy: Taxonomy, reading: Reading) -> Incoming:
    keywords = readers.read_keywords(source, taxonomy.spellings, options, reading)
    by_id = {taxonomy.origin(name): words for name, words in keywords.items()}
    return replace(_distinct("keywords", source, reading, [])[0], rows=len(keywords), keywords=by_id)


def _unite(rows: list[LabelRow], ids: dict[str, int]) -> Categories | None:
    given = [tuple(ids[name] for name in row.categories) for row in rows if row.categories is not None]
    return tuple(category for category, _ in commonest(given)) if given else None


def _distinct(
    kind: ImportKind, source: Source, reading: Reading, batches: Iterable[QueryBatch]
) -> tuple[Incoming, np.ndarray]:
    """Also gives each row's position among the distinct queries."""
    texts, keys, counts = [_strings([])], [_strings([])], RowCounts()
    for batch in batches:
        spellings = list(map(query_spelling, batch.texts))
        texts.append(_strings(spellings))
        keys.append(_strings(keys_of_spellings(spellings)))
        counts.add(batch)
    encoded = pa.concat_arrays(keys).dictionary_encode()
    del keys
    positions = to_integers(encoded.indices)
    # Positions are given out in rising order, so a row is a first sighting where the running maximum moves.
    first_rows = np.flatnonzero(np.diff(np.maximum.accumulate(positions), prepend=-1))
    totals, occurrences = counts.totals(positions, len(first_rows), reading.name)
    distinct = take(pa.concat_arrays(texts), first_rows), encoded.dictionary, totals
    return Incoming(kind, reading, file_identity(source), len(positions), *distinct, occurrences=occurrences), positions


def _strings(texts: Iterable[str]) -> pa.Array:
    return from_strings(texts).cast(pa.large_string())


def _several(sources: Sources) -> "tuple[Source, ...]":
    """A list of strings holds texts, and a list of paths names files."""
    if not isinstance(sources, list):
        return () if sources is None else sources if isinstance(sources, tuple) else (sources,)
    if any(isinstance(each, Path) or hasattr(each, "read") for each in sources):
        return tuple(sources)
    if sources and all(isinstance(each, str) and os.path.isfile(each) for each in sources):  # noqa: PTH113
        raise UserError(
            f"Every text in the list names a file, such as {quoted(str(sources[0]))}. To read those files, "
            "give a tuple or `Path` objects. To import the names as texts, give a DataFrame."
        )
    return (cast("list[str]", sources),)
