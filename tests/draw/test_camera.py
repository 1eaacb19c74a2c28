"""Tests projection, the near plane, and solids that hide."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import centroid, exposure, exposures, film, red

from firesim.renderer.draw.camera import world_origin

POINT = "burst = 1; lifetime = 9; size = 8; position = { x = 12, y = 6, z = 20 }"
LIGHT = np.pi / 16 * 8**2
ROOT_HALF = np.sqrt(0.5)


@pytest.mark.parametrize(
    ("camera", "x", "y", "scale"),
    [
        ({}, 12, 6, 1),
        ({"scale": 2}, 24, 12, 2),
        ({"target": {"x": 20, "y": -4}}, -8, 10, 1),
        ({"turn": 90}, -20, 6, 1),
        ({"orbit": 90}, -12, 6, 1),
        ({"tilt": 90}, 12, -20, 1),
        ({"tilt": 45}, 12, -14 * ROOT_HALF, 1),
        ({"position": {"x": -500}}, 20, 6, 1),
        ({"position": {"y": 500}}, 12, -20, 1),
        ({"fov": 90}, 32, 16, 32 / 12),  # the eye is half the picture's height away
        ({"fov": 90, "position": {"z": 84}}, 6, 3, 0.5),
        ({"fov": 90, "position": {"x": 28, "z": 5}, "target": {"z": 5}}, -30, 12, 2),
    ],
    ids=str,
)
def test_a_dot_is_drawn_where_and_as_large_as_the_camera_sees_it(camera, x, y, scale):
    plane = red(POINT, 2, space="3d", camera=camera)
    assert_allclose(centroid(plane), [x, y], atol=0.02)
    assert_allclose(plane.sum(), LIGHT * scale**2, rtol=0.015)


def test_the_origin_is_reported_where_it_is_drawn():
    camera = {"fov": 50, "tilt": 20, "orbit": 30, "target": {"x": 9, "y": 12, "z": -7}}
    shot = exposure("burst = 1; lifetime = 9", 1, zoom=1.5, space="3d", camera=camera)
    x, y = centroid(shot.linear(transparent=True)[..., 0])
    assert_allclose(world_origin(shot.view.camera()), [48 + x, 32 - y], atol=0.02)


@pytest.mark.parametrize(
    "look", ["", "trail = 0.05", "puff = { points = 64 }", "sheet = { rings = 1, ring_radius = 2 }"]
)
def test_what_flies_past_the_eye_fades_out_and_never_comes_back(look):
    births = "rate = 200; stop = 0.05" if "sheet" in look else "burst = 1"
    text = f"{births}; lifetime = 9; size = 4; velocity = {{ z = 32 }}; {look}"
    shots = exposures(text, [0.7, 1.2, 1.5, 3], space="3d", camera__fov=90)
    assert [shot.picture().any() for shot in shots] == [True, False, False, False]


def test_the_near_plane_takes_a_dot_away_without_a_pop():
    text = "burst = 1; lifetime = 9; velocity = { z = 32 }"
    shots = exposures(text, np.arange(800, 1001) / 1000, size=(1, 1), space="3d", camera__fov=90)
    peaks = np.array([shot.linear(transparent=True)[0, 0, 0] for shot in shots])
    assert_allclose(peaks[[0, -1]], [1, 0], atol=1e-3)
    assert np.abs(np.diff(peaks)).max() < 0.05


@pytest.mark.parametrize(("turn", "nearest"), [(0, 0), (180, 2)])
def test_what_is_nearer_covers_from_any_side(turn, nearest):
    text = """[emitter.a]; burst = 1; position = { z = 5 }; color = "red"; blend = "alpha"
        [emitter.b]; burst = 1; position = { z = -5 }; color = "blue"; blend = "alpha" """
    found = film(text, size=(1, 1), space="3d", camera__turn=turn)
    assert_allclose(found[0, 0, :3], np.eye(3)[nearest], atol=1e-5)


@pytest.mark.parametrize("fov", [0, 20])
@pytest.mark.parametrize(
    "solid",
    [
        'shape = "sphere"; radius = 10',
        'shape = "box"; size = { x = 20, y = 20, z = 20 }',
        'shape = "box"; size = { x = 20, y = 20, z = 1 }',
        'shape = "box"; size = { x = 20, y = 20 }; normal = { y = 1, z = 1 }',
        'shape = "capsule"; radius = 10; size = { y = 30 }',
    ],
)
def test_a_solid_hides_what_is_behind_it_with_a_soft_edge(solid, fov):
    def seen(z, times):
        text = f"""burst = 1; lifetime = 30; position = {{ z = {z} }}; velocity = {{ x = 1 }}
            size = 6; [collider.rock]; {solid}; softness = 4"""
        hidden, bare = (
            [
                shot.linear(transparent=True).sum()
                for shot in exposures(
                    text, times, space="3d", camera__fov=fov, collider__rock__hide=hide
                )
            ]
            for hide in (True, False)
        )
        return np.divide(hidden, bare)

    behind = seen(-20, np.arange(31) / 2)
    assert_allclose(behind[[0, 8, 27, 30]], [0, 0, 1, 1], atol=1e-5)
    assert -1e-3 < np.diff(behind).min() <= np.diff(behind).max() < 0.25
    assert_allclose(seen(20, [0, 5]), 1)


@pytest.mark.parametrize("fov", [0, 30])
def test_a_solid_cuts_a_large_dot_pixel_by_pixel(fov):
    def seen(z):
        text = f"""burst = 1; size = 80; position = {{ z = {z} }}
            [collider.wall]; shape = "box"; position = {{ x = -50 }}; softness = 4
            size = {{ x = 100, y = 300, z = 2 }}"""
        hidden, bare = (
            film(text, space="3d", camera__fov=fov, collider__wall__hide=hide)[32, 28:68, 0]
            for hide in (True, False)
        )
        return hidden / bare

    sunk = np.clip(1 + (np.arange(-20, 20) + 0.5) / 4, 0, 1)
    assert_allclose(seen(-10), sunk * sunk * (3 - 2 * sunk), atol=0.02)
    assert_allclose(seen(10), 1)


@pytest.mark.parametrize("view", [{}, {"space": "3d", "camera__tilt": 20}], ids=["2d", "3d"])
def test_a_floor_cuts_a_large_dot_in_two(view):
    text = "burst = 1; size = 60; [collider.floor]; softness = 1"
    hidden, bare = (film(text, collider__floor__hide=hide, **view) for hide in (True, False))
    assert_allclose(hidden[:30], bare[:30], atol=1e-6)
    assert not hidden[35:].any()


def test_a_flat_box_hides_what_is_within_it_in_two_dimensions():
    text = 'burst = 1; [collider.log]; shape = "box"; size = { x = 30, y = 30 }; hide = true'
    assert not film(text).any()


def test_a_plane_hides_what_is_under_it():
    text = "burst = 1; lifetime = 9; position = { y = 5 }; velocity = { y = -10 }"
    shots = exposures(text + "; [collider.floor]; hide = true", [0, 0.7, 1])
    totals = np.array([shot.linear(transparent=True).sum() for shot in shots])
    assert_allclose(totals / totals[0], [1, 0.5, 0], atol=0.01)
