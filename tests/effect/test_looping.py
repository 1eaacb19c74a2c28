"""Tests that a loop repeats after its period, with no visible join."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scenes import BUNDLED, EVERYTHING, SHEET, exposures, film, films, history, preset, shots

from firesim import load
from firesim.errors import InputError
from firesim.preset.lineage import last_death
from firesim.scene import resolve

CONTINUOUS = [name for name in BUNDLED if last_death(load(name)) == math.inf]


def loop(seconds):
    return {"time__loop": True, "time__duration": seconds}


def notes(stated):
    return list(resolve(stated).notes)


def changes(frames):
    return np.abs(np.diff(np.array(frames, float), axis=0)).mean(axis=(1, 2, 3))


@pytest.mark.parametrize("name", CONTINUOUS)
def test_a_bundled_loop_closes_with_a_step_like_any_other(name):
    """It starts at a whole number of periods, so that every clock wraps at the seam."""
    frames = [shot.picture() for shot in shots(name, 1.6 + np.arange(17) / 10, **loop(1.6))]
    assert_array_equal(frames[-1], frames[0])
    steps = changes(frames)
    assert 0.5 * steps[1:-1].min() <= min(steps[0], steps[-1])
    assert 0 < max(steps[0], steps[-1]) <= 1.5 * steps[1:-1].max()


@pytest.mark.parametrize("period", [0.04, 0.28, 1, 1.37, 3])
def test_sheets_smoke_and_children_repeat_bit_for_bit_however_long_they_live(period):
    times = np.array([0, 0.013])
    first, second, late = (
        films(EVERYTHING, times + cycles * period, camera__orbit=50, **loop(period))
        for cycles in (0, 1, 1001)
    )
    assert first[0].any()
    assert_array_equal(second, first)
    assert_array_equal(late, first)


def test_a_flame_changes_evenly_all_the_way_round():
    steps = changes(films(SHEET, np.arange(-4, 95) / 90 * 1.3, **loop(1.3)))
    assert steps.min() > 0.5 * steps.mean()
    assert np.abs(np.diff(steps)).max() < 0.2 * steps.mean()


def test_no_seam_rides_up_a_sheet():
    text = """rate = 50; lifetime = 2; shape = "line"; extent = { x = 200 }; speed = 50
        position = { y = -50 }; sheet = { points = 200, mottle = 0.5, noise_frequency = 0.9 }"""
    bends = np.abs(np.diff(film(text, 1, **loop(1.3))[..., 0], 2, axis=0)).mean(axis=1)
    assert 0 < bends[28:35].max() < 2 * np.delete(bends, slice(28, 35)).max()


@pytest.mark.parametrize(
    "keys",
    [
        "sway = { strength = 100, frequency = 0.9 }",
        'drag = 5; flow = "air"; [flow.air]; eddies = [{ churn = 0.7, size = 300 }]',
        'drag = 5; flow = "air"; [flow.air]; puff = 2; puff_frequency = 1.1',
    ],
)
def test_no_force_jumps_where_the_clock_wraps(keys):
    text = f"burst = 50; start = 0.7; position = {{ x = [-40, 40] }}; lifetime = 1.2; {keys}"
    times = np.arange(140, 320) / 200
    states = history(text, times, time__steps_per_second=200, **loop(1.3))
    jerks = np.abs(np.diff([now["a"].velocity[-50:] for now in states], 2, axis=0)).max(axis=(1, 2))
    assert 0 < jerks[115:125].max() < 2 * np.delete(jerks, slice(115, 125)).max()


@pytest.mark.parametrize("end", ["", "stop = 30; die_down = 2"])
def test_a_loop_has_burned_since_forever(end):
    text = f"rate = 10; lifetime = 7; start = 2; ignite = 3; {end}"
    counts = {shot.view.counts()["a"] for shot in exposures(text, np.arange(20) / 9, **loop(1))}
    assert counts == {70}


@pytest.mark.parametrize(
    "keys",
    [
        "burst = 5; start = 0.2",
        "burst = 5; start = 2.2",
        "rate = 20; start = 0.3; stop = 2.6; ignite = 0.5",
        "rate = 20; start = 0.3; stop = 1.2; burst = 3; ignite = 0.5",
        'rate = 3.3; start = 0.2; parent = "a"; generations = 2',
        "rate = 20; capacity = 4",
        "rate = 20; capacity = 4; stop = 0.8",
        "rate = 20; move = [[0, {}], [2, { x = 30 }], [3, {}]]",
        "rate = 20; trail = 1.3; steps_per_second = 97",
    ],
)
def test_every_kind_of_emitter_comes_round_again(keys):
    text = f"{keys}; lifetime = [0.5, 0.9]; speed = 20; spread = 360; turbulence = 50"
    frames = films(text, np.arange(31) / 10, **loop(1))
    assert frames[5].any()
    assert_array_equal(frames[10:], frames[:-10])
    assert_array_equal(film(text, 7.5, **loop(1)), frames[5])


def test_a_rate_that_had_to_be_rounded_is_named():
    assert notes(preset("rate = 10", **loop(1.5))) == []
    assert notes(preset("rate = 10.3", time__duration=1.5)) == []
    assert notes(preset("rate = 71.2039", **loop(0.5))) == []
    (note,) = notes(preset("rate = 10.3", **loop(1.5)))
    assert "emitter.a spawns 10 a second, not 10.3" in note


def test_a_past_too_long_to_simulate_is_refused():
    assert preset("rate = 1; lifetime = 1e6")
    with pytest.raises(InputError, match=r"emitter\.a .* before the loop.* Lower its lifetime"):
        preset("rate = 1; lifetime = 1e6", **loop(2))


def test_a_rare_birth_is_not_rounded_away():
    assert film("rate = 0.01; lifetime = 1", 0.5, **loop(1)).any()


def test_an_orbit_is_bent_to_a_whole_turn():
    text, options = "rate = 9; position = { x = 30 }", {"space": "3d", "camera__orbit": 100}
    assert "orbits at 180" in notes(preset(text, **options, **loop(2)))[0]
    start, half = films(text, [0, 1], **options, **loop(2))
    assert_allclose(half, start[:, ::-1], atol=1e-4)


def test_a_move_that_had_to_be_retimed_is_named():
    text = "rate = 10; move = [[0, {}], [2, { x = 30 }], [4, {}]]"
    assert notes(preset(text, **loop(4))) == []
    (note,) = notes(preset(text, **loop(1)))
    assert "emitter.a makes its move in 1 s, not 4" in note
