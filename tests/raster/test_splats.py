"""Tests splats that are too small for the pixel grid, or too large for any picture."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scenes import centroid, exposure, film, films, flock

from firesim.errors import InputError
from firesim.job.passes.particles import mask, motion

pytestmark = pytest.mark.filterwarnings("error")

CREEPING = "burst = 1; lifetime = 9; velocity = { x = 1, y = 0.37 }"
TIMES = np.arange(20) / 7


@pytest.mark.parametrize("size", [0.01, 0.5, 1, 2, 3.5, 4, 7])
def test_a_small_dot_keeps_its_light_and_its_place_as_it_crosses_pixels(size):
    planes = [one[..., 0] for one in films(f"{CREEPING}; size = {size}", TIMES)]
    assert_allclose([plane.sum() for plane in planes], np.pi / 16 * size**2, rtol=0.015)
    assert_allclose([centroid(plane) for plane in planes], np.outer(TIMES, [1, 0.37]), atol=0.03)


@pytest.mark.parametrize("rotation", [0, 30, 45, 90])
def test_a_hair_thin_ellipse_keeps_its_light(rotation):
    text = f"{CREEPING}; size = 40; aspect = 0.005; rotation = {rotation}"
    assert_allclose([one[..., 0].sum() for one in films(text, TIMES)], np.pi / 2, rtol=0.03)


def test_a_dot_of_no_size_is_nothing_and_a_vast_one_is_a_wash():
    assert not film("burst = 9; size = 0").any()
    assert_allclose(film("burst = 1; size = 1e9")[..., :3], 1, atol=1e-5)


LOOKS = {
    "dot": "",
    "oval": "aspect = 1000; spin = 90",
    "lit": 'blend = "alpha"; lit = true',
    "trail": "trail = 0.1",
    "puff": 'puff = { points = 32 }; blend = "alpha"; lit = true',
    "sheet": 'sheet = { points = 5 }; shape = "ring"; radius = 9',
    "sprite": "sprite = { image = 'FILE', align = true }",
}
RUNAWAYS = [
    "speed = 1e9; gravity = 1e9; turbulence = 1e9; size = [0, 1e9]",
    "speed = 99; centripetal = -100; attraction = -1e9; radial = 1e9; size = 1e9; intensity = 1e6",
    'flow = "air"; speed = 9; [flow.air]; lift = 1e9; pull = -20; puff = 100; eddies = [{}]',
    'flow = "air"; [flow.air]; rise = 0.001; lift = 1e9; pull = 20; swirl = 36000',
]
BYSTANDER = """; [emitter.calm]; burst = 1; lifetime = 9; size = 20; blend = "alpha"; lit = true
    [light.sun]; direction = "up"; [light.fire]; emitter = "a"
    [collider.rock]; shape = "box"; hide = true; position = { x = 999 }"""


@pytest.mark.parametrize("runaway", RUNAWAYS, ids=range(len(RUNAWAYS)))
@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("camera", [{}, {"fov": 60, "shutter": 0.1}], ids=["plain", "deep"])
def test_particles_that_fly_off_to_infinity_leave_a_finite_picture(tmp_path, camera, look, runaway):
    Image.new("RGBA", (5, 3), "red").save(file := tmp_path / "red.png")
    keys = f"rate = 20; lifetime = 9; spread = 360; {LOOKS[look].replace('FILE', str(file))}"
    text = f"[emitter.a]; {keys}; {runaway}{BYSTANDER}"
    shot = exposure(text, 3, size=(37, 21), space="3d", camera=camera, image__bloom=0.2)
    light = shot.linear(transparent=True)
    assert np.isfinite(light).all()
    assert light.min() >= 0
    assert 0.9 < light[..., 3].max() <= 1
    assert np.isfinite([mask(shot, "a"), *motion(shot, 0.04).transpose(2, 0, 1)]).all()


def test_some_of_those_runaways_really_leave_the_numbers_behind():
    keys = "rate = 20; lifetime = 9; spread = 360; "
    assert not all(np.isfinite(flock(keys + runaway, 3).place).all() for runaway in RUNAWAYS)


def test_children_of_a_lost_parent_are_lost_too():
    text = """[emitter.calm]; burst = 1; lifetime = 9
        [emitter.a]; burst = 9; lifetime = 9; position = { x = 999 }
        flow = "air"; [flow.air]; rise = 0; puff = 100; puff_frequency = 1
        [emitter.b]; parent = "a"; rate = 50; inherit_velocity = 1; trail = 0.2"""
    assert not np.isfinite(flock(text, 8).place).all()
    assert_array_equal(film(text, 8), film(text, 8, emitter__a__enabled=False))


@pytest.mark.parametrize("value", ["nan", "inf", "1e39"])
def test_what_single_precision_cannot_hold_is_refused(value):
    for key in (f"size = {value}", f"position = {{ x = {value} }}"):
        with pytest.raises(InputError):
            film(f"burst = 1; {key}")
