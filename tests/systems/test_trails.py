"""Tests the trail behind a particle."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scenes import film, films, offsets, red

COMET = "burst = 1; lifetime = 9; size = 6; position = { x = -60 }; velocity = { x = 100 }; "


def profile(keys, time=1.0, **overrides):
    """The light in each column. At 1 s the head is at column 88."""
    return red(COMET + keys, time, **overrides).sum(axis=0)


@pytest.mark.parametrize("time", [1, 1.007])
@pytest.mark.parametrize("steps", [7, 60, 1000])
def test_an_even_trail_has_its_length_and_no_beads(steps, time):
    light = profile("trail = 0.7; trail_taper = 0", time, time__steps_per_second=steps)
    assert_allclose(light[23:84], 3 * 32 / 35, rtol=0.01)
    assert not light[:14].any()
    assert not light[93:].any()


@pytest.mark.parametrize("steps", [20, 60, 1000])
def test_a_tapered_trail_fades_smoothly_to_nothing(steps):
    light = profile("trail = 0.7", time__steps_per_second=steps)
    left = (np.arange(18, 84) + 0.5 - 18) / 70
    assert_allclose(light[18:84], 3 * 32 / 35 * left**1.5, atol=0.03)
    assert np.diff(light[18:84]).min() > 0


def test_a_trail_follows_a_curve_evenly():
    text = """burst = 1; lifetime = 9; size = 5; position = { x = 24 }; center = {}; vortex = 180
        trail = 1; trail_taper = 0"""
    plane = red(text, 1)
    right, up = offsets(plane)
    assert not plane[(np.abs(np.hypot(right, up) - 24) > 3.5) | (up < -3)].any()
    ridge = (np.abs(np.hypot(right, up) - 24) < 0.25) & (up > 5)
    assert_allclose(plane[ridge], 1, atol=0.05)


def test_a_trail_starts_at_the_birth_and_outlasts_the_death():
    text = "burst = 1; start = 0.105; lifetime = 0.3; size = 4; velocity = { x = 100 }"
    shots = films(text + "; trail = 0.5; trail_taper = 0", [0.1, 0.305, 0.5, 0.805, 0.91])
    lit = [np.flatnonzero(one[31, :, 0] > 0.4) - 48 for one in shots]
    assert [len(columns) for columns in lit[::4]] == [0, 0]
    assert_allclose(
        [columns[[0, -1]] for columns in lit[1:4]], [[0, 20], [0, 29], [20, 29]], atol=1
    )


def test_each_piece_keeps_the_colour_that_the_particle_had_there():
    text = """burst = 1; size = 6; position = { x = -48 }; velocity = { x = 96 }
        color_over_life = ["red", "blue"]; trail = 2; trail_taper = 0"""
    r, _, b, _ = film(text, 1.1)[31, 5:-5].T
    assert_allclose(b / (r + b), (np.arange(5, 91) + 0.5) / 96, atol=0.01)


def test_trails_of_different_lengths_share_a_world():
    short, long = (f"{COMET}trail = {seconds}; " for seconds in (0.1, 0.9))
    both = film(f'[emitter.a]; {short}color = "red"; [emitter.b]; {long}color = "blue"', 1)
    assert_allclose(both[..., 0], red(short, 1))
    assert_allclose(both[..., 2], red(long, 1))


def test_a_sprite_leaves_the_trail_that_a_dot_does(tmp_path):
    Image.new("RGB", (4, 4), "white").save(file := tmp_path / "square.png")
    sprite, trail = f"sprite = '{file}'; ", "trail = 0.7; "
    streak = profile(trail) - profile("")
    assert_allclose(profile(sprite + trail), profile(sprite) + streak, atol=1e-4)
