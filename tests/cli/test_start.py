"""--start delays an effect, and changes nothing else."""

from pathlib import Path

import numpy as np
import pytest

SMALL = "--size 64x48 --quality draft"


@pytest.mark.parametrize("name", ["glow.toml", "explosion", "swung-torch", "campfire"])
def test_it_is_the_same_picture_later(firesim, name):
    plain = firesim.picture(f"render {name} {SMALL} --warmup 0 --at 0.5")
    assert np.array_equal(firesim.picture(f"render {name} {SMALL} --start 0.37 --at 0.87"), plain)


@pytest.mark.parametrize("name", ["glow.toml", "dot.toml", "explosion", "fireworks"])
def test_nothing_happens_before_it(firesim, name):
    report = firesim.report(f"render {name} {SMALL} --transparent --start 1 --at 0.99 -o a.png")
    assert not any(report["particles"].values())
    assert not firesim.read("a.png")[..., 3].any()


def test_a_loop_is_shifted(firesim):
    line = "render glow.toml --loop"
    shifted = firesim.picture(f"{line} --start 0.1 --at 0.3")
    assert np.array_equal(shifted, firesim.picture(f"{line} --at 0.2"))


def test_it_adds_to_the_start_of_a_placed_effect(firesim):
    Path("two.toml").write_text(
        "image = {width = 64, height = 48}\ntime = {warmup = 0, at = 0.7}\n"
        '[effect.a]\npreset = "dot.toml"\nstart = 0.1'
    )
    line = "render two.toml --set effect.a."
    later = firesim.picture(f"{line}adjust.start=0.2")
    assert np.array_equal(later, firesim.picture(f"{line}start=0.3"))
    assert not np.array_equal(later, firesim.picture("render two.toml"))


def test_the_still_the_clip_and_the_fit_wait_unless_times_are_given(firesim):
    line = "render dot.toml --set camera.fit=true --set time.at=0.5"
    assert not firesim.picture(f"{line} --start 1").any()
    line = "render dot.toml --set camera.fit=true"
    assert np.array_equal(firesim.picture(f"{line} --start 1"), firesim.picture(line))
    lengths = [
        firesim.report(f"render dot.toml -o a.gif {options}")["outputs"][0]["frames"]
        for options in ("", "--start 1", "--start 1 --duration 2")
    ]
    assert lengths == [20, 30, 20]
    assert "before --start 3" in firesim.ok("render dot.toml --start 3 --duration 2 -o a.gif").err


def test_it_is_refused_past_the_end_of_a_moving_plate(firesim):
    firesim.ok("render dot.toml --duration 0.4 -o f%d.png")
    status, _, err = firesim("render dot.toml --start 1 --plate f%d.png -o a.gif")
    assert (status, "past the end" in err) == (2, True)
