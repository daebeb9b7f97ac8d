"""Linear SVMs with squared hinge loss, many at once.

Each column minimises  |w|^2 / 2 + sum_i cost_i * max(0, 1 - sign_i * (offset_i + w.x_i))^2  by conjugate gradients.
With w written as a combination of the rows, a step for all columns is one matrix product, however wide the rows are.
A cost of zero leaves a row out of a column, which is how cross-validation and unlabelled rows use the same solver.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Kernel = Callable[[np.ndarray], np.ndarray]  # multiplies (rows, columns) by the rows' matrix of dot products
Pull = Callable[[np.ndarray], np.ndarray]  # the loss's curvature where margins fall this short of their targets

TOLERANCE = 0.03  # on |w - best w|, which bounds the error in the margin of any unit-length row
MAX_STEPS = 400
TINY = 1e-20


@dataclass(frozen=True)
class Solution:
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
) -> Solution:
    """All arrays are float32 and (rows, columns). `start` holds the coefficients of a similar problem."""
    curvatures = 2 * costs
    return _descend(
        kernel, signs, lambda shortfall: curvatures * (shortfall * signs > 0), offsets, start, tolerance, MAX_STEPS
    )


def solve_ridge(kernel: Kernel, targets: np.ndarray, penalty: float, steps: int) -> Solution:
    """Ridge regression is the same problem with the loss counted on both sides of the target."""
    curvatures = np.full((1, 1), 1 / penalty, np.float32)
    return _descend(kernel, targets, lambda _: curvatures, np.zeros_like(targets), None, TOLERANCE, steps)


def _descend(
    kernel: Kernel,
    targets: np.ndarray,
    pull_at: Pull,
    offsets: np.ndarray,
    start: np.ndarray | None,
    tolerance: float,
    steps: int,
) -> Solution:
    coefficients = np.zeros_like(targets) if start is None else start.copy()
    margins = offsets.copy() if start is None else offsets + kernel(start)
    direction, moved, last_gradient = (np.zeros_like(targets) for _ in range(3))
    last_size = np.full(targets.shape[1], np.inf, np.float32)
    for _ in range(steps):
        shortfall = targets - margins
        pull = pull_at(shortfall)
        gradient = coefficients - pull * shortfall
        gradient_margins = kernel(gradient)
        size = _dots(gradient, gradient_margins)
        if size.max(initial=0) < tolerance**2:
            return Solution(coefficients, margins, True)
        # Polak-Ribiere, which restarts by itself when the rows inside the margin change.
        memory = np.maximum(size - _dots(last_gradient, gradient_margins), 0) / np.maximum(last_size, TINY)
        memory[size < 1e-4 * tolerance**2] = 0  # all that is left of a finished column is rounding error
        direction = memory * direction - gradient
        moved = memory * moved - gradient_margins
        step = _line_search(coefficients, direction, moved, shortfall, pull, pull_at)
        coefficients += step * direction
        margins += step * moved
        last_gradient, last_size = gradient, size
    return Solution(coefficients, margins, False)


def _line_search(
    coefficients: np.ndarray,
    direction: np.ndarray,
    moved: np.ndarray,
    shortfall: np.ndarray,
    pull: np.ndarray,
    pull_at: Pull,
) -> np.ndarray:
    """Two Newton steps on the piecewise quadratic along each column's direction."""
    slope, bend = _dots(coefficients, moved), np.maximum(_dots(direction, moved), 0) + TINY

    def minimum(pull: np.ndarray) -> np.ndarray:
        pulled = pull * moved
        return (_dots(pulled, shortfall) - slope) / (bend + _dots(pulled, moved))

    return minimum(pull_at(shortfall - minimum(pull) * moved))


def _dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right)
