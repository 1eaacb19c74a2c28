"""Tests where particles start, and which way they go."""

import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose
from PIL import Image, ImageDraw
from scenes import assert_uniform, flock


def born(keys, space="3d"):
    return flock(f"burst = 6000; {keys}", space=space)


def turns(x, y):
    return np.arctan2(y, x) / (2 * np.pi) % 1


def test_a_line_and_a_box():
    line = born('shape = "line"; extent = { x = 8, y = 4 }; position = { z = 3 }').place
    assert_uniform(line[:, 0] / 8 + 0.5)
    assert_allclose(line[:, 1:], line[:, :1] * [0.5, 0] + [0, 3])
    for axis in (born('shape = "box"; extent = { x = 8, y = 4, z = 2 }').place / [8, 4, 2]).T:
        assert_uniform(axis + 0.5)


@pytest.mark.parametrize(("space", "plane"), [("2d", [0, 1, 2]), ("3d", [0, 2, 1])])
def test_a_disc_and_a_ring(space, plane):
    x, y, off = born('shape = "disc"; radius = 5', space).place.T[plane]
    assert_uniform((x * x + y * y) / 25)
    assert_uniform(turns(x, y))
    assert not off.any()
    x, y, off = born('shape = "ring"; radius = 5', space).place.T[plane]
    assert_allclose(np.hypot(x, y), 5, rtol=1e-5)
    assert_uniform(turns(x, y))


def test_round_shapes_lie_across_their_direction():
    ring = born('shape = "ring"; radius = 5; direction = { x = 1, y = -2, z = 3 }').place
    assert_allclose(ring @ [1, -2, 3], 0, atol=1e-4)
    assert_allclose(norm(ring, axis=1), 5, rtol=1e-5)


def test_a_sphere_is_filled_evenly_and_thrown_outward():
    ball = born('shape = "sphere"; radius = 5; outward = 7')
    depth = norm(ball.place, axis=1)
    assert_uniform((depth / 5) ** 3)
    for axis in ball.place.T:
        assert_uniform(axis / depth / 2 + 0.5)
    assert_allclose(ball.velocity, 7 * ball.place / depth[:, None], atol=1e-4)


@pytest.mark.parametrize("spread", [2, 90, 360])
def test_spread_is_the_full_angle_and_is_covered_evenly(spread):
    keys = f'speed = 3; spread = {spread}; direction = "right"'
    x, y, z = born(keys, "2d").velocity.T
    assert_uniform(np.degrees(np.arctan2(y, x)) / spread + 0.5)
    assert not z.any()
    x, y, z = born(keys).velocity.T
    assert_allclose(norm([x, y, z], axis=0), 3, rtol=1e-5)
    angle = np.arctan2(np.hypot(y, z), x)
    assert_uniform((1 - np.cos(angle)) / (1 - np.cos(np.radians(spread / 2))))
    assert_uniform(turns(y, z))


@pytest.mark.parametrize("space", ["2d", "3d"])
def test_a_cone_leans_outwards(space):
    cone = born('shape = "cone"; radius = 5; speed = 1; spread = 40', space)
    aside = cone.velocity * [1, 0, 1] / np.sin(np.radians(20))
    assert_allclose(aside, cone.place / 5, atol=0.01)


def test_a_path_is_covered_evenly_by_length():
    x, y, _ = born('shape = "path"; path = [{}, { x = 30 }, { x = 30, y = 10 }]').place.T
    assert np.minimum(np.abs(y), np.abs(x - 30)).max() < 0.01
    assert_uniform((x + y) / 40)


def test_distance_runs_to_its_end_over_the_life():
    text = "burst = 9; lifetime = 2; distance = 10; distance_end = 50; spread = 360"
    assert_allclose(norm(flock(text, 1.5).place, axis=1), 40, rtol=1e-4)


@pytest.mark.parametrize(("paper", "ink"), [((0, 0, 0, 0), "red"), ("white", "black")])
def test_an_image_emits_from_its_pixels_or_its_outline(tmp_path, paper, ink):
    picture = Image.new("RGBA", (40, 20), paper)
    ImageDraw.Draw(picture).rectangle((24, 2, 35, 7), ink)  # x from 8 to 32, and y from 4 to 16
    picture.save(file := tmp_path / "logo.png")
    keys = f"image = '{file}'; extent = {{ x = 80 }}"
    x, y, _ = born(f'shape = "image"; {keys}').place.T
    assert_uniform((x - 8) / 24)
    assert_uniform((y - 4) / 12)
    x, y, _ = born(f'shape = "outline"; {keys}').place.T
    assert_allclose(np.maximum(np.abs(x - 20) - 12, np.abs(y - 10) - 6), 0, atol=0.51)
    assert_allclose([x.mean(), y.mean()], [20, 10], atol=0.4)


def test_two_dimensions_stay_flat():
    text = """rate = 99; position = { z = 5 }; velocity = { z = 5 }; turbulence = 99; zigzag = 1
        wind = { z = 5 }; flow = "air"; [flow.air]; swirl = 90; eddies = [{}]"""
    flat = flock(text, 1)
    assert flat.place[:, :2].any()
    assert not flat.place[:, 2].any()
    assert not flat.velocity[:, 2].any()
