import numpy as np
import pytest

from pipeline.numerics.neighbours import nearest, step_weights
from pipeline.numerics.vectors import unit_rows


@pytest.mark.parametrize("size", [30, 1500, 3011])
def test_nearest_equals_sorting_everything(size):
    rng = np.random.default_rng(size)
    rows, reference = (unit_rows(rng.normal(size=(count, 16))) for count in (600, size))
    positions, cosines = nearest(rows, reference, 10)
    products = rows @ reference.T
    assert cosines == pytest.approx(np.sort(products)[:, :-11:-1], abs=1e-5)
    assert np.take_along_axis(products, positions, axis=1) == pytest.approx(cosines, abs=1e-5)


def test_weights_add_up_to_one_even_among_duplicates():
    rows = unit_rows(np.ones((50, 4)))
    assert step_weights(*nearest(rows, rows, 6)).sum(axis=1) == pytest.approx(1)
