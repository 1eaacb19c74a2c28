"""Tests that a scene with props repeats as exactly as a bare effect does."""

import numpy as np
import pytest
from scenes import rendered

import firesim
from firesim import pipeline
from firesim.backend.threads import Pool
from firesim.renderer.draw.camera import Framing

LIGHT = {
    "quality": "draft",
    "prop.litter.count": 200,
    "prop.forest.count": 5,
    "prop.coals.count": 200,
    "prop.wood.count": 5,
    "prop.ring.count": 5,
}


def pictures(times, threads=1, **overrides):
    changes = {key.replace("__", "."): value for key, value in overrides.items()}
    shots = [pipeline.Shot(time, Framing(100, 75, 1 / 8)) for time in times]
    exposures = rendered(firesim.load("fire-pit", LIGHT | changes), shots, Pool(threads))
    return [exposure.picture(bits=16) for exposure in exposures]


def test_a_frame_is_the_still_at_that_time_on_any_number_of_threads():
    clip = pictures([5.0, 5.04, 5.08], quality="normal")
    assert np.array_equal(clip[2], pictures([5.08], threads=3, quality="normal")[0])
    assert not np.array_equal(clip[1], clip[2])


def test_a_loop_closes_with_its_light():
    first, middle, again = pictures([3.0, 3.5, 4.0], time__loop=True, time__duration=1)
    assert np.array_equal(first, again)
    assert not np.array_equal(first[65:, :20], middle[65:, :20])  # stones, far from the flames


def test_a_quick_camera_sees_exactly_what_a_still_one_would():
    moving = pictures([3.9, 4.0], camera__orbit=100)[1]
    assert np.array_equal(moving, pictures([4.0], camera__turn=40)[0])


def test_a_frame_between_key_views_is_the_same_alone_and_on_any_number_of_threads():
    clip = pictures([4.9, 5.0, 5.2, 5.4], camera__orbit=10)
    assert np.array_equal(clip[3], pictures([5.4], threads=3, camera__orbit=10)[0])


def test_a_loop_closes_with_a_moving_camera():
    sway = [[0, 0], [0.55, 4], [1.1, 0], [1.65, 4], [2.2, 0]]
    looped = {"time__loop": True, "time__duration": 1.1, "time__warmup": 0, "camera__turn": sway}
    first, again = pictures([0.2, 1.3], **looped)
    assert np.abs(first.astype(int) - again).max() < 256


def test_the_logs_are_dark_until_they_catch():
    cold, hot = (picture[..., 0] / 65535 for picture in pictures([0, 5], light__sky__intensity=0))
    assert cold[30:].max() < 0.02
    assert (hot > 0.8).mean() > 0.03


def test_embers_glow_and_breathe_with_no_flame():
    off = {f"emitter__{name}__enabled": False for name in firesim.load("fire-pit").emitters}
    first, later = (picture[..., 0] / 65535 for picture in pictures([0, 0.6], **off))
    assert first.max() > 0.8
    assert 0.02 < np.abs(first - later).max() < 0.5


def test_a_placed_effect_brings_its_props(linear, tmp_path):
    (tmp_path / "lit.toml").write_text(
        'space = "3d"\nprop.a = { shape = "sphere", radius = 20 }\n'
        "emitter.a = { rate = 200, size = 4, position = { x = 30, z = 30 } }"
    )

    def placed(x, scale):
        effect = f'effect.one = {{ preset = "lit.toml", position.x = {x}, scale = {scale} }}'
        camera = f"camera = {{ target.x = {x}, scale = {1 / scale} }}"
        return linear(effect, camera, "light.none.intensity = 0", time=2)

    here, there = placed(0, 1), placed(500, 4)
    assert here[32, 40, 0] > 0.05
    assert there[22:42, 22:42] == pytest.approx(here[22:42, 22:42], abs=0.01)


def test_a_gpu_refuses_props_in_one_line():
    class Elsewhere(Pool):
        arrays = type(
            "Arrays", (), {name: staticmethod(getattr(np, name)) for name in ("empty", "zeros")}
        )

    with pytest.raises(firesim.InputError, match="--device cpu"):
        next(rendered(firesim.load("fire-pit", LIGHT), [], Elsewhere(1)))
