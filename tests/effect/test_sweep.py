"""A sweep's front is where the clock says, and a fire that dies out is gone as its clip ends."""

import numpy as np
import pytest
from scenes import flocks

from firesim.scene import resolve
from firesim.scene.loader import parse

DOTS = 'rate = 20000; lifetime = 0.05; shape = "box"; extent = { x = 200, y = 200 }'
SHEET = 'rate = 100; lifetime = 0.05; shape = "ring"; radius = 100; sheet = { points = 400 }'


def places(keys, adjust, seconds):
    text = f"time = {{ warmup = 0, duration = 10 }}; adjust = {{ {adjust} }}; [emitter.a]; {keys}"
    return flocks(text, seconds)["a"].place[:, :2]


@pytest.mark.parametrize("keys", [DOTS, SHEET], ids=["dots", "sheet"])
@pytest.mark.parametrize(
    ("side", "way"), [("left", (1, 0)), ("right", (-1, 0)), ("top", (0, -1)), ("bottom", (0, 1))]
)
def test_the_front_crosses_evenly(keys, side, way):
    along = places(keys, f'sweep = "{side}:2"', 0.5) @ way
    assert (along.min(), along.max()) == pytest.approx((-100, -50), abs=5)


def test_from_the_centre():
    distances = np.hypot(*places(DOTS, 'sweep = "Center:2"', 1).T)
    assert distances.max() == pytest.approx(100 * 2**0.5 / 2, abs=4)


def test_a_stop_follows_the_front():
    across = places(f"{DOTS}; stop = 0.45", 'sweep = "left:2"', 1.5)[:, 0]
    assert (across.min(), across.max()) == pytest.approx((0, 50), abs=5)


def test_dying_out_follows_the_sweep_and_ends_with_the_clip():
    adjust = 'sweep = "left:1", die_out = 5'
    assert len(places(DOTS, adjust, 4.9)) == pytest.approx(1000, abs=2)
    assert places(DOTS, adjust, 7.3)[:, 0].min() == pytest.approx(5, abs=10)
    for preset in ("torch", "title"):
        scene = resolve(parse(f'extends = "{preset}"', overrides={"adjust.die_out": 1}))
        assert scene.last_death == pytest.approx(scene.warmup + scene.preset.time.duration)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("emitter.a = { rate = 1, shape = 'disc' }", "Add --warmup 0"),
        ("time.warmup = 0\nemitter.a.rate = 1", "a point or a burst"),
        ("adjust.die_out = 4.5\nemitter.a = { rate = 1, shape = 'disc' }", "longer --duration"),
    ],
)
def test_a_sweep_that_cannot_be_seen_gets_a_note(keys, words):
    (note,) = resolve(parse(f'adjust.sweep = "left:1"\n{keys}')).notes
    assert words in note


def test_dying_out_that_leaves_no_time_to_spawn_gets_a_note():
    text = "time.warmup = 0\nadjust.die_out = 1\nemitter.a = { rate = 9, lifetime = %g }"
    assert resolve(parse(text % 1.5)).notes == ()
    (note,) = resolve(parse(text % 2.5)).notes
    assert "emitter.a spawns nothing" in note
