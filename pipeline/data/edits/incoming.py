"""Reads a file into the rows that an import will store, merging its repeats. Touches no store."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from pipeline.data.outputs import file_identity
from pipeline.data.state.labels import Categories, commonest
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.state.taxonomy import Taxonomy
from pipeline.files.read import readers
from pipeline.files.records import LabelRow, QueryBatch, Reading, ReadOptions
from pipeline.files.sources import Source
from pipeline.normalise import collapse, query_key, query_spelling
from pipeline.numerics.arrow_arrays import from_strings, take, to_integers
from pipeline.progress import Progress
from stores.records import Answer, ImportKind

Sources: TypeAlias = "Source | tuple[Source, ...] | None"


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

    @property
    def digest(self) -> str:
        """Of the content, so that a file saved again in another form is still the same import."""
        # Two judges may agree on everything, so a gold file is also told by its name.
        judge = self.reading.name if self.kind == "gold" else ""
        digest = hashlib.blake2b(repr((self.kind, judge, self.answers, self.keywords)).encode(), digest_size=16)
        for part in (*self.keys.buffers()[1:], self.counts.data):
            digest.update(part if part is not None else b"")
        return digest.hexdigest()


def read_files(
    snapshot: Snapshot, sources: Mapping[str, Sources], labeler: str | None, options: ReadOptions, progress: Progress
) -> list[Incoming]:
    """`sources` has an entry for each kind of import."""
    answer_rules = options, snapshot.taxonomy, labeler, snapshot.settings.max_labels
    return [
        *(incoming_queries(source, options, progress) for source in _several(sources["queries"])),
        *(incoming_answers("labels", source, *answer_rules) for source in _several(sources["labels"])),
        *(incoming_answers("gold", source, *answer_rules) for source in _several(sources["gold"])),
        *(incoming_keywords(source, options, snapshot.taxonomy) for source in _several(sources["keywords"])),
    ]


def incoming_queries(source: Source, options: ReadOptions, progress: Progress) -> Incoming:
    reading = Reading()

    def batches() -> Iterable[QueryBatch]:
        done = 0
        for batch in readers.read_queries(source, options, reading):
            yield batch
            done += len(batch.texts)
            progress("Reading queries", done, 0)
        progress("Reading queries", done, done)

    return _distinct("queries", source, reading, batches())[0]


def incoming_answers(
    kind: ImportKind, source: Source, options: ReadOptions, taxonomy: Taxonomy, labeler: str | None, max_labels: int
) -> Incoming:
    """Labels or gold. Without `labeler`, rows keep the names that the file gives them, or else an empty one."""
    reading = Reading()
    rows = readers.read_labels(source, taxonomy.spellings, options, reading)
    incoming, positions = _distinct(kind, source, reading, [QueryBatch([row.text for row in rows])])
    # A row for each category or labeller repeats the query's count.
    counts = np.ones(len(incoming.keys), np.int64)
    np.maximum.at(counts, positions, [row.count or 1 for row in rows])
    said: dict[tuple[int, str], list[LabelRow]] = defaultdict(list)
    for position, row in zip(positions.tolist(), rows, strict=True):
        if row.categories is not None or (row.skipped and kind == "labels"):
            said[position, "" if kind == "gold" else collapse(labeler or row.labeler or "")].append(row)
    if kind == "gold":  # a judge is scored as written, even where the project gives fewer categories
        max_labels = max(max_labels, *(len(row.categories or ()) for row in rows))
    ids = {name: taxonomy.find(name) for name in {name for row in rows for name in row.categories or ()}}
    united = {who: _unite(own, ids) for who, own in said.items()}
    if over := sum(len(categories or ()) > max_labels for categories in united.values()):
        reading.notes.append(f"{over:,} queries had more than {max_labels} categories; the commonest were kept.")
    answers = [Answer(*who, categories and categories[:max_labels]) for who, categories in united.items()]
    return replace(incoming, counts=counts, answers=answers)


def incoming_keywords(source: Source, options: ReadOptions, taxonomy: Taxonomy) -> Incoming:
    reading = Reading()
    keywords = readers.read_keywords(source, taxonomy.spellings, options, reading)
    by_id = {taxonomy.find(name): words for name, words in keywords.items()}
    return replace(_distinct("keywords", source, reading, [])[0], rows=len(keywords), keywords=by_id)


def _unite(rows: list[LabelRow], ids: dict[str, int]) -> Categories | None:
    given = [tuple(ids[name] for name in row.categories) for row in rows if row.categories is not None]
    return tuple(category for category, _ in commonest(given)) if given else None


def _distinct(
    kind: ImportKind, source: Source, reading: Reading, batches: Iterable[QueryBatch]
) -> tuple[Incoming, np.ndarray]:
    """Also gives each row's position among the distinct queries."""
    texts, keys, counts = [_strings([])], [_strings([])], [np.empty(0, np.int64)]
    for batch in batches:
        texts.append(_strings(map(query_spelling, batch.texts)))
        keys.append(_strings(map(query_key, batch.texts)))
        counts.append(np.array(batch.counts or [1] * len(batch.texts), np.int64))
    encoded = pa.concat_arrays(keys).dictionary_encode()
    del keys
    positions = to_integers(encoded.indices)
    # Positions are given out in rising order, so a row is a first sighting where the running maximum moves.
    first_rows = np.flatnonzero(np.diff(np.maximum.accumulate(positions), prepend=-1))
    totals = np.bincount(positions, np.concatenate(counts), len(first_rows)).astype(np.int64).clip(min=1)
    first_texts = take(pa.concat_arrays(texts), first_rows)
    return Incoming(
        kind, reading, file_identity(source), len(positions), first_texts, encoded.dictionary, totals
    ), positions


def _strings(texts: Iterable[str]) -> pa.Array:
    return from_strings(texts).cast(pa.large_string())


def _several(sources: Sources) -> "tuple[Source, ...]":
    return () if sources is None else sources if isinstance(sources, tuple) else (sources,)
