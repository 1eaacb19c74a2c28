"""Tests a moving camera's frames between key views against views that are drawn in full."""

import numpy as np
import pytest
from scenes import rendered

from firesim.backend.threads import Pool
from firesim.pipeline import Shot
from firesim.renderer.draw.camera import Framing
from firesim.renderer.props import view
from firesim.renderer.props.reprojection import keys_about
from firesim.scene import resolve
from firesim.scene.loader import parse

BALLS = (
    'prop.near = { shape = "sphere", radius = 12, position.z = 40, color = "#f04020" }',
    'prop.far = { shape = "sphere", radius = 20, position = { x = 12, z = -60 } }',
    "emitter.lamp = { rate = 200, size = 1, position.y = 200 }",
    "light.sky.intensity = 1",
    "time.warmup = 0",
)


def keys(seconds, *lines):
    scene = resolve(parse("\n".join(['space = "3d"', "time.warmup = 0", *lines])))
    return keys_about(scene, Framing(800, 600), seconds)


@pytest.mark.parametrize(("orbit", "span"), [(5, 2 / 3), (10, 1 / 3), (-20, 1 / 6), (40, 1 / 12)])
def test_a_quicker_camera_has_closer_keys_and_the_nearer_counts_more(orbit, span):
    found = keys(2 + span / 4, f"camera.orbit = {orbit}")
    assert np.array(found) == pytest.approx(np.array([(2, 0.75), (2 + span, 0.25)]), abs=1e-3)


@pytest.mark.parametrize(
    "line",
    [
        "camera.orbit = 100",
        "camera.turn = [[1, 0], [2, 30]]",  # not yet moving
        'camera.turn = [[0, 0], [0.03, 90, "hold"]]',  # a cut
        "camera.turn = [[0, 0], [0.02, 1], [0.04, 0.1]]",  # a shake
        "camera.fov = [[0, 10], [0.1, 60]]",
    ],
)
def test_a_view_that_lies_between_no_keys_is_drawn_in_full(line):
    assert keys(0.02, line) == []


@pytest.mark.parametrize("fov", [0, 2])
def test_each_surface_is_where_a_full_view_has_it(exposed, fov):
    """Both keys are a pixel or more from the truth, so a plain cross-fade would fail."""
    lines = *BALLS, f"camera.fov = {fov}"
    moving, truth, key = (
        exposed(*lines, line, time=2.5)
        for line in ("camera.orbit = 10", "camera.turn = 25", "camera.turn = 23.33")
    )
    picture, wanted, stale = (each.linear(transparent=True) for each in (moving, truth, key))
    assert 0 < np.abs(picture - wanted).mean() < 0.25 * np.abs(stale - wanted).mean()

    def hidden(frame):
        """At the target's depth, which is between the two balls."""
        depth = frame.occluders.depth
        return depth.share * (depth.near > 0) + (1 - depth.share) * (depth.far > 0)

    error, unmoved = (np.abs(hidden(each) - hidden(truth)).sum() for each in (moving, key))
    assert error < 0.25 * unmoved


def test_a_second_of_orbit_draws_four_views(monkeypatch):
    drawn, viewed = [], view.viewed
    monkeypatch.setattr(view, "viewed", lambda *given: drawn.append(1) or viewed(*given))
    preset = parse("\n".join(['space = "3d"', *BALLS, "camera.orbit = 10"]))
    shots = [Shot(frame / 25, Framing(37, 21)) for frame in range(26)]
    for frame in rendered(preset, shots, Pool(1)):
        assert np.isfinite(frame.linear(transparent=True)).all()
    assert len(drawn) == 4
