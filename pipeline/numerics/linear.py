"""Rows that are part dense and part sparse, and linear models over them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from pipeline.numerics.svm import Kernel
from pipeline.numerics.vectors import drop_unused_columns

CONSTANT_SQUARED = 0.1  # a constant of one dwarfs every other direction, and doubles the solver's steps
GRAM_ROWS = 4000  # above this, going through the features is quicker than keeping all dot products


@dataclass(frozen=True)
class Features:
    """Every row also has a constant feature, which gives a model its bias."""

    dense: np.ndarray
    lexical: sparse.csr_array

    def __len__(self) -> int:
        return len(self.dense)

    def take(self, rows: np.ndarray | slice) -> "Features":
        return Features(self.dense[rows], self.lexical[rows])

    def then(self, other: "Features") -> "Features":
        return Features(np.vstack([self.dense, other.dense]), sparse.vstack([self.lexical, other.lexical], "csr"))

    def products(self, other: "Features") -> np.ndarray:
        """(these rows, the other's rows): their dot products, without the constant feature."""
        lexical, terms = drop_unused_columns(self.lexical)
        return self.dense @ other.dense.T + (lexical @ other.lexical[:, terms].T).toarray()

    def combination(self, coefficients: np.ndarray) -> "LinearModel":
        """The model whose weights for each column are `coefficients.T @ rows`."""
        lexical, terms = drop_unused_columns(self.lexical)
        bias = CONSTANT_SQUARED * coefficients.sum(axis=0)
        return LinearModel(self.dense.T @ coefficients, terms, lexical.T @ coefficients, bias)

    def kernel(self, lexical_gram: np.ndarray | None = None) -> Kernel:
        """`lexical_gram` saves working out `gram(self.lexical)` again."""
        if len(self) <= GRAM_ROWS and (self.lexical.nnz or len(self) < 2 * self.dense.shape[1]):
            products = self.dense @ self.dense.T + (gram(self.lexical) if lexical_gram is None else lexical_gram)
            products += CONSTANT_SQUARED
            return lambda columns: products @ columns
        common, rare = _split_common(self.lexical)
        dense = np.hstack([self.dense, common, np.full((len(self), 1), CONSTANT_SQUARED**0.5, np.float32)])
        if not rare.nnz:
            return lambda columns: dense @ (dense.T @ columns)
        return lambda columns: dense @ (dense.T @ columns) + rare @ (rare.T @ columns)


@dataclass(frozen=True)
class LinearModel:
    """One column for each category. Only the terms that training saw have weights."""

    dense: np.ndarray  # (width, categories)
    terms: np.ndarray  # rising columns of `Features.lexical`
    lexical: np.ndarray  # (terms, categories)
    bias: np.ndarray

    def margins(self, rows: Features) -> np.ndarray:
        return rows.dense @ self.dense + rows.lexical[:, self.terms] @ self.lexical + self.bias

    def shifted(self, bias: np.ndarray | float) -> "LinearModel":
        return replace(self, bias=(self.bias + bias).astype(np.float32))

    @property
    def lengths(self) -> np.ndarray:
        """Of each category's weights, without its bias."""
        return np.sqrt(np.square(self.dense).sum(axis=0) + np.square(self.lexical).sum(axis=0))


def gram(rows: sparse.csr_array) -> np.ndarray:
    common, rare = _split_common(rows)
    return common @ common.T + (rare @ rare.T).toarray()


def _split_common(rows: sparse.csr_array) -> tuple[np.ndarray, sparse.csr_array]:
    """The few terms that fill much of their column, as a dense block, where arithmetic is many times faster."""
    rows = drop_unused_columns(rows)[0]
    is_common = np.bincount(rows.indices, minlength=rows.shape[1]) > rows.shape[0] / 25
    return rows[:, np.flatnonzero(is_common)].toarray(), rows[:, np.flatnonzero(~is_common)]
