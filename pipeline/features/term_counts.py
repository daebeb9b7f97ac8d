"""Raw word counts for the whole pool. New and corrected queries are appended, and the others are left alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.data.settings import Settings
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.numerics.terms import TermCounts, count_words, stack
from pipeline.progress import in_chunks

SEGMENT_SIZE = 100_000


@dataclass(frozen=True)
class SegmentIndex:
    queries: np.ndarray
    checksums: np.ndarray  # of the spellings that were counted


def words_of(keys: Sequence[str], settings: Settings) -> TermCounts:
    return count_words(keys, settings.stop_words, settings.stemming)


def update_term_counts(workspace: Workspace, snapshot: Snapshot) -> None:
    table, settings = workspace.queries(), snapshot.settings
    checksums = table.checksums
    counted = np.zeros(len(checksums), bool)
    for _, queries, _ in _current_rows(workspace, settings):
        counted[queries] = True
    missing = snapshot.pool.queries[~counted[snapshot.pool.queries]]
    for rows in in_chunks(workspace.progress, "Counting words", len(missing), SEGMENT_SIZE):
        index = SegmentIndex(missing[rows], checksums[missing[rows]])
        workspace.stages.store.append_segment(_series(settings), index, words_of(table.keys(missing[rows]), settings))


def pool_words(workspace: Workspace, snapshot: Snapshot) -> Iterator[tuple[np.ndarray, TermCounts]]:
    """Every pool query once, with its counts, in parts of bounded size."""
    update_term_counts(workspace, snapshot)
    for number, queries, rows in _current_rows(workspace, snapshot.settings):
        inside = snapshot.pool.holds(queries)
        if inside.any():
            counts = workspace.stages.store.segment(_series(snapshot.settings), number, TermCounts)
            yield queries[inside], counts if inside.sum() == counts.matrix.shape[0] else counts.take(rows[inside])


def all_pool_words(workspace: Workspace, snapshot: Snapshot) -> TermCounts:
    """One row for each of `snapshot.pool.queries`."""
    queries, parts = zip(*pool_words(workspace, snapshot), strict=True)
    return stack(parts).take(np.argsort(np.concatenate(queries)))


def _current_rows(workspace: Workspace, settings: Settings) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """For each segment, the queries whose present spelling it is the first to hold, and their rows in it."""
    checksums = workspace.queries().checksums
    wanted = np.ones(len(checksums), bool)
    for number, index in workspace.stages.store.segments(_series(settings), SegmentIndex):
        rows = np.flatnonzero(index.queries < len(checksums))
        rows = rows[wanted[index.queries[rows]] & (checksums[index.queries[rows]] == index.checksums[rows])]
        wanted[index.queries[rows]] = False
        yield number, index.queries[rows], rows


def _series(settings: Settings) -> str:
    return f"words-{settings.stop_words:d}{settings.stemming:d}"
