"""Compares the filters with closed forms."""

import numpy as np
import pytest

from firesim.fields.filters import blur, comb, shape
from firesim.fields.planes import Registration
from firesim.renderer.style.shapes import Place, Shape
from firesim.renderer.style.toon import paint

DOWN, ACROSS = np.indices((61, 75), np.float32)


def disc(x, y, radius):
    return radius - np.hypot(ACROSS - x, DOWN - y)


def test_a_blurred_point_is_a_gaussian():
    spread = blur((ACROSS == 40) & (DOWN == 25), 4)
    gaussian = np.exp(-((ACROSS - 40) ** 2 + (DOWN - 25) ** 2) / 32) / (32 * np.pi)
    assert spread.sum() == pytest.approx(1)
    assert np.abs(spread - gaussian).max() < 0.05 * gaussian.max()


@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (70, 1), (9, 49), (0, 32)])
@pytest.mark.parametrize("mode", ["constant", "edge"])
def test_a_blur_is_a_convolution_of_the_padded_field(shape, mode):
    field, taps = np.random.default_rng(1).random(shape), np.exp(-(np.arange(-5, 6) ** 2) / 8)
    wanted = np.pad(field, 5, mode) if field.size else field
    for axis in range(2 if field.size else 0):
        wanted = np.apply_along_axis(np.convolve, axis, wanted, taps / taps.sum(), "valid")
    np.testing.assert_allclose(blur(field, 2, extended=mode == "edge"), wanted, atol=1e-6)


@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (3, 1), (4, 5)])
def test_a_plane_is_sampled_bilinearly_up_to_its_last_corner_and_beyond(shape):
    def ramp(down, across):
        return 1 + 3 * np.minimum(down, shape[0] - 1) + np.minimum(across, shape[1] - 1)

    found = Registration((21, 17), 0.25, 0).of(ramp(*np.indices(shape)))
    np.testing.assert_array_equal(found, ramp(*np.indices((17, 21)) / 4))


@pytest.mark.parametrize("lean", [0, 0.7, -0.7])
def test_combing_keeps_a_streak_that_a_blur_would_flatten(lean):
    streak = np.exp(-(((ACROSS - 37 - lean * (DOWN - 30)) / 3) ** 2)).astype(np.float32)
    assert comb(streak, 5, upright=0)[30, 37] > 0.75 > 2 * blur(streak, 5)[30, 37] - 0.05


def test_a_shape_is_the_distance_to_its_edge_whatever_the_field():
    truth = disc(36.3, 29.6, 17.2)
    distances = shape(np.tanh(truth / 9) * 40)
    assert np.abs(distances - truth)[np.abs(truth) < 0.6].max() < 0.1
    assert (np.abs(distances - truth) < 0.09 * np.abs(truth) + 0.5)[1:-1, 1:-1].all()


def test_only_small_islands_and_holes_go():
    big = np.minimum(disc(30, 30, 20), -np.maximum(disc(24, 30, 2), disc(38, 30, 6)))
    field = np.maximum(big, np.maximum(disc(62, 12, 2), disc(62, 45, 6)))
    inside = shape(field, speck=30, hole=30) > 0
    assert [inside[30, 24], inside[30, 38], inside[12, 62], inside[45, 62]] == [1, 0, 0, 1]


@pytest.mark.parametrize(("step", "grown"), [(0.5, 0), (3, 0), (3, 4)])
def test_a_painted_disc_has_its_area_and_its_place(step, grown):
    planes = np.zeros((2, 200, 250), np.float32)
    paint(planes, Shape(disc(37, 30, 15), Place(5, 2, step), (0, 0, 0)), [1, 0.5], grown)
    assert planes[0].sum() == pytest.approx(np.pi * (15 * step + grown) ** 2, rel=0.01)
    centre = [np.average(axis + 0.5, weights=planes[1]) for axis in np.indices((200, 250))]
    assert centre == pytest.approx([2 + 30.5 * step, 5 + 37.5 * step], abs=0.02)
