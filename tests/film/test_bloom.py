"""Tests the glow's strength and width, which must be alike at every resolution."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import centroid, covariance, exposure, films, offsets, red, to_srgb

DOT = "burst = 1; lifetime = 9; size = 6"


def glow(text=DOT, zoom=1, side=160, **options):
    view = {"size": (round(side * zoom),) * 2, "zoom": zoom}
    return red(text, image__bloom=0.5, **view, **options) - red(text, **view)


@pytest.mark.parametrize("radius", [0.01, 0.07, 0.12, 0.2])
def test_bloom_adds_its_share_of_the_light_about_the_same_centre(radius):
    added = glow(DOT + "; position = { x = 5.3, y = -2.6 }", image__bloom_radius=radius)
    assert added.min() > -1e-6
    assert_allclose(added.sum(), 0.5 * np.pi / 16 * 36, rtol=0.01)
    assert_allclose(centroid(added), [5.3, -2.6], atol=0.03)


def test_the_glow_is_six_gaussians_an_octave_apart():
    variance = np.mean((0.12 * 64 / 2.0 ** np.arange(6)) ** 2) + 0.9  # the last is the dot's own
    assert_allclose(covariance(glow().clip(0)), np.eye(2) * variance, rtol=0.15, atol=0.01)


@pytest.mark.parametrize("zoom", [1.3, 2, 3.1, 6])
def test_the_glow_is_the_same_at_every_resolution(zoom):
    def within(zoom):
        added = glow(zoom=zoom, side=100) / zoom**2
        distance = np.hypot(*offsets(added)) / zoom
        return [np.sum(added * np.exp(-((distance / reach) ** 2))) for reach in (4, 8, 16, 32)]

    assert_allclose(within(zoom), within(4), rtol=0.04)


def test_glare_is_one_narrow_gaussian():
    view = {"size": (64, 64), "zoom": 15}
    dot = "burst = 1; size = 0.4"
    added = red(dot, image__glare=0.3, **view) - red(dot, **view)
    assert_allclose(added.sum(), 0.3 * np.pi / 16 * 36, rtol=0.01)
    variance = (0.0027 * 64 * 15) ** 2 + 0.9
    assert_allclose(covariance(added.clip(0)), np.eye(2) * variance, rtol=0.2, atol=0.01)


@pytest.mark.parametrize("place", ["{ x = 90, y = -70 }", "{ x = -250, y = 190 }"])
def test_blank_tiles_are_passed_over_and_the_picture_has_the_same_glow(place):
    text, options = f"{DOT}; position = {place}", {"size": (517, 391), "image__bloom": 4}
    shot, whole = (exposure(text, image__bloom_radius=1, **options) for _ in range(2))
    bare = whole.paint(whole.draw().splats)
    assert np.count_nonzero(bare.inked) == 1 and bare.light.any() and bare.inked.all()
    light = shot.linear(transparent=False)
    assert_allclose(light, whole.linear(True, whole.glow(bare))[..., :3], rtol=1e-6)
    assert_allclose(shot.picture(bits=16), to_srgb(light.clip(0, 1)) * 65535, atol=1.1)


@pytest.mark.parametrize("alpha", ["opaque", "premultiplied", "coverage"])
@pytest.mark.parametrize("width", [403, 258])
def test_a_tall_pictures_blank_tiles_are_developed_within_a_level(width, alpha):
    image = {"bloom": 1, "glare": 0.5, "vignette": 0.4, "background": ["#123", "#654"]}
    options = {f"image__{key}": value for key, value in image.items()}
    shot = exposure(
        f"{DOT}; intensity = 9", size=(width, 902), zoom=16, image__opacity=1, **options
    )
    assert shot.film.glow_level == 2
    assert not shot.film.inked.all()
    assert_allclose(shot.picture(alpha), shot.picture(alpha, bits=16) / 257, atol=1.2)


@pytest.mark.parametrize("glare", [0, 0.3])
def test_a_tall_pictures_rows_are_interpolated_only_away_from_detail(glare):
    sparks = "burst = 12; size = 3; intensity = 4; position = { x = [-120, 0], y = [-400, 400] }"
    options = {"image__glare": glare, "image__bloom": 0.1, "image__height": 200}
    shot = exposure(sparks, size=(520, 902), **options)
    smooth, inked = shot.film.smooth_rows(), shot.film.inked.repeat(32, axis=0) != 0
    assert 0.8 < smooth[inked].mean() < 1
    assert_allclose(shot.picture(), shot.picture(bits=16) / 257, atol=1.2)


def test_a_glow_at_quarter_size_is_developed_as_the_pyramid_would_enlarge_it():
    shot = exposure(DOT, size=(203, 141), zoom=16, image__bloom=0.5, image__glare=1)
    assert shot.film.glow_level == 2
    light = shot.linear(transparent=False)
    assert_allclose(shot.picture(bits=16), to_srgb(light.clip(0, 1)) * 65535, atol=1.1)


def test_the_glow_ends():
    added = glow(side=240)
    assert not added[np.abs(offsets(added)).max(axis=0) > 12 * 0.12 * 64].any()


def test_the_glow_does_not_pulse_as_its_source_moves():
    text = "burst = 1; lifetime = 99; size = 6; velocity = { x = 1 }"
    frames = films(text, np.arange(17), image__bloom=1)
    beside = [frame[32, 48 + step + 10, 0] for step, frame in enumerate(frames)]
    assert np.ptp(beside) < 0.08 * np.mean(beside)
