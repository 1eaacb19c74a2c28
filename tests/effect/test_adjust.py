"""Measures each key of `[adjust]` on a picture."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import PUFFS, SHEET, centroid, covariance, film, flock

JET = "rate = 400; speed = 30; buoyancy = 20; size = 3; position = { x = [-9, 9], y = -24 }"
BASE = -24


def seen(text, **adjust):
    return film(text, 2, size=(200, 200), space="3d", adjust=adjust)


@pytest.mark.parametrize("text", [SHEET, JET], ids=["sheet", "dots"])
def test_height_stretches_a_fire_up_from_its_base(text):
    plain, tall = (seen(text, height=height)[..., 0] for height in (1, 2))
    assert_allclose(centroid(tall)[1] - BASE, 2 * (centroid(plain)[1] - BASE), rtol=0.1)
    assert_allclose(covariance(tall)[0, 0], covariance(plain)[0, 0], rtol=0.2)


@pytest.mark.parametrize("text", [SHEET, JET], ids=["sheet", "dots"])
def test_width_stretches_it_sideways(text):
    plain, wide = (seen(text, width=width)[..., 0] for width in (1, 2))
    assert_allclose(np.sqrt(covariance(wide)[0, 0] / covariance(plain)[0, 0]), 2, rtol=0.2)
    assert_allclose(centroid(wide)[1], centroid(plain)[1], atol=1.5)


@pytest.mark.parametrize("text", [SHEET, JET], ids=["sheet", "dots"])
def test_wind_leans_it_either_way(text):
    left, still, right = (centroid(seen(text, wind=wind)[..., 0])[0] for wind in (-2, 0, 2))
    assert right - still > 2
    assert_allclose(still - left, right - still, rtol=0.15)


@pytest.mark.parametrize(
    "keys", ["turbulence = 50", 'flow = "air"; [flow.air]; rise = 0; eddies = [{}]']
)
def test_turbulence_scales_every_random_push(keys):
    calm, plain, wild = (
        flock(f"burst = 9; {keys}", 1 / 60, adjust__turbulence=level).place for level in (0, 1, 3)
    )
    assert plain.any()
    assert not calm.any()
    assert_allclose(wild, 3 * plain, rtol=0.05)


def test_smoke_thickens_or_clears_and_leaves_the_flame_alone():
    plain, thick = (seen(SHEET + PUFFS, smoke=level)[..., 3].sum() for level in (1, 3))
    assert thick > 1.1 * plain
    assert_allclose(seen(SHEET + PUFFS, smoke=0), seen(SHEET))


def test_colour_turns_a_flame_blue():
    red, _, blue, _ = seen(SHEET, color="gas").sum(axis=(0, 1))
    assert blue > 2 * red
