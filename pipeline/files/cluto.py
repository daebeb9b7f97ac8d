"""CLUTO's sparse matrix, label and solution files."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from scipy import sparse

from pipeline.errors import UserError
from pipeline.files.atomic import whole_file
from pipeline.files.notes import quoted
from pipeline.files.sources import open_bytes

ROWS_AT_ONCE = 10_000
LONGEST_NUMBER = 9


def matrix_files(path: Path) -> list[Path]:
    """The matrix, its row labels and its column labels, under the names that CLUTO looks for."""
    return [path, Path(f"{path}.rlabel"), Path(f"{path}.clabel")]


def write_matrix(path: Path, matrix: sparse.csr_array, rows: Iterable[str], columns: Iterable[str]) -> None:
    header = "{} {} {}".format(*matrix.shape, matrix.nnz)
    for file, lines in zip(matrix_files(path), [chain([header], row_texts(matrix, " ")), rows, columns], strict=True):
        with whole_file(file) as temporary:
            write_lines(temporary, lines)


def row_texts(matrix: sparse.csr_array, separator: str) -> Iterator[str]:
    """Each row as pairs of a column, rising from 1, and a value. Nine digits give a float32 back exactly."""
    pair = f"{{}}{separator}{{:.9g}}".format
    for start in range(0, matrix.shape[0], ROWS_AT_ONCE):
        block = matrix[start : start + ROWS_AT_ONCE].sorted_indices()
        pairs, ends = list(map(pair, (block.indices + 1).tolist(), block.data.tolist())), block.indptr.tolist()
        yield from (" ".join(pairs[first:last]) for first, last in zip(ends, ends[1:], strict=False))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def read_solution(path: Path, rows: int) -> np.ndarray:
    """Each row's cluster, or -1. Gaps in the numbering are closed. Further columns, as from -zscores, are ignored."""
    with open_bytes(path) as stream:
        lines = stream.read().decode("utf-8-sig", "replace").rstrip().splitlines()
    if len(lines) != rows:
        raise UserError(
            f"{path} has {len(lines):,} rows, but the pool has {rows:,} queries. "
            "Write the matrix again with `protolabel exchange PROJECT --cluto FILE`, and cluster that."
        )
    clusters = np.array([_cluster(path, number, line) for number, line in enumerate(lines, 1)], np.int32)
    clusters[clusters >= 0] = np.unique(clusters[clusters >= 0], return_inverse=True)[1]
    return clusters


def _cluster(path: Path, number: int, line: str) -> int:
    first = next(iter(line.split()), "")
    if first != "-1" and not (first.isdecimal() and len(first) <= LONGEST_NUMBER):
        raise UserError(f"{path}, line {number}: {quoted(line)} is no cluster number. Give one from 0, or -1 for none.")
    return int(first)
