"""Rows that are part dense and part sparse, and linear models over them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from pipeline.numerics.svm import Kernel
from pipeline.numerics.vectors import Rows, drop_unused_columns, squared_lengths

CONSTANT_SQUARED = 0.1  # a constant of one dwarfs every other direction, and doubles the solver's steps
GRAM_ROWS = 4000  # above this, going through the features is quicker than keeping all dot products
GRAM_ROWS_PER_COLUMN = 60  # and so it is for few columns, since the products would be used too little
RAREST_COMMON = 25
MOST_DENSE_WEIGHTS, MOST_SPARSE_WEIGHTS = 8_000_000, 3_000_000  # of terms, over all categories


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

    def combination(self, coefficients: Rows) -> "LinearModel":
        """The model whose weights for each column are `coefficients.T @ rows`."""
        lexical, terms = drop_unused_columns(self.lexical)
        bias = CONSTANT_SQUARED * coefficients.sum(axis=0)
        return LinearModel.of(self.dense.T @ coefficients, terms, lexical.T @ coefficients, bias)

    def kernel(self, lexical_gram: np.ndarray | None = None, columns: int = GRAM_ROWS) -> Kernel:
        """`lexical_gram` saves working out `gram(self.lexical)` again. `columns` is how many it will multiply."""
        if len(self) <= min(GRAM_ROWS, GRAM_ROWS_PER_COLUMN * columns) and (
            self.lexical.nnz or len(self) < 2 * self.dense.shape[1]
        ):
            products = self.dense @ self.dense.T + (gram(self.lexical) if lexical_gram is None else lexical_gram)
            products += CONSTANT_SQUARED
            return lambda columns: products @ columns
        common, rare = _split_common(self.lexical, min(2 + columns / 2, RAREST_COMMON))
        dense = np.hstack([self.dense, common, np.full((len(self), 1), CONSTANT_SQUARED**0.5, np.float32)])
        if not rare.nnz:
            return lambda columns: dense @ (dense.T @ columns)
        return lambda columns: dense @ (dense.T @ columns) + rare @ (rare.T @ columns)


@dataclass(frozen=True)
class LinearModel:
    """One column for each category. Only the terms that training saw have weights."""

    dense: np.ndarray  # (width, categories)
    terms: np.ndarray  # rising columns of `Features.lexical`
    bias: np.ndarray
    # (terms, categories), in one of two forms. The store needs a field for each.
    full: np.ndarray | None
    pruned: sparse.csr_array | None

    @classmethod
    def of(cls, dense: np.ndarray, terms: np.ndarray, lexical: Rows, bias: np.ndarray) -> "LinearModel":
        if sparse.issparse(lexical):
            return cls(dense, terms, bias, None, sparse.csr_array(lexical))
        return cls(dense, terms, bias, lexical, None)

    @property
    def lexical(self) -> Rows:
        return self.pruned if self.full is None else self.full

    def margins(self, rows: Features) -> np.ndarray:
        margins = rows.lexical[:, self.terms] @ self.lexical
        margins = margins.toarray() if sparse.issparse(margins) else margins
        margins += rows.dense @ self.dense
        margins += self.bias
        return margins

    def scaled(self, factor: float) -> "LinearModel":
        return LinearModel.of(factor * self.dense, self.terms, factor * self.lexical, factor * self.bias)

    def shifted(self, bias: np.ndarray | float) -> "LinearModel":
        return replace(self, bias=(self.bias + bias).astype(np.float32))

    @property
    def lengths(self) -> np.ndarray:
        """Of each category's weights, without its bias."""
        return np.sqrt(squared_lengths(self.dense.T) + (self.lexical * self.lexical).sum(axis=0))


def side_by_side(parts: Iterable[tuple[np.ndarray, LinearModel]], terms: np.ndarray, categories: int) -> LinearModel:
    """One model from models for some columns each, whose terms are positions in `terms`.

    Where a weight for every term and category would be too many, each category keeps its largest.
    """
    fits = len(terms) * categories <= MOST_DENSE_WEIGHTS
    table = np.zeros((len(terms) if fits else 0, categories), np.float32)
    places, dense, bias, kept = [], [], [], []
    for columns, part in parts:
        places.append(columns)
        dense.append(part.dense)
        bias.append(part.bias)
        if fits:
            table[np.ix_(part.terms, columns)] = part.lexical
        else:
            kept.append(_largest_weights(part, len(terms), MOST_SPARSE_WEIGHTS // categories))
    order = np.argsort(np.concatenate(places))
    lexical = table if fits else sparse.vstack(kept, "csr")[order].T.tocsr()
    used = np.flatnonzero((lexical != 0).sum(axis=1))
    return LinearModel.of(np.hstack(dense)[:, order], terms[used], lexical[used], np.concatenate(bias)[order])


def _largest_weights(model: LinearModel, terms: int, count: int) -> sparse.csr_array:
    """(the model's categories, terms)"""
    weights = np.ascontiguousarray(model.lexical.T)
    if count < weights.shape[1]:
        sizes = np.abs(weights)
        weights *= sizes > np.partition(sizes, -count - 1, axis=1)[:, -count - 1, None]
    kept = sparse.csr_array(weights)
    return sparse.csr_array((kept.data, model.terms[kept.indices].astype(np.int32), kept.indptr), (len(weights), terms))


def gram(rows: sparse.csr_array) -> np.ndarray:
    common, rare = _split_common(rows)
    return common @ common.T + (rare @ rare.T).toarray()


def _split_common(rows: sparse.csr_array, rarest: float = RAREST_COMMON) -> tuple[np.ndarray, sparse.csr_array]:
    """The few terms that are in more than one of `rarest` rows, as a dense block, where arithmetic is faster."""
    rows = drop_unused_columns(rows)[0]
    is_common = np.bincount(rows.indices, minlength=rows.shape[1]) > rows.shape[0] / rarest
    return rows[:, np.flatnonzero(is_common)].toarray(), rows[:, np.flatnonzero(~is_common)]
