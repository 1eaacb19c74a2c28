"""Compares forces and air with closed forms."""

import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose
from scenes import assert_uniform, flock, history

from firesim.errors import InputError

E, PI = np.e, np.pi
SPIRAL = np.array([np.cos(2 * np.arctan(0.5)), np.sin(2 * np.arctan(0.5))])  # one of Cotes's
RING = "position = { x = 50 }; center = {}"


def after_a_second(keys, **overrides):
    """Its life is half over."""
    return flock(f"burst = 1; lifetime = 2; {keys}", 1, **overrides)


@pytest.mark.parametrize("steps", [1, 60, 500])
@pytest.mark.parametrize("drag", [0, 1e-3, 2, 30, 10_000])
def test_steady_forces_with_drag_are_exact_at_any_rate_of_steps(drag, steps):
    keys = f"velocity = {{ x = 30, y = 80 }}; gravity = 90; buoyancy = 20; drag = {drag}"
    one = after_a_second(
        keys + "; wind = { x = -8, z = 5 }", space="3d", time__steps_per_second=steps
    )
    start, push, k = np.array([30, 80, 0]), np.array([-8, -70, 5]), drag or 1e-6
    eased = -np.expm1(-k) / k
    assert_allclose(one.place[0], start * eased + push * (1 - eased) / k, rtol=1e-4, atol=1e-5)
    assert_allclose(one.velocity[0], start * np.exp(-k) + push * eased, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    ("keys", "x", "y"),
    [
        ("buoyancy = 120; buoyancy_over_life = [1, 0]", 0, 60 - 10),
        ("gravity = 0; gravity_end = 120", 0, -10),
        ("wind = { x = 60 }; wind_end = { y = 120 }", 30 - 5, 10),
        ("speed = 100; speed_end = 20", 0, 80),
        ("speed = 0; speed_end = 80", 0, 20),
        ("speed = -100; speed_end = -20", 0, -80),
        ('speed = 0; speed_end = -80; direction = "left"', 20, 0),
        (f"{RING}; speed = 50; centripetal = 0.75", *(50 * 1.25**0.5 * SPIRAL)),
        ("speed = 100; speed_over_life = [1, 0]", 0, 75),
        ("speed = 100; speed_over_life = [1, -3]", 0, 0),
        ("speed = 100; drag = 0; drag_end = 4", 0, 74.682),  # the integral of exp(-t^2)
        ("sway = { strength = 100, frequency = 0.5 }", 100 / PI, 0),
        ("sway = { strength = 100, frequency = 0, phase = 30 }", 25, 0),
        (
            "sway = { strength = 100, frequency = 0, wavelength = 40 }; position = { y = 10 }",
            50,
            10,
        ),
        ("speed = 100; turn = 90", -200 / PI, 200 / PI),
        (f"{RING}; radial = 40", 70, 0),
        (f"{RING}; vortex = 90", 0, 50),
        (f"{RING}; speed = {25 * PI}; centripetal = 1", 0, 50),
        (f"{RING}; attraction = {100 * PI**2}", -50, 0),  # within reach, a spring
        (f"{RING}; attraction = {50 * PI**2}; reach = 25; speed = {25 * PI}", 0, 50),  # Kepler
        (f"{RING}; attraction = -100", 50 * np.cosh(1), 0),
        ("position = { x = 5000 }; center = {}; tangential = 40", 5000, 20),
    ],
)
def test_a_force_moves_a_particle_as_its_formula_says(keys, x, y):
    assert_allclose(after_a_second(keys).place[0], [x, y, 0], atol=0.04)


def test_speed_end_cannot_turn_a_particle_round():
    with pytest.raises(InputError, match="speed_over_life"):
        after_a_second("speed = 100; speed_end = -100")


def test_in_three_dimensions_things_turn_about_the_vertical():
    assert_allclose(
        after_a_second(f"{RING}; vortex = 90", space="3d").place, [[0, 0, -50]], atol=0.01
    )


@pytest.mark.parametrize("pull", ["centripetal = 1", "attraction = 1800; reach = 25"])
def test_an_orbit_keeps_its_radius_for_a_long_time(pull):
    text = f'burst = 1; lifetime = "forever"; {RING}; speed = 150; {pull}'
    assert_allclose(norm(flock(text, 60).place), 50, rtol=0.01)


def test_those_that_start_at_rest_speed_up_each_in_its_own_direction():
    x, y, _ = flock("burst = 999; lifetime = 2; speed = 0; speed_end = 80; spread = 360", 1).place.T
    assert_allclose(np.hypot(x, y), 20, rtol=1e-3)
    assert_uniform(np.arctan2(y, x) / (2 * PI) % 1)


def test_each_particle_draws_its_own_start_and_end():
    text = "burst = 5000; lifetime = 2; wind = { x = [0, 1] }; wind_end = { x = [0, 1] }"
    half = flock(text, 1)
    x, v = (
        half.place[:, 0],
        half.velocity[:, 0],
    )  # x = (5 start + end) / 12; v = (3 start + end) / 4
    start, end = 6 * x - 2 * v, 10 * v - 18 * x
    assert_uniform(start)
    assert_uniform(end)
    assert abs(np.corrcoef(start, end)[0, 1]) < 0.05


def test_turbulence_is_each_particles_own_and_bounded():
    text = "burst = 5000; lifetime = 2; turbulence = { x = 100, y = 50 }; turbulence_frequency = 20"
    x, y, _ = flock(text, 1).velocity.T
    walk = np.sqrt(1 / 3 / 20)  # twenty uniform kicks, of a twentieth of a second each
    assert_allclose([x.std(), y.std()], [100 * walk, 50 * walk], rtol=0.05)
    assert np.abs([x.mean() / 100, y.mean() / 50]).max() < 0.01
    assert np.abs(np.corrcoef([x[1:], x[:-1], y[1:]]) - np.eye(3)).max() < 0.05


def test_zigzag_swerves_and_keeps_its_course():
    bolts = flock("burst = 4000; lifetime = 2; speed = 100; zigzag = 1", 1).place
    assert_allclose(bolts.mean(axis=0), [0, 100, 0], atol=1)
    assert_allclose(bolts[:, 0].std(), 10 * np.sqrt(10 / 3), rtol=0.05)


@pytest.mark.parametrize(
    ("keys", "air", "place"),
    [
        ("", "rise = 30; lift = 80", (0, 70, 0)),
        ("", "rise = 30; lift = 80; top_speed = 70", (0, 60, 0)),
        ("drag = 1", "rise = 100", (0, 100 / E, 0)),
        ("", "rise = 100; height = 100; wind = { x = 40 }", (20, 100, 0)),
        ("position = { x = 20 }", "rise = 30; lift = 90; pull = 1", (10, 75, 0)),
        ("position = { x = 20 }", "rise = 0; swirl = 180; swirl_radius = 20", (0, 0, -20)),
        ("", "rise = 0; roll = { speed = 40, rise = 40 }", (0, 40, 0)),
    ],
)
def test_air_carries_a_particle(keys, air, place):
    carried = after_a_second(f'flow = "air"; {keys}; [flow.air]; {air}', space="3d")
    assert_allclose(carried.place[0], place, atol=0.05)


def test_eddies_have_their_stated_speed_and_do_not_bunch_the_gas():
    text = """burst = 20_000; lifetime = 9; shape = "box"; extent = { x = 400, y = 400, z = 400 }
        flow = "air"; [flow.air]; rise = 0; calm = 1; eddies = [{ size = 60, speed = 30 }]"""
    first, second, last = (now["a"].place for now in history(text, [0, 1 / 60, 1], space="3d"))
    assert_allclose(np.sqrt(np.mean(((second - first) * 60) ** 2)), 30, rtol=0.05)
    counts, _ = np.histogramdd(last, bins=10, range=[(-125, 125)] * 3)
    assert counts.var() / counts.mean() < 1.2  # as even as chance


@pytest.mark.parametrize(
    "solid", ["", 'shape = "box"; position = { y = -50 }', 'shape = "sphere"; position.y = -50']
)
def test_air_rises_freely_from_a_collider_that_it_stands_on(solid):
    text = f"""burst = 1; lifetime = 9; flow = "air"; [flow.air]; [collider.ground]; {solid}"""
    (now,) = history(text, [1])
    assert_allclose(now["a"].place, [[0, 100, 0]], atol=0.1)


@pytest.mark.parametrize("shape", ["sphere", "box", "capsule"])
def test_air_parts_around_a_collider(shape):
    text = f"""burst = 200; lifetime = 9; position = {{ x = [-15, 15], y = -80 }}; flow = "air"
        [flow.air]; position = {{ y = -80 }}
        [collider.rock]; shape = "{shape}"; radius = 20; size = {{ x = 40, y = 40, z = 40 }}"""
    places = np.array([now["a"].place for now in history(text, np.arange(1, 241) / 60)])
    assert norm(places, axis=2).min() >= 20
    assert np.mean(places[-1, :, 1] > 60) > 0.95
