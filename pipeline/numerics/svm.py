"""Linear SVMs with squared hinge loss, many at once.

Each column minimises  |w|^2 / 2 + sum_i cost_i * max(0, 1 - sign_i * (offset_i + w.x_i))^2  by conjugate gradients.
With w written as a combination of the rows, a step for all columns is one matrix product, however wide the rows are.
A cost of zero leaves a row out of a column, which is how cross-validation and unlabelled rows use the same solver.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

Kernel = Callable[[np.ndarray], np.ndarray]  # multiplies (rows, columns) by the rows' matrix of dot products

TOLERANCE = 0.1  # on |w - best w|, which bounds the error in the margin of any unit-length row
MAX_STEPS = 400
OPEN_SHARE = 0.8
TINY = 1e-20


@dataclass(frozen=True)
class SvmFit:
    coefficients: np.ndarray  # (rows, columns): w = rows.T @ coefficients
    margins: np.ndarray  # (rows, columns), offsets included
    converged: bool


def solve(
    kernel: Kernel,
    signs: np.ndarray,
    costs: np.ndarray,
    offsets: np.ndarray,
    start: np.ndarray | None = None,
    tolerance: float = TOLERANCE,
    same_rows: bool = True,
    steps: int = MAX_STEPS,
) -> SvmFit:
    """All arrays are float32 and (rows, columns). `start` holds the coefficients of a similar problem.

    Finished columns are dropped on the way, unless `same_rows` is false: a kernel with other rows for each column
    needs them all.
    """
    loss = _Loss(signs, 2 * costs * np.ones_like(signs), True)
    return _descend(kernel, loss, offsets, start, tolerance, steps, same_rows)


def solve_ridge(kernel: Kernel, targets: np.ndarray, penalty: float, steps: int) -> SvmFit:
    """Ridge regression is the same problem with the loss counted on both sides of the target."""
    loss = _Loss(targets, np.full((1, targets.shape[1]), 1 / penalty, np.float32), False)
    return _descend(kernel, loss, np.zeros_like(targets), None, TOLERANCE, steps)


@dataclass(frozen=True)
class _Loss:
    targets: np.ndarray
    curvatures: np.ndarray
    is_hinged: bool

    def pull(self, shortfall: np.ndarray) -> np.ndarray:
        """The curvature where margins fall this short of their targets."""
        return self.curvatures * (shortfall * self.targets > 0) if self.is_hinged else self.curvatures

    def of(self, columns: np.ndarray) -> "_Loss":
        return _Loss(_keep(self.targets, columns), _keep(self.curvatures, columns), self.is_hinged)


def _descend(
    kernel: Kernel,
    loss: _Loss,
    offsets: np.ndarray,
    start: np.ndarray | None,
    tolerance: float,
    steps: int,
    drop_finished: bool = True,
) -> SvmFit:
    coefficients = np.zeros_like(offsets) if start is None else start.copy()
    margins = offsets.copy() if start is None else offsets + kernel(start)
    result, columns = SvmFit(coefficients, margins, False), np.arange(offsets.shape[1])
    direction, moved, last_gradient = (np.zeros_like(offsets) for _ in range(3))
    last_size = np.full(len(columns), np.inf, np.float32)
    for _ in range(steps):
        shortfall = loss.targets - margins
        pull = loss.pull(shortfall)
        gradient = coefficients - pull * shortfall
        gradient_margins = kernel(gradient)
        size = _dots(gradient, gradient_margins)
        is_open = size >= tolerance**2
        if not is_open.any():
            result = replace(result, converged=True)
            break
        # Polak-Ribiere, which restarts by itself when the rows inside the margin change.
        memory = is_open * np.maximum(size - _dots(last_gradient, gradient_margins), 0) / np.maximum(last_size, TINY)
        direction = memory * direction - gradient
        moved = memory * moved - gradient_margins
        step = is_open * _line_search(coefficients, direction, moved, shortfall, pull, loss)
        coefficients += step * direction
        margins += step * moved
        last_gradient, last_size = gradient, size
        if drop_finished and is_open.mean() < OPEN_SHARE:  # a few hard columns take most of the steps
            result.coefficients[:, columns], result.margins[:, columns] = coefficients, margins
            state = coefficients, margins, direction, moved, last_gradient
            coefficients, margins, direction, moved, last_gradient = (_keep(each, is_open) for each in state)
            columns, last_size, loss = columns[is_open], last_size[is_open], loss.of(is_open)
    result.coefficients[:, columns], result.margins[:, columns] = coefficients, margins
    return result


def _line_search(
    coefficients: np.ndarray,
    direction: np.ndarray,
    moved: np.ndarray,
    shortfall: np.ndarray,
    pull: np.ndarray,
    loss: _Loss,
) -> np.ndarray:
    """Two Newton steps on the piecewise quadratic along each column's direction."""
    slope, bend = _dots(coefficients, moved), np.maximum(_dots(direction, moved), 0) + TINY

    def minimum(pull: np.ndarray) -> np.ndarray:
        pulled = pull * moved
        return (_dots(pulled, shortfall) - slope) / (bend + _dots(pulled, moved))

    return minimum(loss.pull(shortfall - minimum(pull) * moved))


def _keep(matrix: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return matrix.compress(columns, axis=1)  # unlike indexing, this keeps the rows contiguous


def _dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right)
