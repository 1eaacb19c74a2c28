"""Tests that eddies never repeat, and that they rise with the gas."""

import numpy as np
from numpy.testing import assert_allclose
from scenes import history

TICK = 1 / 60


def eddies(start, rise, eddy, y=0):
    """The air's velocity at 2000 points, apart from its rise."""
    text = f"""burst = 2000; start = {start}; flow = "air"; position = {{ y = {y} }}
        shape = "box"; extent = {{ x = 900, y = 900, z = 900 }}
        [flow.air]; rise = {rise}; calm = 1; eddies = [{{ {eddy} }}]"""
    before, after = (now["a"].place for now in history(text, [start, start + TICK], space="3d"))
    return ((after - before) / TICK - [0, rise, 0]).ravel()


def test_the_air_does_not_repeat_in_twenty_seconds():
    fields = [eddies(frame / 20, 100, "") for frame in (0, *range(20, 400, 2))]
    assert np.corrcoef(fields)[0, 1:].max() < 0.85


def test_eddies_that_are_carried_and_do_not_churn_rise_unchanged():
    frozen = "carry = 1, churn = 0"
    assert_allclose(eddies(2, 70, frozen, y=140), eddies(0, 70, frozen), atol=0.1)
