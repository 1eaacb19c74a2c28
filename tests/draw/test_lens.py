"""The lens spreads particles as widely as it does props, and keeps their light."""

import numpy as np
import pytest
import scenes
from scenes import rendered

from firesim.backend.threads import Pool
from firesim.pipeline import Shot
from firesim.renderer.draw.camera import Framing

SIDE, FOV, DEFOCUS = 120, 60, 12
EYE = SIDE / 2 / np.tan(np.radians(FOV / 2))
KINDS = {
    "dot": "burst = 1; size = 8",
    "trail": "burst = 1; size = 8; speed = 40; trail = 0.2",
    "puff": "burst = 1; size = 16; puff.points = 200",
    "sheet": 'rate = 60; speed = 40; shape = "ring"; radius = 4; sheet.points = 12',
}


def light_and_spread(kind, z, defocus):
    lens = {"camera__fov": FOV, "camera__defocus": defocus, "image__height": SIDE}
    keys = f"{KINDS[kind]}; lifetime = 9; position = {{ z = {z} }}"
    preset = scenes.preset(keys, space="3d", **lens)
    exposure = next(rendered(preset, [Shot(0.2, Framing(SIDE, SIDE))], Pool(1)))
    columns = exposure.linear(transparent=True)[..., 0].sum(axis=0)
    return columns.sum(), np.cov(np.arange(SIDE), aweights=columns, bias=True)


@pytest.mark.parametrize("kind", KINDS)
def test_what_is_twice_as_far_as_the_focus_is_spread_by_half_the_defocus(kind):
    (light, sharp), (kept, soft) = (light_and_spread(kind, -EYE, blur) for blur in (0, DEFOCUS))
    assert kept == pytest.approx(light, rel=0.03)
    assert soft - sharp == pytest.approx((DEFOCUS / 2) ** 2 / 4, rel=0.15)  # a disc's variance


def test_what_is_in_focus_stays_sharp():
    assert light_and_spread("dot", 0, DEFOCUS) == light_and_spread("dot", 0, 0)
