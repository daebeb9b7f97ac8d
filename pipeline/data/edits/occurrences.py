"""Adds up a file's rows: for each query, and for each query on each day and in each segment."""

from dataclasses import dataclass

import numpy as np

from pipeline.errors import UserError
from pipeline.files.records import QueryBatch
from pipeline.normalise import query_key

_LARGEST_SUM = 9e18  # below what 64 bits hold
_NO_DAY = np.iinfo(np.int64).min  # numpy's NaT
_UNIX_START = 719_163  # as a date's ordinal


@dataclass(frozen=True)
class Occurrences:
    """The count of each distinct (query, day, segment). A query's entries add up to its whole count."""

    queries: np.ndarray  # positions among the file's distinct queries, rising
    days: np.ndarray  # datetime64[D]; NaT for a row with no date
    segments: np.ndarray  # positions in `segment_names`; -1 for a row with no segment
    segment_names: tuple[str, ...]
    counts: np.ndarray


class RowCounts:
    """Gathers each row's count, day and segment."""

    def __init__(self) -> None:
        self._counts, self._days, self._segments = ([np.empty(0, np.int64)] for _ in range(3))
        self._segment_names: dict[str, tuple[int, str]] = {}
        self._are_volumes = self._is_divided = False

    def add(self, batch: QueryBatch) -> None:
        rows = len(batch.texts)
        self._are_volumes = batch.are_volumes
        self._counts.append(np.ones(rows, np.int64) if batch.counts is None else np.array(batch.counts, np.int64))
        if batch.days is None and batch.segments is None:
            return
        self._is_divided = True
        days, segments = batch.days or [None] * rows, batch.segments or [""] * rows
        self._days.append(np.array([day.toordinal() - _UNIX_START if day else _NO_DAY for day in days], np.int64))
        numbers = {name: self._segment_number(name) for name in dict.fromkeys(segments)}
        self._segments.append(np.array([numbers[name] for name in segments], np.int64))

    def totals(self, positions: np.ndarray, queries: int, file_name: str) -> tuple[np.ndarray, Occurrences | None]:
        """`positions` gives each row's query."""
        counts, combine = np.concatenate(self._counts), np.maximum if self._are_volumes else np.add
        if counts.sum(dtype=float) > _LARGEST_SUM:
            raise UserError(f"The counts in {file_name} add up to more than 9 x 10^18. Check the column of counts.")
        totals = np.zeros(queries, np.int64)
        if not self._is_divided:
            combine.at(totals, positions, counts)
            return totals, None
        columns = np.stack([np.concatenate(self._segments), np.concatenate(self._days), positions])
        order = np.lexsort(columns)
        columns = columns[:, order]
        starts = np.flatnonzero(np.r_[True, (columns[:, 1:] != columns[:, :-1]).any(axis=0)])
        (segments, days, owners), combined = columns[:, starts], combine.reduceat(counts[order], starts)
        np.add.at(totals, owners, combined)
        names = tuple(name for _, name in self._segment_names.values())
        return totals, Occurrences(owners, days.astype("datetime64[D]"), segments, names, combined)

    def _segment_number(self, name: str) -> int:
        """`Mobile` and `MOBILE` are one segment, spelt as it was first."""
        return self._segment_names.setdefault(query_key(name), (len(self._segment_names), name))[0] if name else -1
