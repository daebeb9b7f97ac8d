"""Shares as a table for a file or standard output, and the notes that go with them."""

from pathlib import Path
from typing import IO

from pipeline.errors import UserError
from pipeline.evaluation.traffic.shares import Share, Shares
from pipeline.files.atomic import whole_file
from pipeline.files.notes import quoted
from pipeline.files.sources import extension
from pipeline.files.write.sheets import FLAT, NESTED, Column, Sheet, open_text, write_sheets, write_tab_separated
from pipeline.files.write.writers import output_format

DECIMALS = 9
MOST_CHANGES = 5
LEAST_NEW = 0.0005  # less would be printed as 0.0%
TAB_SEPARATED = (".tsv", ".txt")


def check_format(path: Path) -> Path:
    if extension(path.name) not in (*TAB_SEPARATED, *FLAT, *NESTED):
        raise UserError(f"Cannot write shares to {path.name}. End it in .csv, .tsv, .xlsx, .parquet or .jsonl.")
    output_format(path)
    return path


def write_shares(path: Path, shares: Shares) -> None:
    suffix = extension(path.name)
    with whole_file(path) as temporary:
        if suffix not in TAB_SEPARATED:
            write_sheets(temporary, suffix, [_sheet(shares)])
            return
        with open_text(temporary) as file:
            write_tab_separated(file, [_sheet(shares)], guarded=suffix == ".tsv")


def print_shares(file: IO[str], shares: Shares) -> None:
    write_tab_separated(file, [_sheet(shares)], guarded=False)


def basis_of(shares: Shares) -> str:
    if shares.in_new_topics < LEAST_NEW:
        return _corrected_by(shares)
    return (
        f"{_corrected_by(shares)} {shares.in_new_topics:.1%} is in topics that are newer than most labels, and may "
        "fit no category. Discover lists them, and the next picks ask about them."
    )


def _corrected_by(shares: Shares) -> str:
    if shares.checked > 1 - 1e-12:
        return "People have answered all the traffic, so the shares are exact."
    checked = f"People have answered {min(shares.checked, 0.999):.1%} of the traffic, which counts exactly."
    if not shares.sample:
        return f"{checked} The rest is the model's estimate. Answers on the random sample would correct it."
    basis = f"{checked} The rest is the model's estimate, corrected by {shares.sample:,} random answers."
    if shares.sample_behind:
        return f"{basis} {shares.sample_behind} more are needed for the random sample to cover the latest import."
    return basis


def clear_changes(shares: Shares) -> list[Share]:
    """The largest first."""
    return sorted((row for row in shares if row.has_changed), key=lambda row: -abs(row.change or 0))


def change_text(row: Share) -> str:
    points, low, high = (100 * (each or 0) for each in (row.change, row.change_low, row.change_high))
    return "" if row.change is None else f"{points:+.2f} ({low:+.2f} to {high:+.2f})"


def change_notes(shares: Shares) -> list[str]:
    return [
        f"{row.group}: {row.category} {change_text(row)} points"
        + (f", led by {', '.join(map(quoted, row.drivers))}." if row.drivers else ".")
        for row in clear_changes(shares)[:MOST_CHANGES]
    ]


def _sheet(shares: Shares) -> Sheet:
    def texts(name: str) -> Column:
        return Column(name, "string", [getattr(row, name) for row in shares])

    def figures(*names: str) -> list[Column]:
        values = ([getattr(row, name) for row in shares] for name in names)
        rounded = ([None if value is None else round(value, DECIMALS) for value in each] for each in values)
        return [Column(name, "double", each) for name, each in zip(names, rounded, strict=True)]

    by_group = [texts("group"), *figures("change", "change_low", "change_high")] if shares.by else []
    return Sheet([texts("category"), *figures("share", "low", "high"), *by_group])
