"""Tests collisions, including the usual faults such as tunnelling and jitter."""

import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose
from scenes import flock, flocks, history

BALL = (
    '[collider.floor]; [emitter.a]; burst = 1; lifetime = 99; collide = "bounce"; gravity = 200\n'
)


def path(text, seconds, steps=60, **overrides):
    """(moments, particles, 3)"""
    times = np.arange(round(seconds * steps) + 1) / steps
    states = history(text, times, time__steps_per_second=steps, **overrides)
    return np.array([now["a"].place for now in states])


@pytest.mark.parametrize("collide", ["bounce", "stick", "die"])
@pytest.mark.parametrize(
    "wall",
    [
        'shape = "box"; size = { x = 1, y = 900, z = 900 }',
        'shape = "box"; size = { x = 1, y = 900 }',
        'shape = "box"; size = { x = 900, y = 1, z = 900 }; normal = "left"',
        'shape = "capsule"; radius = 0.5; size = { y = 900 }',
        'normal = "left"',
    ],
)
def test_a_fast_spark_does_not_pass_through_a_thin_wall(wall, collide):
    text = f"""burst = 500; position = {{ x = [-700, -5] }}; speed = 20_000; direction = "right"
        spread = 30; collide = "{collide}"; [collider.wall]; {wall}"""
    x = flock(text, 0.1).place[:, 0]
    assert len(x) == (0 if collide == "die" else 500)
    assert (x < 0).all()
    assert (x > -0.52).all() == (collide != "bounce")


def test_a_sphere_is_a_mirror():
    text = """burst = 300; position = { x = [-19, 19], y = 100 }; velocity = { y = -5000 }
        collide = "bounce"; bounce = 1; [collider.ball]; shape = "sphere"; radius = 20"""
    before, after = (now["a"] for now in history(text, [0, 0.1]))
    twice = 2 * np.arcsin(before.place[:, 0] / 20)
    assert_allclose(after.velocity[:, :2].T / 5000, [np.sin(twice), np.cos(twice)], atol=0.005)


@pytest.mark.parametrize("steps", [4, 24, 60, 240, 4000])
def test_a_bounce_is_as_high_at_any_rate_of_steps(steps):
    text = BALL + "position = { y = 900 }; bounce = 0.5"  # it lands at 3 s, and tops out at 4.5 s
    top = flock(text, 4.5, time__steps_per_second=steps)
    assert_allclose([top.place[0, 1], top.velocity[0, 1]], [225, 0], atol=0.3)


@pytest.mark.parametrize("steps", [20, 60, 600])
@pytest.mark.parametrize(
    ("keys", "y"),
    [("drag = 2", 50 * -np.expm1(-2) - 12), ("speed_over_life = [0.5, 0.5]", 50 - 12)],
)
def test_a_perfect_bounce_is_the_mirror_image_of_a_free_flight(keys, y, steps):
    text = f"position = {{ y = 12 }}; speed = -100; bounce = 1; {keys}"
    ball = flock(BALL + text, 1, emitter__a__gravity=0, time__steps_per_second=steps)
    assert_allclose(ball.place[0, 1], y, rtol=0.015)


@pytest.mark.parametrize("steps", [15, 60, 240])
@pytest.mark.parametrize(
    "ground",
    [
        "[collider.floor]",
        '[collider.floor]; shape = "box"; position = { y = -50 }',
        "[collider.left]; normal = { x = 1, y = 1 }; [collider.right]; normal = { x = -1, y = 1 }",
        "[collider.left]; normal = { x = 3, y = 1 }; [collider.right]; normal = { x = -3, y = 1 }",
        '[collider.floor]; [collider.wall]; normal = "right"; position = { x = -2 }',
    ],
)
def test_a_resting_particle_neither_jitters_nor_sinks_nor_keeps_hitting(ground, steps):
    text = f"""{ground}
        [emitter.a]; burst = 40; lifetime = 99; position = {{ x = [-2, 2], y = [10, 20] }}
        gravity = 400; wind = {{ x = -30 }}; collide = "bounce"; friction = 0.3
        [emitter.b]; parent = "a"; on = "hit"; burst = 1; lifetime = 99"""
    times = [3, 3 + 1 / steps, 3 + 2 / steps, 3 + 3 / steps, 4]
    states = list(history(text, times, time__steps_per_second=steps))
    places = np.array([now["a"].place for now in states])
    assert np.ptp(places, axis=0).max() < 0.02
    assert 0 <= places[..., 1].min() <= places[..., 1].max() < 0.1
    assert len(states[0]["b"].age) == len(states[-1]["b"].age) >= 40


@pytest.mark.parametrize("steps", [20, 240])
def test_friction_stops_a_slide_where_coulomb_says(steps):
    slid = path(BALL + "velocity = { x = 100 }; friction = 0.5", 2, steps)[:, 0, 0]
    assert_allclose(slid[[steps // 2, -1]], [37.5, 50], rtol=0.01)


@pytest.mark.parametrize(("friction", "distance"), [(0, 60), (0.5, 20), (0.8, 0)])
def test_a_slope_holds_only_with_enough_friction(friction, distance):
    slope = {"x": 0.6, "y": 0.8}
    end = flock(BALL + f"friction = {friction}", 1, collider__floor__normal=slope).place[0]
    assert_allclose(norm(end), distance, atol=0.1)


@pytest.mark.parametrize(
    "keys",
    [
        'flow = "air"; [flow.air]; rise = 0; wind = { x = 30 }; position = { y = -999 }',
        "position = { x = 20 }; center = {}; vortex = 90",
        "velocity = { x = 60 }; speed = 1e-9; speed_over_life = [0.5, 0.5]",
        "velocity = { x = 900 }; drag = 200",
    ],
)
def test_a_smooth_floor_does_not_change_the_motion_along_it(keys):
    sliding = flock(BALL + keys, 1, space="3d")
    free = flock(BALL + keys, 1, space="3d", emitter__a__gravity=0, emitter__a__collide=False)
    assert_allclose(sliding.place, free.place, atol=0.05)


def test_nothing_leaves_a_closed_room():
    walls = "; ".join(
        f"[collider.{axis}{side + 1}]; normal = {{ {axis} = {side} }}"
        f"; position = {{ {axis} = {-10 * side} }}"
        for axis in "xyz"
        for side in (-1, 1)
    )
    text = f"""burst = 300; lifetime = 9; speed = [0, 9000]; spread = 360; gravity = 500
        turbulence = 900; collide = "bounce"; bounce = [0, 1]; {walls}"""
    assert np.abs(path(text, 1, space="3d")).max() <= 10


@pytest.mark.parametrize("size", ["x = 40, y = 20, z = 40", "x = 40, y = 20"])
def test_one_born_inside_a_solid_comes_out(size):
    text = f"""burst = 50; position = {{ x = [-5, 5], y = [1, 9] }}; collide = "bounce"
        [collider.log]; shape = "box"; size = {{ {size} }}"""
    assert_allclose(flock(text, 0.5).place[:, 1], 10, atol=0.02)


def test_sticking_and_dying_happen_at_the_hit():
    text = BALL + 'position = { y = 25 }; velocity = { x = 10 }; [emitter.b]; parent = "a"'
    stuck = flock(text, 2, emitter__a__collide="stick")
    assert_allclose([stuck.place[0], stuck.velocity[0]], [[5, 0, 0], [0, 0, 0]], atol=0.011)
    after = flocks(text + '; on = "death"; burst = 1', 1, emitter__a__collide="die")
    assert not len(after["a"].age)
    assert_allclose([*after["b"].place[0], *after["b"].age], [5, 0, 0, 0.5], atol=0.011)
