"""The traffic by period or by segment."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np
from scipy import sparse

from pipeline.data.state.pool import Pool, standing_rows
from pipeline.errors import UserError
from pipeline.normalise import query_key
from stores.records import ImportRows
from stores.work import WorkTransaction

PERIODS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: "{:04}-W{:02}".format(*day.isocalendar()),
    "month": lambda day: day.isoformat()[:7],
}
GROUPINGS = (*PERIODS, "segment")
NO_DATE, NO_SEGMENT = "(no date)", "(no segment)"


@dataclass(frozen=True)
class Groups:
    names: list[str]
    counts: sparse.csr_array  # (query ids, groups); every group has some traffic
    periods: int = 0  # how many of the first groups are periods, in order


def whole_traffic(pool: Pool, by_counts: bool = True) -> Groups:
    """A log whose counts are all zero is taken to have none."""
    queries = pool.logged if pool.logged.any() else pool.inside
    counts = pool.occurrences if by_counts and pool.occurrences.any() else queries
    return Groups([""], sparse.csr_array(counts.astype(float)[:, None]))


def read_groups(work: WorkTransaction, pool: Pool, by: str) -> Groups:
    if by not in GROUPINGS:
        raise UserError(f'Shares cannot be split by "{by}". Choose from {", ".join(GROUPINGS)}.')
    logs = _logs(work)
    if by not in _groupings(logs):
        what, option = (
            ("a segment", "--segment-column C") if by == "segment" else ("a date", "--date-column C or --date D")
        )
        raise UserError(f"No query has {what}. Undo the import of the log, and import it with {option}.")
    named = [_segments(rows) if by == "segment" else _periods(rows, PERIODS[by]) for rows in logs]
    other = NO_SEGMENT if by == "segment" else NO_DATE
    spellings = {query_key(name): name for names, _ in reversed(named) for name in names}
    keys = [*sorted(spellings.keys() - {query_key(other)}), query_key(other)]
    column = {key: place for place, key in enumerate(keys)}
    columns = [np.array([column[query_key(each)] for each in (*names, other)])[places] for names, places in named]
    cells = np.concatenate([rows.queries for rows in logs]), np.concatenate(columns)
    size = max(len(pool.counts), cells[0].max(initial=0) + 1)  # the pool may be from before the latest import
    values = np.concatenate([rows.counts for rows in logs], dtype=float)
    counts = sparse.csr_array((values if values.any() else values + 1, cells), shape=(size, len(keys)))
    counts.resize(len(pool.counts), len(keys))
    totals = counts.sum(axis=0)
    order = np.r_[np.argsort(-totals[:-1], kind="stable"), -1] if by == "segment" else np.arange(len(keys))
    kept = order[totals[order] > 0] % len(keys)
    names = [spellings.get(keys[each], other) for each in kept]
    return Groups(names, counts[:, kept], 0 if by == "segment" else len(names) - (other in names))


def groupings(work: WorkTransaction) -> list[str]:
    """The ways in which the traffic can be split."""
    return _groupings(_logs(work))


def _logs(work: WorkTransaction) -> list[ImportRows]:
    imports = work.imports()
    return [rows for number, rows in standing_rows(work).items() if imports[number - 1].kind == "queries"]


def _groupings(logs: list[ImportRows]) -> list[str]:
    has_days, has_segments = (any(getattr(rows, part) is not None for rows in logs) for part in ("days", "segments"))
    return [*PERIODS] * has_days + ["segment"] * has_segments


def _segments(rows: ImportRows) -> tuple[list[str], np.ndarray]:
    """The names, and each row's position among them, or -1."""
    return list(rows.segment_names), np.full(len(rows.queries), -1) if rows.segments is None else rows.segments


def _periods(rows: ImportRows, name_of: Callable[[date], str]) -> tuple[list[str], np.ndarray]:
    """As `_segments`."""
    places = np.full(len(rows.queries), -1)
    if rows.days is None:
        return [], places
    is_dated = ~np.isnat(rows.days)
    numbers = rows.days[is_dated].view(np.int64)
    days = np.unique(numbers)
    places[is_dated] = np.searchsorted(days, numbers)
    return [name_of(day) for day in days.astype("datetime64[D]").tolist()], places
