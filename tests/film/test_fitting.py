"""Tests the automatic framing of sprite sheets and timelines."""

import numpy as np
import pytest
from scenes import preset, rendered

from firesim.backend.threads import Pool
from firesim.pipeline import Shot
from firesim.prepare import Prepass
from firesim.prepare import framing as prepared
from firesim.renderer.draw.camera import Framing

TIMES = [0.1, 0.5, 0.9]


def fitted(text, width=80, height=60, **overrides):
    """The greatest opacity of each pixel, over all the moments."""
    stated, pool = preset(text, **overrides), Pool(1)
    framing = prepared.fitted(Prepass(stated, pool), TIMES, width, height, margin=4)
    taken = rendered(stated, [Shot(time, framing) for time in TIMES], pool)
    return framing, np.max([shot.picture("straight")[..., 3] for shot in taken], axis=0)


@pytest.mark.parametrize(("size", "x"), [(3, 0), (40, 300), (500, -200), (9000, 0)])
def test_an_effect_of_any_size_fills_its_frame_at_every_moment_together(size, x):
    text = f"burst = 1; size = {size}; position = {{ x = {x} }}; velocity = {{ x = {2 * size} }}"
    shown = fitted(text)[1] > 32
    columns, rows = np.flatnonzero(shown.any(axis=0)), np.flatnonzero(shown.any(axis=1))
    assert 3 <= columns[0] <= 10
    assert 69 <= columns[-1] <= 76
    assert abs(rows.mean() - 29.5) <= 1


def test_a_few_strays_do_not_shrink_the_fire():
    fire = "[emitter.fire]; burst = 1; size = 200"
    strayed = fire + "; [emitter.ember]; burst = 1; size = 5; position = { y = 280 }"
    assert fitted(strayed)[0].zoom == pytest.approx(fitted(fire)[0].zoom, rel=0.05)


def test_a_fitted_glow_dies_away_before_the_edges():
    _, shown = fitted("burst = 1; size = 60; intensity = 9", image__bloom=1)
    assert shown[30, 10] > 0
    assert not shown[[0, -1]].any()
    assert not shown[:, [0, -1]].any()


def test_with_nothing_to_see_the_presets_own_view_is_kept():
    assert fitted("rate = 0")[0] == Framing(80, 60, 0.1)
