import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

from pipeline.numerics import linear
from pipeline.numerics.linear import Features
from pipeline.numerics.svm import solve


def problem(seed, rows=120):
    rng = np.random.default_rng(seed)
    dense = rng.normal(size=(rows, 12)).astype(np.float32) / 3
    lexical = sparse.random_array((rows, 300), density=0.03, dtype=np.float32, rng=rng).tocsr()
    signs = np.where(dense[:, :4] + rng.normal(size=(rows, 4)) / 5 > 0.3, np.float32(1), np.float32(-1))
    return Features(dense, lexical), signs


@pytest.mark.parametrize("gram_rows", [0, 4000])
@pytest.mark.parametrize(("seed", "cost"), [(0, 0.1), (1, 1.0), (2, 10.0)])
def test_margins_are_those_of_scikit_learn(seed, cost, gram_rows, monkeypatch):
    monkeypatch.setattr(linear, "GRAM_ROWS", gram_rows)
    features, signs = problem(seed)
    solution = solve(features.kernel(), signs, np.full_like(signs, cost), np.zeros_like(signs), tolerance=0.003)
    rows = np.hstack([features.dense, features.lexical.toarray()])
    peers = [
        LinearSVC(C=cost, tol=1e-8, max_iter=100_000, intercept_scaling=linear.CONSTANT_SQUARED**0.5).fit(rows, column)
        for column in signs.T
    ]
    assert solution.converged
    assert solution.margins == pytest.approx(np.array([peer.decision_function(rows) for peer in peers]).T, abs=0.01)
    assert features.combination(solution.coefficients).margins(features) == pytest.approx(solution.margins, abs=1e-3)


def test_a_cost_of_zero_leaves_a_row_out():
    features, signs = problem(3)
    costs = np.ones_like(signs)
    costs[80:] = 0
    masked = solve(features.kernel(), signs, costs, -np.ones_like(signs), tolerance=0.003)
    cut = solve(features.take(slice(80)).kernel(), signs[:80], costs[:80], -costs[:80], tolerance=0.003)
    assert masked.margins[:80] == pytest.approx(cut.margins, abs=0.01)


@pytest.mark.parametrize("sign", [-1, 1])
def test_a_column_with_one_class_ends_on_that_side(sign):
    features, signs = problem(4)
    signs[:, 0] = sign
    solution = solve(features.kernel(), signs, np.ones_like(signs), -np.ones_like(signs))
    assert solution.converged
    assert (sign * solution.margins[:, 0] > 0.5).all()
