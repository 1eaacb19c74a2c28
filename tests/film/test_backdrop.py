"""Tests gradients and photographs behind an effect."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scenes import exposure, film, from_srgb, to_srgb

FIRE_AND_SMOKE = """[emitter.fire]; burst = 1; size = 14; position = { x = -8 }; color = "orange"
    [emitter.smoke]; burst = 1; size = 14; position = { x = 8 }; color = "black"; blend = "alpha"
"""


@pytest.fixture
def behind(tmp_path):
    def shot(pixels, text="rate = 0", **options):
        Image.fromarray(pixels).save(file := tmp_path / "photo.png")
        return exposure(text, image__background=str(file), **options)

    return shot


def noise(width, height):
    return np.random.default_rng(3).integers(256, size=(height, width, 3), dtype=np.uint8)


@pytest.mark.parametrize("space", ["linear", "display"])
def test_a_gradient_runs_evenly_from_top_to_bottom(space):
    stops = {"image__background": ["red", "black", "blue"], "image__blend_space": space}
    picture = exposure("rate = 0", size=(37, 50), **stops).picture()
    down = (np.arange(50)[:, None, None] + 0.5) / 25 - 1
    wanted = 255 * np.maximum(down * [-1, 0, 1], 0)
    assert_allclose(picture, wanted.repeat(37, axis=1), atol=1)


@pytest.mark.parametrize("size", [(1, 1), (5, 3), (16, 16), (17, 9), (97, 65)])
def test_smoke_darkens_a_photograph_and_fire_adds_to_it_in_linear_light(behind, size):
    photo, light = noise(*size), film(FIRE_AND_SMOKE, size=size)
    shot = behind(photo, FIRE_AND_SMOKE, size=size)
    wanted = light[..., :3] + (1 - light[..., 3:]) * from_srgb(photo / 255)
    assert_allclose(shot.linear(transparent=False), wanted, atol=1e-6)
    assert_allclose(shot.picture(), to_srgb(wanted.clip(0, 1)) * 255, atol=1)


@pytest.mark.parametrize("space", ["linear", "display"])
def test_away_from_the_effect_a_photograph_is_untouched(behind, space):
    photo = noise(401, 64)
    image = {"image__bloom": 1, "image__tone": "filmic", "image__blend_space": space}
    picture = behind(photo, FIRE_AND_SMOKE, size=(401, 64), **image).picture()
    assert (picture[:, 180:220] != photo[:, 180:220]).any()
    assert_array_equal(picture[:, np.r_[:100, 300:401]], photo[:, np.r_[:100, 300:401]])


def test_a_photograph_of_another_shape_is_cropped_about_its_centre(behind):
    stripes = (np.eye(3, dtype=np.uint8) * 255)[None].repeat(60, 0).repeat(80, 1)
    assert (behind(stripes, size=(20, 20)).picture() == [0, 255, 0]).all()
