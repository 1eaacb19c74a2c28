import numpy as np

from firesim.fields.fill import filled


def test_solid_pixels_keep_their_values_and_gaps_take_those_nearby():
    weights = np.zeros((21, 37), np.float32)
    weights[8:13, :6], weights[8:13, -6:] = 4, 1
    values = np.where(np.arange(37) < 18, -2, 6)
    (full,) = filled((weights * values)[None], weights)
    assert np.allclose((full - values)[weights > 0], 0)
    assert -2.001 < full.min() < full.max() < 6.001
    assert full[10, 7] < -1
    assert full[10, -8] > 3


def test_nothing_gives_rest():
    assert not filled(np.zeros((2, 5, 1)), np.zeros((5, 1))).any()
