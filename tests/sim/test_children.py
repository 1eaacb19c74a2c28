"""Tests emitters that other particles carry."""

import cProfile

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import film, flocks, history

ROCKET = """
[emitter.rocket]; burst = 1; start = 0.107; lifetime = 0.5; velocity = { x = 3000 }
[emitter.child]; parent = "rocket"; lifetime = 9
"""


@pytest.mark.parametrize("steps", [5, 60])
def test_children_of_a_fast_parent_lie_evenly_along_its_path(steps):
    child = flocks(ROCKET + "rate = 1000", 1, time__steps_per_second=steps)["child"]
    assert_allclose(child.place[:, 0], 3 * np.arange(1, 501), atol=0.01)
    assert_allclose(1 - child.age, 0.107 + np.arange(1, 501) / 1000, atol=1e-5)


def test_a_fast_emitter_leaves_no_clumps_or_gaps():
    text = """[emitter.a]; rate = 1000; lifetime = 9
        move = [[0.1, { x = -900 }], [0.4, {}], [0.5, { y = 500 }]]"""
    moments = np.arange(1, 1001) / 1000
    x, y = np.interp(moments, [0.1, 0.4], [-900, 0]), np.interp(moments, [0.4, 0.5], [0, 500])
    assert_allclose(flocks(text, 1)["a"].place[:, :2].T, [x, y], atol=0.01)
    thrown = flocks(text + "; inherit_velocity = 0.5", 1)["a"].velocity
    assert_allclose(thrown[[50, 250, 450, 700], :2], [[0, 0], [1500, 0], [0, 2500], [0, 0]])


@pytest.mark.parametrize(
    ("keys", "moment", "x"),
    [
        ("", 0.107, 0),
        ("start = 0.2", 0.307, 600),
        ('on = "death"', 0.607, 1500),
        ('on = "death"; start = 0.2', 0.807, 1500),
    ],
)
def test_a_burst_falls_where_and_when_its_event_does(keys, moment, x):
    child = flocks(ROCKET + f"burst = 3; inherit_velocity = 0.1; {keys}", 1)["child"]
    assert_allclose(1 - child.age, [moment] * 3, atol=1e-5)
    assert_allclose(child.velocity[:, 0], 300, rtol=1e-4)
    assert_allclose(child.place[:, 0], x + 300 * (1 - moment), atol=0.05)


def test_a_parent_that_is_dead_bears_nothing():
    assert not len(flocks(ROCKET + "burst = 3; start = 0.6", 1)["child"].age)


@pytest.mark.parametrize("lifetime", ["0", "0.5", "[0, 0.9]"])
def test_every_death_is_one_event(lifetime):
    text = f"""[emitter.a]; rate = 6000; stop = 1; lifetime = {lifetime}
        [emitter.b]; parent = "a"; on = "death"; burst = 1; lifetime = 9"""
    assert len(flocks(text, 2)["b"].age) == 6000


@pytest.mark.parametrize("collide", ["bounce", "stick", "die"])
def test_every_hit_is_one_event_at_its_own_place_and_moment(collide):
    text = f"""[collider.floor]
        [emitter.a]; burst = 20_000; lifetime = 9; position = {{ x = [-99, 99], y = [1, 50] }}
        velocity = {{ y = -100 }}; collide = "{collide}"
        [emitter.b]; parent = "a"; on = "hit"; burst = 1; lifetime = 9"""
    start, end = history(text, [0, 1])
    assert len(end["b"].age) == 20_000
    assert_allclose(np.sort(1 - end["b"].age), np.sort(start["a"].place[:, 1]) / 100, atol=2e-4)
    assert_allclose(np.sort(end["b"].place[:, 0]), np.sort(start["a"].place[:, 0]), atol=1e-3)
    assert_allclose(end["b"].place[:, 1], 0, atol=0.011)


def test_every_death_by_a_hit_is_one_event():
    text = """[collider.floor]
        [emitter.a]; burst = 20_000; position = { y = [1, 50] }; speed = -100; collide = "die"
        [emitter.b]; parent = "a"; on = "death"; burst = 1; lifetime = 9"""
    assert len(flocks(text, 1)["b"].age) == 20_000


def test_chance_and_a_range_of_bursts_are_drawn_for_each_parent():
    text = """[emitter.a]; burst = 4000; position = { x = [0, 1e6] }
        [emitter.b]; parent = "a"; chance = 0.25; burst = [2, 4]"""
    _, broods = np.unique(flocks(text)["b"].place[:, 0], return_counts=True)
    assert_allclose(np.bincount(broods)[:5] / 4000, [0, 0, 1 / 12, 1 / 12, 1 / 12], atol=0.015)


def test_a_cycle_goes_round_as_often_as_generations_says():
    text = '[emitter.a]; parent = "a"; on = "death"; burst = 2; generations = 4; lifetime = 0.5'
    counts = [len(now["a"].age) for now in history(text, [0.25, 0.75, 1.25, 1.75, 2.25])]
    assert counts == [2, 4, 8, 16, 0]


def test_a_cycle_of_two_emitters_alternates():
    text = """[emitter.a]; parent = "b"; on = "death"; burst = 1; generations = 2
        [emitter.b]; parent = "a"; on = "death"; burst = 3"""
    counts = [[len(one.age) for one in now.values()] for now in history(text, np.arange(5) + 0.5)]
    assert counts == [[1, 0], [0, 3], [3, 0], [0, 9], [0, 0]]


def test_a_cycle_starts_whatever_its_chance_of_going_on():
    text = '[emitter.a]; parent = "a"; on = "death"; burst = 2; chance = 0.3; generations = 4'
    assert {len(flocks(text, seed=seed)["a"].age) for seed in range(8)} == {2}


def test_colour_is_inherited_down_a_line():
    text = """
        [emitter.a]; burst = 1; lifetime = 0.1; color = ["yellow", "cyan"]
        [emitter.b]; parent = "a"; on = "death"; burst = 1; lifetime = 0.1; inherit_color = true
        [emitter.c]; parent = "b"; on = "death"; burst = 1; inherit_color = true; color = "magenta"
    """
    seen = set()
    for seed in range(8):
        first, second, third = (film(text, at, seed=seed)[32, 48, :3] for at in (0, 0.15, 0.25))
        assert_allclose(second, first)
        assert_allclose(third, first * [1, 0, 1])
        seen.add(first.argmin())
    assert seen == {0, 2}


def test_a_child_orbits_the_place_of_its_birth():
    keys = 'on = "death"; burst = 1; position = { x = 10 }; center = {}; vortex = 90'
    child = flocks(ROCKET.replace("0.107", "0.5") + keys, 2)["child"]
    assert_allclose(child.place, [[1500, 10, 0]], atol=0.02)


def test_pythons_work_does_not_grow_with_the_number_of_emitters():
    def calls(parents):
        text = f"""[emitter.a]; burst = {parents}; lifetime = 9
            [emitter.b]; parent = "a"; rate = 20; lifetime = 0.1"""
        with cProfile.Profile() as profile:
            assert len(flocks(text, 0.5)["b"].age) == 2 * parents
        return sum(entry.callcount for entry in profile.getstats())

    calls(10)  # which imports and loads
    assert calls(2000) < 1.2 * calls(10)
