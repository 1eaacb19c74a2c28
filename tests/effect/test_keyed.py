"""Tests keyframes against closed forms, and also aimed flows and the wind."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scenes import (
    EVERYTHING,
    PUFFS,
    SHEET,
    assert_uniform,
    centroid,
    exposure,
    exposures,
    film,
    films,
    flock,
    flocks,
    red,
    shots,
)

AIR = '; flow = "air"; [flow.air]; '


@pytest.mark.parametrize(
    ("rate", "counts"),
    [
        ("[[0, 0], [2, 100]]", [25, 100, 200]),
        ('[[0, 100], [1, 0, "hold"], [2, 7, "hold"]]', [100, 100, 107]),
        ('[[0, 0], [2, 160, "smooth"]]', [30, 160, 320]),
        ("[[1, 10], [2, 0]]", [10, 15, 15]),
    ],
)
def test_births_are_the_integral_of_a_keyed_rate(rate, counts):
    text = f"rate = {rate}; lifetime = 9"
    assert [shot.view.counts()["a"] for shot in exposures(text, [1, 2, 3])] == counts


def test_each_birth_falls_at_its_exact_moment():
    ages = flock("rate = [[0, 0], [2, 100]]; lifetime = 9", 2).age
    assert_allclose(2 - ages, np.sqrt(np.arange(1, 101) / 25), atol=1e-5)


def test_a_childs_keyed_rate_follows_the_simulations_clock():
    text = """[emitter.b]; burst = 2; start = 1; lifetime = 9
        [emitter.a]; parent = "b"; rate = [[0, 0], [2, 100]]; lifetime = 9"""
    assert len(flock(text, 2).age) == 2 * 75


def test_a_loop_spawns_a_whole_number_under_a_keyed_rate():
    text, loop = "rate = [[0, 0], [0.3, 21], [1, 0]]; lifetime = 3", {"time__duration": 1}
    taken = exposures(text, np.arange(14) / 7 + 0.01, time__loop=True, **loop)
    assert {shot.view.counts()["a"] for shot in taken} == {30}


def test_a_sheet_is_as_bright_whatever_its_keyed_rate():
    text = 'lifetime = 1; shape = "line"; extent = { x = 60 }; speed = 60; position = { y = -30 }'
    keyed = red(f"{text}; sheet = {{}}; rate = [[0, 100], [1, 25]]", 1)
    assert_allclose(keyed[12:52, 30:66], 1, atol=0.08)


def test_a_particle_keeps_the_speed_of_its_birth():
    born = flock("rate = 500; lifetime = 9; speed = [[0, [0, 10]], [2, [100, 150]]]", 2)
    moment = 2 - born.age
    assert_uniform((born.velocity[:, 1] - 50 * moment) / (10 + 20 * moment))


@pytest.mark.parametrize("kind", ["", "; trail = 0.3", "; puff.points = 99", "; sheet.rings = 1"])
@pytest.mark.parametrize(
    ("keyed", "plain"),
    [
        ("size = [[0, 2], [1, [10, 30]]]; size_end = 4", "size = [6, 16]; size_end = 4"),
        ("intensity = [[0, 0], [1, 3]]", "intensity = 1.5"),
        ('color = [[0, "red"], [0.5, "#4cf8", "hold"], [0.6, "red"]]', 'color = "#4cf8"'),
    ],
)
def test_a_particle_keeps_the_look_of_its_birth(keyed, plain, kind):
    text = f"burst = 8; start = 0.5; speed = 30; spread = 90{kind}; "
    expected = film(text + plain, 1.2, space="3d")
    assert expected.any()
    assert_allclose(film(text + keyed, 1.2, space="3d"), expected, rtol=1e-3, atol=1e-4)


def test_a_keyed_wind_moves_what_is_in_the_air_by_its_integral():
    wind = 'wind = [[0, {}], [1, { x = 10 }], [2, { x = 10 }], [2.5, {}, "hold"]]'
    text = f"burst = 1; lifetime = 9; position = {{ y = 300 }}{AIR}rise = 0; {wind}"
    assert_allclose(flock(text, 3).place[0], [5 + 15, 300, 0], rtol=1e-4)


@pytest.mark.parametrize("text", [SHEET + PUFFS, "rate = 50; speed = 20"], ids=["flow", "none"])
def test_once_a_keyed_wind_has_settled_it_is_the_steady_one(text):
    keyed = film(text, 3, adjust__wind=[[0, -1], [0.5, 1.5]])
    assert_allclose(keyed, film(text, 3, adjust__wind=1.5), atol=2e-3)


def test_smoke_that_takes_over_from_a_flame_leans_with_it():
    smoke = """[flow.plume]; position = { y = 6 }; rise = 20; height = 200
        [emitter.smoke]; rate = 60; position = { y = 6 }; flow = "plume" """
    calm, windy = (flocks(SHEET + smoke, 2, adjust__wind=wind) for wind in (0, 1))

    def lean(name):
        x, y, _ = windy[name].place.T
        level = (y > 6) & (y < 10)
        return x[level].mean() - calm[name].place[:, 0].mean()

    assert lean("flame") > 5
    assert_allclose(lean("smoke"), lean("flame"), rtol=0.3)


def test_the_wind_moves_no_birth_of_an_explosion():
    calm, windy = (next(shots("explosion", [0.01], adjust__wind=wind)) for wind in (0, 1))
    assert_allclose(*(centroid(one.linear(True)[..., 3]) for one in (calm, windy)), atol=0.05)


def test_strength_puts_a_fire_out_and_makes_it_swell():
    text = SHEET + "[emitter.ember]; rate = 900; intensity = 0"
    taken = [exposure(text, 2, size=(96, 200), adjust__strength=level) for level in (0, 0.5, 1, 2)]
    heights = [centroid(shot.linear(True)[..., 0])[1] + 24 for shot in taken[1:]]
    assert not any(taken[0].view.counts().values())
    assert 1.3 * heights[0] < heights[1] < heights[2] / 1.3
    assert_allclose(
        [shot.view.counts()["ember"] for shot in taken[1:]], [450, 900, 1273], rtol=0.06
    )


@pytest.mark.parametrize(
    ("key", "first", "last", "halfway"),
    [
        ("camera__scale", 1, 2, 1.5),
        ("camera__target", {}, {"x": 8}, {"x": 4}),
        ("camera__roll", 0, 40, 20),
        ("camera__fov", 20, 60, 40),
        ("image__exposure", 1, 3, 2),
        ("light__sun__intensity", 2, 0, 1),
    ],
)
def test_the_view_is_that_of_its_moment(key, first, last, halfway):
    text = "light.sun = { direction = { x = 1 }, shadow = 0 }\n" + EVERYTHING
    keyed = film(text, 1, **{key: [[0, first], [2, last]]})
    assert_allclose(keyed, film(text, 1, **{key: halfway}), atol=0.02)
    assert np.abs(keyed - film(text, 1, **{key: first})).max() > 0.1


def test_any_frame_stands_alone_with_everything_keyed():
    keyed = {
        "adjust__wind": [[0, 0], [1.5, 2, "smooth"]],
        "adjust__strength": [[0, 0.5], [2, 1.5]],
        "emitter__flame__rate": [[0, 60], [2, 120]],
        "emitter__spark__rate": [[0, 30], [2, 3, "smooth"]],
        "emitter__smoke__size": [[0, 10], [2, 30]],
        "emitter__dust__color": [[0, "red"], [2, "blue"]],
    }
    frames = films(EVERYTHING, np.arange(18) / 10, **keyed)
    assert_array_equal(film(EVERYTHING, 1.7, **keyed), frames[-1])


def test_an_aimed_flow_is_the_upright_one_turned():
    air = "lift = 90; pull = 1; swirl = 90; height = 30; eddies = [{ size = 40 }]; roll = {}"
    text = f"rate = 20; lifetime = 2{AIR}{air}"
    x, y, z = flock(f"{text}; wind = {{ x = 30 }}", 1, space="3d").place.T
    aimed = flock(f'{text}; wind = {{ y = 30 }}; direction = "left"', 1, space="3d").place
    assert y.max() > 50
    assert_allclose(aimed.T, [-y, x, z], atol=0.02)
