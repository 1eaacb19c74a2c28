import numpy as np
import pytest

from firesim.backend.threads import Pool
from firesim.renderer.film.motion_blur import Motion, blur
from firesim.renderer.raster.film import Film


@pytest.mark.parametrize(
    "motion", [Motion(0, 20), Motion(0, 9 - 12j), Motion(0.3j, -0.3j * (10 + 40j)), Motion(0.2, 0)]
)
def test_a_point_becomes_an_even_streak_along_its_path(motion):
    film = Film.blank(101, 83, Pool(1))
    film.light[:, 40, 60] = film.coverage[40, 60] = 1
    streak = blur(film, motion, Pool(1)).coverage
    y, x = np.indices(streak.shape)
    path = motion.of(60.5 + 40.5j)
    offsets = (x - 60 + 1j * (y - 40)) * abs(path) / path
    assert streak.sum() == pytest.approx(1, abs=0.02)
    assert abs((streak * offsets).sum()) < abs(motion.turn * path) / 4 + 0.05  # of the second order
    assert (streak * offsets.real**2).sum() == pytest.approx(abs(path) ** 2 / 12, rel=0.1)
    assert (streak * offsets.imag**2).sum() < 0.6
    assert np.abs(film.light - streak).max() < 1e-4
