"""Row-wise arithmetic that reads the same for dense and sparse matrices."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

Rows: TypeAlias = np.ndarray | sparse.csr_array

CHUNK_ROWS = 8192


def squared_lengths(matrix: Rows) -> np.ndarray:
    if isinstance(matrix, np.ndarray):
        return np.einsum("ij,ij->i", matrix, matrix)
    return reduce_rows(np.add, np.square(matrix.data), matrix.indptr)


def unit_rows(matrix: Rows) -> Rows:
    """A float32 copy whose rows have length one. Zero rows stay zero."""
    matrix = as_rows(matrix)
    lengths = np.sqrt(squared_lengths(matrix))
    return scale_rows(matrix, 1 / np.where(lengths > 0, lengths, 1))


def as_rows(matrix: Rows) -> Rows:
    """The matrix as a float32 ndarray or csr_array, copied only if it is neither."""
    if sparse.issparse(matrix):
        return sparse.csr_array(matrix).astype(np.float32, copy=False)
    return np.asarray(matrix, dtype=np.float32)


def scale_rows(matrix: Rows, factors: np.ndarray) -> Rows:
    if isinstance(matrix, np.ndarray):
        return matrix * factors[:, None]
    return with_values(matrix, matrix.data * np.repeat(factors, np.diff(matrix.indptr)))


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """The same pattern of entries with other values."""
    # scipy sorts indices in place, which would scramble any matrix that shared them.
    return sparse.csr_array((values, matrix.indices.copy(), matrix.indptr.copy()), shape=matrix.shape)


def reduce_rows(operation: np.ufunc, values: np.ndarray, indptr: np.ndarray) -> np.ndarray:
    """One value per row of a sparse matrix from one value per entry; zero for an empty row."""
    filled = np.flatnonzero(np.diff(indptr))
    result = np.zeros(len(indptr) - 1, dtype=values.dtype)
    result[filled] = operation.reduceat(values, indptr[filled])
    return result


def all_dots(rows: Rows, others: Rows) -> np.ndarray:
    """(rows, others), dense."""
    dots = rows @ others.T
    return dots if isinstance(dots, np.ndarray) else dots.toarray()


def nearest_row(rows: Rows, others: Rows) -> np.ndarray:
    """(n,): the position among `others` with the largest dot product."""
    return all_dots(rows, others).argmax(axis=1)


def paired_dots(rows: Rows, others: Rows, other_of_row: np.ndarray) -> np.ndarray:
    """(n,): rows[i] . others[other_of_row[i]], without ever holding n rows of `others`."""
    if isinstance(rows, np.ndarray):
        dots = np.empty(len(rows), dtype=np.result_type(rows, others))
        for start in range(0, len(rows), CHUNK_ROWS):
            chunk = slice(start, start + CHUNK_ROWS)
            dots[chunk] = np.einsum("ij,ij->i", rows[chunk], others[other_of_row[chunk]])
        return dots
    if rows.nnz == 0:
        return np.zeros(rows.shape[0], dtype=rows.dtype)
    # Looking entries up by column is quickest: a term occurs in few clusters, a cluster holds many terms.
    by_column = sparse.csr_array(others.T)
    weights = by_column[rows.indices, np.repeat(other_of_row, np.diff(rows.indptr))]
    return reduce_rows(np.add, rows.data * weights, rows.indptr)


def drop_unused_columns(matrix: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """The matrix without its empty columns, and the rising indices of the columns that are left."""
    if matrix.nnz * 20 < matrix.shape[1]:  # Sorting a few entries beats scanning every column.
        used, columns = np.unique(matrix.indices, return_inverse=True)
    else:
        is_used = np.zeros(matrix.shape[1], dtype=bool)
        is_used[matrix.indices] = True
        used, columns = np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1)[matrix.indices]
    parts = (matrix.data.copy(), columns.astype(np.int32, copy=False), matrix.indptr.astype(np.int32))
    return sparse.csr_array(parts, shape=(matrix.shape[0], len(used))), used


def cluster_sums(rows: Rows, assignment: np.ndarray, cluster_count: int) -> Rows:
    """(cluster_count, columns): the sum of each cluster's rows, sparse if the rows are."""
    count = len(assignment)
    parts = (np.ones(count, dtype=np.float32), assignment.astype(np.int32), np.arange(count + 1, dtype=np.int32))
    membership = sparse.csc_array(parts, shape=(cluster_count, count))
    return membership @ rows if isinstance(rows, np.ndarray) else membership.tocsr() @ rows


def centrality(rows: Rows, assignment: np.ndarray) -> np.ndarray:
    """(n,): the cosine of each unit-length row to its cluster's mean. Zero rows score zero."""
    centroids = unit_rows(cluster_sums(rows, assignment, int(assignment.max(initial=-1)) + 1))
    return paired_dots(rows, centroids, assignment)
