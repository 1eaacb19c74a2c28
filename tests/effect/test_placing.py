"""Tests that a placed effect looks the same anywhere, and leaves a trail if it moves."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scenes import EVERYTHING, SHEET, centroid, exposure, film, films, flocks, red, toml

LIGHTS = 'light.sun.direction = { x = -1, y = 1 }\nlight.fire.emitter = "flame"\n'
SPRITE = """
[emitter.sign]
burst = 1
lifetime = 9
position = { x = 30, y = 10 }
size = 14
rotation = 30
sprite = "sign.png"

[collider.ball]
shape = "sphere"
position = { x = 8, y = -5, z = 30 }
radius = 6
hide = true
"""
VIEW = 'space = "3d"\ncamera = { tilt = 0, shutter = 0.02 }\n'


@pytest.fixture
def placed(tmp_path, monkeypatch):
    """The text of a table that places another text."""
    monkeypatch.chdir(tmp_path)
    Image.fromarray(np.uint8([[0, 255, 255], [0, 0, 255]])).save("sign.png")

    def table(inner, keys="", name="e"):
        (tmp_path / f"{name}.toml").write_text(toml(inner))
        unused = f"[emitter.no_{name}]\nenabled = false"  # or the helpers would add an emitter
        return f'\n{unused}\n[effect.{name}]\npreset = "{name}.toml"\n{keys}\n'

    return table


@pytest.mark.parametrize(
    ("keys", "camera"),
    [
        ("position = { x = 300, y = -70, z = 20 }", {"target": {"x": 300, "y": -70, "z": 20}}),
        ("scale = 0.125; position = { y = 3 }", {"scale": 8, "target": {"y": 3}}),
        ("scale = 7", {"scale": 1 / 7}),
        ("rotation = 90", {"roll": 90}),
        ("scale = 3; position = [[8, { x = 9 }], [9, {}]]", {"scale": 1 / 3, "target": {"x": 9}}),
    ],
)
def test_with_the_camera_changed_alike_the_picture_is_the_same(keys, camera, placed):
    inner = LIGHTS + EVERYTHING + SPRITE
    alone = exposure(inner, 1.5, camera__tilt=0).picture().astype(int)
    options = {f"camera__{key}": value for key, value in camera.items()}
    scene = exposure(VIEW + placed(inner, f"seed = 42; {keys}"), 1.5, **options).picture()
    assert alone.mean() > 10
    assert np.abs(scene - alone).max() <= 2


def test_a_late_start_only_delays_it(placed):
    text = placed(EVERYTHING, "seed = 42; start = 2.5")
    before, after = films('space = "3d"\ncamera = { tilt = 15, shutter = 0.02 }' + text, [2, 3.5])
    assert not before.any()
    assert_array_equal(after, film(EVERYTHING, 1))


def test_after_stop_it_dies_down(placed):
    steady, stopped = (films(placed(SHEET, keys), [2, 2.7, 3.5]) for keys in ("", "stop = 2"))
    assert_array_equal(stopped[0], steady[0])
    assert 0 < stopped[1].sum() < 0.7 * steady[1].sum()
    assert not stopped[2].any()


def test_another_effect_leaves_its_particles_as_they_were(placed):
    mine = placed(EVERYTHING)
    alone, together = flocks(mine, 1), flocks(placed(EVERYTHING + SPRITE, name="first") + mine, 1)
    for name, flock in alone.items():
        assert_array_equal(together[name].place, flock.place)
    assert not np.array_equal(together["first.flame"].key, together["e.flame"].key)


def test_effects_sort_by_depth_though_each_is_flat(placed):
    disc = 'burst = 1; size = 30; blend = "alpha"; color = "{}"'
    near = placed(disc.format("red"), "position = { z = 5 }", "near")
    r, g, _, _ = film(near + placed(disc.format("lime")), 0.5)[32, 48]
    assert r > 10 * g


def test_one_effects_fire_lights_anothers_smoke(placed):
    smoke = placed('burst = 1; size = 20; blend = "alpha"; lit = true', "position = { x = 30 }")
    fire = placed('light.fire.emitter = "flame"\n' + SHEET, "position = { x = -30 }", "fire")
    dark = "light.night.intensity = 0\n" + smoke
    assert red(dark, 0.9)[:, 60:].sum() == 0
    assert red(dark + fire, 0.9)[:, 60:].sum() > 0.1


@pytest.mark.parametrize("table", ["collider", "prop"])
def test_particles_land_on_the_floor_of_the_preset_around_them(table, placed):
    drop = placed(
        'burst = 1; lifetime = 9; size = 3; gravity = 200; collide = "stick"',
        "position = { y = 20 }; scale = 2; rotation = 45",
    )
    (place,) = flocks(f"{table}.floor.position.y = -10" + drop, 2)["e.a"].place
    assert_allclose(place, [0, -15 * np.sqrt(2), 0], atol=0.1)


def test_a_particle_and_its_children_stay_where_the_effect_was(placed):
    inner = """[emitter.a]; burst = 1; start = 0.5; lifetime = 1; size = 3; position = { x = 10 }
        [emitter.b]; parent = "a"; on = "death"; burst = 1; size = 3"""
    keys = """position = [[0, {}], [2, { x = 40 }]]; rotation = [[0, 0], [2, 360]]
        scale = [[0, 1], [2, 5]]"""
    for time in (1, 2):
        assert_allclose(centroid(red(placed(inner, keys), time)), [10, 20], atol=0.05)


def test_a_swung_sheet_stays_whole(placed):
    inner = """rate = 20; lifetime = 1; shape = "line"; extent = { y = 30 }; speed = 0
        sheet = { points = 30, tear = 50 }"""
    middle = red(placed(inner, "position = [[0, { x = -40 }], [1, { x = 40 }]]"), 1)[25:40, 20:76]
    assert_allclose(middle, 1, atol=0.08)


def test_a_scene_that_moves_loops_and_each_frame_stands_alone(placed):
    keys = """start = 0.3; rotation = [[0, 0], [1, 360]]; adjust.wind = [[0, 0], [0.4, 2], [1, 0]]
        position = [[0, {}], [0.5, { x = 20 }, "smooth"], [1, {}, "smooth"]]"""
    text, loop = placed(EVERYTHING, keys), {"time__loop": True, "time__duration": 1}
    frames = films(text, 3 + np.arange(13) / 10, **loop)
    assert_array_equal(frames[10:], frames[:3])
    assert_array_equal(film(text, 3.7, **loop), frames[7])
