"""A report's figures as a CSV file."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pipeline.files.atomic import whole_file
from pipeline.files.write.sheets import Column, Sheet, open_text, write_rows


def write_csv(path: Path, rows: Sequence[dict[str, Any]]) -> None:
    """Needs at least one row. Like the pages, it is readable by its owner only."""
    columns = [Column(name, _kind([row[name] for row in rows]), [row[name] for row in rows]) for name in rows[0]]
    with whole_file(path) as temporary:
        temporary.chmod(0o600)
        with open_text(temporary) as file:  # all ASCII, so it needs no byte-order mark
            write_rows(csv.writer(file), [Sheet(columns)], guarded=True)


def _kind(values: list[Any]) -> str:
    return "string" if any(isinstance(value, str) for value in values) else "double"
