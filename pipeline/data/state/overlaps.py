"""Exports that cover the same days. What one repeats of another is counted once.

Two files of one day may also be two sites, or two halves of the day. So a day of a segment is a repeat only where
nearly all its rows in one file stand in the other too, with at least the same count.
"""

from dataclasses import replace
from itertools import combinations

import numpy as np

from pipeline.normalise import query_key
from stores.records import ImportRows

REPEATED_SHARE = 0.9
Span = tuple[np.datetime64, np.datetime64] | None  # the first and the last day


def counted_once(imports: dict[int, ImportRows]) -> dict[int, ImportRows]:
    """Of two rows that repeat each other, the smaller gets a count of zero."""
    imports = dict(imports)
    spans = {number: span for number, rows in imports.items() if (span := _span(rows))}
    for first, second in combinations(spans, 2):
        if _spans_meet(spans[first], spans[second]):
            imports[first], imports[second], _ = _without_repeats(imports[first], imports[second])
    return imports


def overlap_notes(earlier: dict[int, ImportRows], rows: ImportRows) -> list[str]:
    """What a person should hear on importing `rows`."""
    repeated, added, total = [], [], int(rows.counts.sum())
    span = _span(rows)
    for number, other in earlier.items():
        if _spans_meet(_span(other), span):
            kept, new, has_others = _without_repeats(other, rows)
            if twice := int(other.counts.sum() - kept.counts.sum()) + int(rows.counts.sum() - new.counts.sum()):
                repeated.append(f"Import {number} covers some of the same days: {twice:,} of this file's {total:,}")
            if has_others or _covers_segments(other, rows) or _covers_segments(rows, other):
                added.append(str(number))
            rows = new
    notes = [f"{each} occurrences were there already, and count once." for each in repeated]
    if added:
        notes.append(
            f"Some of these days are in import {', '.join(added)} too, with other rows, so the counts were added. "
            "If this file replaces an earlier one, undo that import."
        )
    return notes


def _covers_segments(whole: ImportRows, parts: ImportRows) -> bool:
    """Whether one file has no segments, and shares a day with one that has: it may be their total."""
    if whole.segments is not None or parts.segments is None:
        return False
    assert whole.days is not None and parts.days is not None
    return bool(len(np.intersect1d(whole.days, parts.days)))


def _span(rows: ImportRows) -> Span:
    days = () if rows.days is None else rows.days[~np.isnat(rows.days)]
    return (np.min(days), np.max(days)) if len(days) else None


def _spans_meet(one: Span, other: Span) -> bool:
    return bool(one and other and one[0] <= other[1] and other[0] <= one[1])


def _without_repeats(first: ImportRows, second: ImportRows) -> tuple[ImportRows, ImportRows, bool]:
    """Also says whether they share a day of a segment that is no repeat."""
    names = dict.fromkeys(["", *map(query_key, first.segment_names + second.segment_names)])
    (rows_1, cells_1), (rows_2, cells_2) = (_cells(each, list(names)) for each in (first, second))
    shared = np.intersect1d(cells_1, cells_2)
    if not len(shared):
        return first, second, False
    width = 1 + max(first.queries.max(), second.queries.max())
    sides = []
    for side, rows, cells in ((first, rows_1, cells_1), (second, rows_2, cells_2)):
        inside = np.isin(cells, shared)
        rows, keys = rows[inside], np.searchsorted(shared, cells[inside]) * width + side.queries[rows[inside]]
        sides.append((side, rows, keys))
    keys = np.union1d(sides[0][2], sides[1][2])
    counts, cells = np.zeros((2, len(keys)), np.int64), keys // width
    for totals, (side, rows, their_keys) in zip(counts, sides, strict=True):
        np.add.at(totals, np.searchsorted(keys, their_keys), side.counts[rows])
    first_within, second_within = (
        np.bincount(cells, (ours > 0) & (ours <= theirs)) >= REPEATED_SHARE * np.bincount(cells, ours > 0)
        for ours, theirs in (counts, counts[::-1])
    )
    is_repeat = first_within | second_within
    # Of each repeated row the larger count stays, and the first import's if they are equal.
    dropped = counts[0] < counts[1], counts[0] >= counts[1]
    kept = []
    for is_dropped, (side, rows, their_keys) in zip(dropped, sides, strict=True):
        remaining = side.counts.copy()
        remaining[rows[(is_dropped & is_repeat[cells])[np.searchsorted(keys, their_keys)]]] = 0
        kept.append(replace(side, counts=remaining))
    return kept[0], kept[1], not is_repeat.all()


def _cells(rows: ImportRows, segment_keys: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have a date and a count, and for each a number that tells its day and segment."""
    assert rows.days is not None
    dated = np.flatnonzero(~np.isnat(rows.days) & (rows.counts > 0))
    places = {key: place for place, key in enumerate(segment_keys)}
    numbers = np.array([places[query_key(name)] for name in (*rows.segment_names, "")])
    segments = 0 if rows.segments is None else numbers[rows.segments[dated]]
    return dated, rows.days[dated].astype(np.int64) * len(segment_keys) + segments
