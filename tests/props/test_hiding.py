"""Props hide particles pixel by pixel, and each kind of picture holds the right ones."""

import numpy as np
import pytest
from scenes import offsets

from firesim.job.passes.particles import bounds, mask

DARK = "light.none.intensity = 0"
RIGHT_HALF = 'shape = "box", position = { x = 50 }, size = { x = 100, y = 200, z = 20 }'


def dot(z):
    return f"emitter.a = {{ burst = 1, size = 50, position = {{ z = {z} }}, firelight = 0 }}"


def test_a_large_dot_behind_a_prop_is_cut_at_its_edge(linear):
    whole = linear(dot(-40))[..., 0]
    cut = linear(dot(-40), f"prop.box = {{ {RIGHT_HALF} }}", DARK)[..., 0]
    x = offsets(whole)[0]
    assert cut[x < -1] == pytest.approx(whole[x < -1], abs=1e-3)
    assert whole[x > 1].max() > 0.9
    assert not cut[x > 1].any()


def test_a_hiding_collider_cuts_it_too_beside_a_prop(linear):
    lower = 'shape = "box", position = { y = -50 }, size = { x = 200, y = 100, z = 20 }'
    solids = (
        f"prop.box = {{ {RIGHT_HALF} }}",
        f"collider.sill = {{ {lower}, hide = true, softness = 1 }}",
    )
    whole, cut = linear(dot(-40))[..., 0], linear(dot(-40), *solids, DARK)[..., 0]
    assert cut[:30, :30] == pytest.approx(whole[:30, :30], abs=1e-3)
    assert not cut[34:].any() and not cut[:, 34:].any()


def test_a_dot_in_front_is_whole(linear):
    front = linear(dot(40), f"prop.box = {{ {RIGHT_HALF} }}", DARK)
    assert front[..., 0] == pytest.approx(linear(dot(40))[..., 0], abs=1e-3)


def test_a_slanting_edge_is_anti_aliased(linear):
    box = f"prop.box = {{ {RIGHT_HALF}, normal = {{ x = 0.2, y = 1 }} }}"
    shares = linear(dot(-40), box, DARK)[22:42, 22:42, 0] / linear(dot(-40))[22:42, 22:42, 0]
    assert len(np.unique(shares.round(2))) > 6


def test_a_round_props_outline_is_anti_aliased_all_round(linear):
    """There its own flank falls away steeply, and must not be taken for what lies beyond."""
    ball = 'prop.ball = { shape = "sphere", radius = 12 }'
    whole = linear(dot(-40))[..., 0]
    shares = linear(dot(-40), ball, DARK)[..., 0] / np.maximum(whole, 1e-9)
    out = np.hypot(*offsets(whole))
    assert shares[np.abs(out - 12) < 0.25] == pytest.approx(0.2, abs=0.15)


def test_masks_and_boxes_count_only_what_shows(exposed):
    exposure = exposed(dot(-40), f"prop.box = {{ {RIGHT_HALF} }}")
    shares = mask(exposure, "a")
    assert shares[:, :31].max() > 0.5
    assert not shares[:, 33:].any()
    assert bounds(exposure, "a")[2] <= 33


def test_without_props_the_effect_is_still_cut_out(linear):
    lines = dot(-40), f"prop.box = {{ {RIGHT_HALF} }}"
    alone = linear(*lines, "image.props = false")
    assert linear(*lines)[:, 33:, 0].min() > 0
    assert alone[:, :31, 0].max() > 0.9
    assert not alone[:, 33:].any()


def test_a_transparent_picture_holds_the_fuel_and_not_the_setting(linear):
    lines = (
        'prop.fuel = { shape = "sphere", radius = 10 }',
        "prop.wall = { normal = { z = 1 }, position = { z = -50 }, setting = true }",
    )
    assert linear(*lines)[..., 3].min() == 1
    cut_out = linear(*lines, "image.transparent = true")[..., 3]
    assert cut_out.sum() == pytest.approx(np.pi * 100, rel=0.04)


def test_the_ground_under_a_prop_is_shaded_and_open_ground_is_not(exposed):
    ball = 'prop.ball = { shape = "box", size = { x = 12, y = 24, z = 12 } }'
    sun = "light.sun.direction = { x = -1, y = 1 }"
    shade = exposed(ball, sun, "camera.tilt = 90").occluders.props.ground().shade
    assert shade[32, 32 + 11] < 0.2
    assert shade[32, 32 - 25] == pytest.approx(1, abs=0.03)
