"""Compares the polynomials with the functions that they approximate."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from probes import compiled

from firesim.backend.arguments import Columns
from firesim.backend.lanes import LANES, load, store
from firesim.maths.elementary import clamp, cosine, exp, sine, smooth


@pytest.fixture(scope="module")
def table():
    @compiled
    def tabulate(columns: Columns) -> None:
        for row in range(0, columns.shape[1], LANES):
            x = load(columns, 0, row)
            store(columns, 1, row, sine(x))
            store(columns, 2, row, cosine(x))
            store(columns, 3, row, exp(x))
            store(columns, 4, row, smooth(x))
            store(columns, 5, row, clamp(x, -2.0, 3.0))

    def table(x):
        tabulate(columns := np.tile(np.float32(x), (6, 1)))
        names = "x", "sine", "cosine", "exp", "smooth", "clamp"
        return dict(zip(names, columns.astype(float), strict=True))

    return table


def test_sine_and_cosine_take_turns(table):
    found = table(np.linspace(-2, 2, 100_001))
    assert_allclose(found["sine"], np.sin(2 * np.pi * found["x"]), atol=1e-6)
    assert_allclose(found["cosine"], np.cos(2 * np.pi * found["x"]), atol=2e-6)
    assert not table(np.arange(-999, 999) / 2)["sine"].any()


@pytest.mark.parametrize(("reach", "error"), [(8, 1e-6), (80, 6e-6)])
def test_exp(table, reach, error):
    found = table(np.linspace(-reach, reach, 100_001))
    assert_allclose(found["exp"], np.exp(found["x"]), rtol=error)


def test_nothing_is_made_of_nan_or_infinity(table):
    found = table([np.nan, -np.inf, np.inf, 0, 0.5])
    assert_array_equal(found["clamp"], [-2, -2, 3, 0, 0.5])
    assert_array_equal(found["smooth"], [0, 0, 1, 0, 0.5])
    assert_allclose(found["exp"], np.exp([-80, -80, 80, 0, 0.5]), rtol=1e-5)
