"""Tests a particle's colour, opacity and glow over its life, and its motion blur."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import centroid, covariance, film, films, from_srgb, red

GREY = from_srgb(np.float64(0x80 / 255))


def centre(keys, time=0.5, **overrides):
    """At a quarter of its life."""
    return film(f"burst = 1; lifetime = 2; {keys}", time, size=(1, 1), **overrides)[0, 0]


@pytest.mark.parametrize(
    ("keys", "pixel"),
    [
        ('color = "#ff8000"; intensity = 4; alpha = 0.5', [2, 2 * GREY, 0, 0]),
        ('color = "#ff000080"; blend = "alpha"', [128 / 255, 0, 0, 128 / 255]),
        ('color = "red"; color_end = "blue"', [0.75, 0, 0.25, 0]),
        ('color = "yellow"; color_over_life = ["cyan", "black"]', [0, 0.75, 0, 0]),
        ('color_over_life = [[0, "red"], [0.25, "lime"], [1, "blue"]]', [0, 1, 0, 0]),
        ('alpha_over_life = [0, 1, 0]; blend = "alpha"', [0.5] * 4),
        ('alpha_over_life = [3, 3]; blend = "alpha"', [1] * 4),
        ("intensity = 8; intensity_end = 0; intensity_over_life = [0, 2]", [3, 3, 3, 0]),
        ("intensity_over_life = [[0.5, 2], [1, 0]]", [2, 2, 2, 0]),
        ("temperature = 900", [0] * 4),
        ('temperature = 1900; ramp = ["blue", "blue"]', [0, 0, 1, 0]),
    ],
)
def test_the_centre_of_a_dot(keys, pixel):
    assert_allclose(centre(keys), pixel, atol=1e-5)


def test_hotter_is_brighter_and_runs_from_red_through_white_to_blue():
    kelvins = 1000, 1400, 1900, 3000, 6500, 20_000
    r, g, b, _ = np.transpose([centre(f"temperature = {heat}") for heat in kelvins])
    assert np.diff([r, g / r, b + g]).min() > 0
    assert_allclose(r[2], 1, rtol=0.01)
    assert_allclose([g[4], b[4]], r[4], rtol=0.07)
    assert r[2] > 3 * g[2] > 9 * b[2]
    assert b[5] > g[5] > r[5]


def test_each_particle_picks_one_colour_of_a_list():
    keys = 'color = ["red", "lime", "blue"]'
    assert {tuple(centre(keys, seed=seed)[:3]) for seed in range(16)} == set(map(tuple, np.eye(3)))
    assert_allclose(film(f"burst = 9000; {keys}", size=(1, 1))[0, 0, :3], 3000, rtol=0.05)


def test_size_follows_its_curve():
    planes = films("burst = 1; size = 40; size_over_life = [0, 1, 0.5]", [0.25, 0.5, 0.75])
    sizes = [np.sqrt(plane[..., 0].sum() * 16 / np.pi) for plane in planes]
    assert_allclose(sizes, [20, 40, 30], rtol=1e-3)


def test_flicker_keeps_the_mean_and_is_each_particles_own():
    def levels(count):
        text = f"burst = {count}; lifetime = 99; flicker = 0.5"
        return np.array([one[0, 0, 0] for one in films(text, np.arange(99) / 5, size=(1, 1))])

    one = levels(1)
    assert 0.5 <= one.min() < 0.7 < 1.3 < one.max() <= 1.5
    assert_allclose(levels(2000), 2000, rtol=0.03)


@pytest.mark.parametrize("steps", [3, 60])
def test_a_frame_between_steps_shows_a_dot_between_places(steps):
    text = "burst = 1; start = 0.11; lifetime = 0.8; velocity = { x = 40 }"
    times = np.array([0.11, 0.1234, 0.5, 0.777, 0.905])
    planes = [one[..., 0] for one in films(text, times, time__steps_per_second=steps)]
    assert_allclose([centroid(plane)[0] for plane in planes], 40 * (times - 0.11), atol=0.01)


@pytest.mark.parametrize("speed", [0, 5, 300, 900])
def test_the_shutter_spreads_a_dots_light_along_its_path(speed):
    way = np.array([0.8, 0.6])
    x, y = way * speed
    text = f"""burst = 1; size = 6; blend = "alpha"; velocity = {{ x = {x}, y = {y} }}
        position = {{ x = {-x * 0.48}, y = {-y * 0.48} }}"""
    plane, _, _, coverage = film(text, 0.5, camera__shutter=0.04).transpose(2, 0, 1)
    assert_allclose(coverage, plane, atol=1e-6)
    assert_allclose(plane.sum(), np.pi / 16 * 36, rtol=0.02)
    assert_allclose(centroid(plane), 0, atol=0.05)
    blur = np.eye(2) * 0.9 + np.outer(way, way) * (speed * 0.04) ** 2 / 12
    assert_allclose(covariance(plane), blur, rtol=0.02, atol=0.15)


def test_a_streak_starts_no_earlier_than_its_birth():
    plane = red("burst = 1; size = 4; velocity = { x = 400 }", 0.05, camera__shutter=1)
    assert_allclose(centroid(plane), [10, 0], atol=0.05)
    assert_allclose(covariance(plane)[0, 0], 20**2 / 12 + 0.4, rtol=0.02)
