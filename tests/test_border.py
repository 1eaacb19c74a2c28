"""The shape "frame", through the preset that uses it."""

import numpy as np
import pytest

import firesim


@pytest.mark.parametrize("size", [(256, 144), (144, 256), (144, 144), (600, 120)])
def test_all_four_sides_burn_within_the_picture_and_the_middle_is_clear(size):
    preset = firesim.load("border", {"quality": "draft", "seed": sum(size)})
    alpha = firesim.render(preset, size=size)[..., 3] / 255
    band = min(size) // 4
    sides = [np.rot90(alpha, turns)[:band, band:-band] for turns in range(4)]
    fire = [side.sum(axis=0) for side in sides]  # its thickness, at each place along a side
    assert min(one.min() for one in fire) > 0.02 * min(size)
    assert min(one.mean() for one in fire) > 0.6 * max(one.mean() for one in fire)
    assert max((side[0] > 0.5).mean() for side in sides) < 0.03
    assert alpha[band:-band, band:-band].mean() < 0.01


def test_it_loops():
    first, again = (
        firesim.render(firesim.load("border", {"quality": "draft", "time.at": at}), size=(96, 96))
        for at in (0, firesim.load("border").time.duration)
    )
    assert np.array_equal(first, again)
