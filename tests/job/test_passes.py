"""Tests the passes: layers, masks and motion vectors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scenes import EVERYTHING, PUFFS, SHEET, exposure, exposures, film

from firesim.job.passes import layers
from firesim.job.passes.particles import bounds, mask, motion

VEILED = """[emitter.fire]; burst = 1; size = 30; color = "red"; intensity = 0.01
    [emitter.smoke]; burst = 1; size = 30; position = { x = 8 }; color = "blue"; blend = "alpha"
"""


@pytest.mark.parametrize("space", ["linear", "display"])
def test_emission_is_the_fire_as_the_smoke_dims_it(space):
    shot = exposure(VEILED, image__background="lime", image__bloom=0.3, image__blend_space=space)
    whole = shot.linear(transparent=True)
    assert_allclose(shot.linear(True, layer=layers.emission(shot)), whole * [1, 0, 0, 0], atol=1e-6)
    assert_allclose(shot.linear(True, layer=layers.smoke(shot)), whole * [0, 0, 1, 1], atol=1e-6)
    assert not shot.picture(layer=layers.smoke(shot))[..., :2].any()


def test_the_layers_add_up_and_leave_the_picture_as_it_was():
    shot = exposure(EVERYTHING, 1.3, image__bloom=0.3)
    emission, smoke = (shot.linear(True, layer(shot)) for layer in (layers.emission, layers.smoke))
    mask(shot, "flame"), motion(shot, 1)
    whole = film(EVERYTHING, 1.3, image__bloom=0.3)
    assert min(emission.sum(), smoke[..., :3].sum()) > 10
    assert_allclose(emission + smoke, whole, atol=1e-5)
    assert_array_equal(shot.linear(True), whole)


def test_a_mask_is_what_shows_of_one_emitter():
    shot = exposure(VEILED)
    light = shot.linear(transparent=True)
    assert_allclose(mask(shot, "smoke"), light[..., 3], atol=1e-6)
    assert_allclose(mask(shot, "fire"), light[..., 0], atol=1e-5)
    blazing = mask(exposure(VEILED, emitter__fire__intensity=1e6), "fire")
    assert 0.999 < blazing.max() <= 1
    assert_allclose(bounds(shot, "smoke"), [45, 21, 67, 43], atol=1)


def test_the_mask_of_a_sprite_is_its_shape_whatever_its_colour(tmp_path):
    pixels = np.zeros((4, 6, 4), np.uint8)
    pixels[1:3, 2:] = 0, 0, 0, 255
    Image.fromarray(pixels).save(file := tmp_path / "soot.png")
    shot = exposure(f"""burst = 1; size = 6; blend = "alpha"; sprite = '{file}'""", size=(6, 4))
    assert_allclose(mask(shot, "a"), pixels[..., 3] / 255, atol=1e-4)


@pytest.mark.parametrize("time", [31 / 60, 0.507])
@pytest.mark.parametrize(
    "look",
    [
        "burst = 1",
        'burst = 1; blend = "alpha"',
        "burst = 1; size = 30; puff = { points = 64, fray = 0 }",
        'rate = 30; shape = "line"; extent = { x = 20 }; sheet = { points = 9 }',
    ],
)
def test_motion_is_pixels_right_and_down(look, time):
    shot = exposure(f"{look}; velocity = {{ x = -10, y = 25 }}", time, zoom=2)
    vectors, light = motion(shot, 0.1), shot.linear(transparent=True)[..., 0]
    assert_allclose(vectors[light > 0.01] - [-2, -5], 0, atol=0.01)
    assert not vectors[light == 0].any()


def test_a_moving_camera_moves_what_stands_still():
    text = "burst = 1; position = { z = 20 }"
    vectors = motion(exposure(text, 0, space="3d", camera__orbit=90), 0.1)
    assert_allclose(vectors[32, 48], [-np.pi, 0], atol=0.01)


def warped(plane, vectors):
    """Each pixel takes what was one vector behind it."""
    rows, columns = np.indices(plane.shape) - vectors.transpose(2, 0, 1)[::-1]
    total = np.zeros(plane.shape)
    for row in (np.floor(rows), np.floor(rows) + 1):
        for column in (np.floor(columns), np.floor(columns) + 1):
            share = (1 - np.abs(rows - row)) * (1 - np.abs(columns - column))
            total += (
                share * plane[row.astype(int) % len(plane), column.astype(int) % plane.shape[1]]
            )
    return total


@pytest.mark.parametrize("text", [SHEET, PUFFS], ids=["flame", "smoke"])
def test_a_frame_warped_by_its_motion_approaches_the_next(text):
    (now, vectors), (then, _) = (
        (shot.linear(transparent=True)[..., 0], motion(shot, 0.02))
        for shot in exposures(text, [1.3, 1.32], size=(192, 160), zoom=2, space="3d")
    )
    assert np.abs(warped(now, vectors) - then).sum() < 0.7 * np.abs(now - then).sum()


def test_motion_stays_finite_where_particles_are_flung_far_away():
    text = """rate = 9; turbulence = 1; zigzag = 1; tangential = -200; centripetal = -100
        turbulence_frequency = 10000"""
    for shot in exposures(text, np.arange(10, 40) / 20, camera__shutter=0.02, zoom=0.001):
        assert np.isfinite(motion(shot, 0.1)).all()
