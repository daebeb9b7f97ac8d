"""SVMlight files: one for each category, all on the same rows."""

import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from pipeline.errors import UserError
from pipeline.files.cluto import row_texts, write_lines
from pipeline.files.write.sheets import Column, Sheet, write_sheets

LONGEST_STEM = 60


def write_categories(
    folder: Path, matrix: sparse.csr_array, names: Sequence[str], targets: Iterable[np.ndarray]
) -> None:
    """`targets` gives, for each name, every row's 1, -1, or 0 if it is unlabelled. index.csv names the files."""
    rows = [f" {text}".rstrip() for text in row_texts(matrix, ":")]
    needed = len(names) * (sum(map(len, rows)) + 3 * len(rows))
    if needed > shutil.disk_usage(folder).free:
        raise UserError(f"The files need {needed // 10**6:,} MB, more than is free. Choose fewer with --category.")
    files = [_file_name(number, name) for number, name in enumerate(names, 1)]
    positives, negatives = [], []
    for file, column in zip(files, targets, strict=True):
        write_lines(folder / file, map("{}{}".format, column.tolist(), rows))
        positives.append(int((column > 0).sum()))
        negatives.append(int((column < 0).sum()))
    index = [
        Column("file", "string", files),
        Column("category", "string", list(names)),
        Column("positives", "int64", positives),
        Column("negatives", "int64", negatives),
    ]
    write_sheets(folder / "index.csv", ".csv", [Sheet(index)])


def _file_name(number: int, name: str) -> str:
    """The number keeps names apart that differ only in what a file name cannot hold."""
    return "-".join([f"{number:03}", *re.findall("[a-z0-9]+", name.lower())])[:LONGEST_STEM] + ".svm"
