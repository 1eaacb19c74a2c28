"""Props are lit as the closed forms say. One unit is one pixel, and the origin is in the middle."""

import numpy as np
import pytest
from scenes import centroid, offsets

WALL = 'prop.wall = { normal = { z = 1 }, color = "#808080" }'
DARK = "light.none.intensity = 0"
ALBEDO = ((128 / 255 + 0.055) / 1.055) ** 2.4


def lamp(z, size=2, x=0, extra=""):
    keys = f"burst = 1, lifetime = 9, size = {size}, position = {{ x = {x}, z = {z} }}{extra}"
    return f"emitter.a = {{ {keys} }}"


def test_a_sphere_covers_its_disc_and_has_its_depth(exposed):
    props = exposed('prop.ball = { shape = "sphere", radius = 20 }').occluders.props
    x, y = offsets(props.depth.near)
    inside = np.hypot(x, y) < 14
    assert props.view.light.coverage.sum() == pytest.approx(np.pi * 20**2, rel=0.02)
    heights = np.sqrt(np.maximum(20**2 - x * x - y * y, 0))
    assert props.depth.near[inside] == pytest.approx(heights[inside], abs=1.2)
    assert props.view.normals[0][inside] == pytest.approx(x[inside] / 20, abs=0.03)
    assert (props.depth.near[np.hypot(x, y) > 22] < -1e20).all()


@pytest.mark.parametrize("degrees", [30, 50, 70])
def test_sunlight_follows_the_cosine(linear, degrees):
    sin, cos = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    light = linear(WALL, f"light.sun.direction = {{ x = {sin}, z = {cos} }}")
    assert light[..., 3].min() == 1
    assert light[..., :3] == pytest.approx(ALBEDO * cos, rel=0.08)  # the rest is its sheen


def test_an_open_floor_takes_the_whole_sky(linear):
    floor = 'prop.floor.color = "#808080"'
    light = linear(floor, "light.sky.intensity = 0.5", "camera.tilt = 60")
    assert light[..., :3] == pytest.approx(ALBEDO * 0.5, rel=0.03)


def test_a_corner_takes_less_sky_than_the_open_floor(linear):
    floor = 'prop.floor.color = "#808080"'
    light = linear(floor, WALL, "light.sky.intensity = 1", "camera.tilt = 45")[..., 0]
    middle = len(light) // 2
    assert light[middle + 1].mean() < 0.8 * light[-1].mean()


def test_a_shadow_falls_where_the_sun_sends_it(linear):
    ball = 'prop.ball = { shape = "sphere", radius = 6, position = { x = -15, z = 25 } }'
    red = linear(WALL, ball, "light.sun.direction = { x = -1, z = 1 }")[..., 0]
    shadow = np.clip(1 - red / np.median(red), 0, 1) * (offsets(red)[0] > -5)
    assert centroid(shadow) == pytest.approx([10, 0], abs=0.5)
    assert shadow.sum() == pytest.approx(np.pi * 36 * 2**0.5, rel=0.12)


def test_firelight_falls_with_the_square_of_distance(linear):
    near, far = (linear(WALL, DARK, lamp(z))[10, 10, 0] for z in (300, 600))
    assert near / far == pytest.approx(4, rel=0.05)


def test_firelight_has_the_flames_colour_and_its_key_scales_it(linear):
    def cast(extra):
        return linear(WALL, DARK, lamp(300, extra=extra))[10, 10, :3]

    blue = cast(', color = "blue"')
    assert blue[2] > 0 == blue[0]
    assert cast(', color = "blue", firelight = 3') == pytest.approx(3 * blue, rel=0.01)
    assert not cast(", firelight = 0").any()


def test_firelight_levels_off_but_dark_things_stay_darker(linear):
    def lit(color, gain):
        wall = f'prop.wall = {{ normal = {{ z = 1 }}, color = "{color}" }}'
        return linear(wall, DARK, lamp(300, 8, extra=f", firelight = {gain}, intensity = 1e6"))[
            10, 10, 0
        ]

    assert lit("white", 10) == pytest.approx(lit("white", 1), rel=0.05)
    assert lit("#808080", 10) == pytest.approx(ALBEDO * lit("white", 10), rel=0.2)


def test_a_flames_shadow_moves_with_it(linear):
    ball = 'prop.ball = { shape = "sphere", radius = 4, position = { z = 60 } }'

    def shadow(x):
        bare, shaded = (linear(WALL, DARK, lamp(180, x=x), more)[..., 0] for more in ("", ball))
        across, up = offsets(bare)
        return np.clip(0.8 - shaded / bare, 0, 1) * (np.hypot(across, up) > 6)

    assert centroid(shadow(40)) == pytest.approx([-20, 0], abs=1)
    assert centroid(shadow(-40)) == pytest.approx([20, 0], abs=1)


def test_light_soaks_through_wax_and_not_through_paint(linear):
    def front(material):
        block = f'shape = "box", size = {{ x = 40, y = 40, z = 10 }}, material = "{material}"'
        return linear(f'prop.block = {{ {block}, color = "white" }}', DARK, lamp(-20))[28, 28, 0]

    assert front("wax") > 10 * front("plain")


def test_the_lens_blurs_an_edge_by_its_distance_and_keeps_the_light(linear):
    def edge(z, defocus):
        box = f'shape = "box", position = {{ x = 500, z = {z} }}, size = {{ x = 1000, y = 999 }}'
        lens = f"camera = {{ fov = 60, defocus = {defocus} }}"
        return linear(f"prop.box = {{ {box} }}", lens)[30, :, 3]

    def width(coverage):
        return np.count_nonzero((coverage > 0.02) & (coverage < 0.98))

    eye = 300 / np.tan(np.radians(30))
    assert width(edge(0, 0)) == 0
    assert edge(0, 8)[30:34] == pytest.approx([0, 0.07, 0.93, 1], abs=0.03)  # no lens is sharper
    assert width(edge(-eye, 8)) == pytest.approx(8, abs=1.5)  # half the radius at infinity
    assert edge(-eye, 8).sum() == pytest.approx(edge(-eye, 0).sum(), abs=0.7)


def test_fog_fades_props_into_the_background(linear):
    wall = "prop.wall = { normal = { z = 1 }, position = { z = -500 } }"
    assert linear(wall, "image.fog = 500")[..., 3] == pytest.approx(np.exp(-1), rel=0.01)
