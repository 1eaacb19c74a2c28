"""A fluid's pictures and passes are right, and keep the promises that particles' do."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scenes import exposure, film, films, preset, shots

from firesim.cli.main import run
from firesim.errors import InputError
from firesim.fluid.solver import Solver
from firesim.job.passes import layers
from firesim.job.passes.particles import mask, motion
from firesim.job.passes.surface import depths, normals
from firesim.scene import resolve

PRESETS = "blast", "oil-fire", "chimney", "ceiling-smoke"
# The picture is 96 by 64, and a cell is two pixels.
BOX = """space = "3d"; [fluid]; size = { x = 96, y = 80, z = 64 }; position.y = -32; cells = 48
    steps_per_second = 10; buoyancy = 20; fade = 1000; soot_color = "#ccc"; [emitter.a];"""
BALL = BOX + "burst = 1; lifetime = 0.05; size = 24; fluid.soot = 1"
FIRE = (
    BOX + "rate = 10; lifetime = 0.3; position.y = -28; size = 14; fluid = { fuel = 1, soot = 0.6 }"
)
SMALL = {
    "fluid.cells": 32,
    "fluid.steps_per_second": 10,
    "quality": "draft",
    "image.setting": False,
}


def test_a_moment_has_the_same_bits_however_it_is_reached():
    alone = film(FIRE, 1.93)
    assert alone[..., 0].max() > 1 and alone[..., 3].max() == 1
    assert_array_equal(films(FIRE, [0.3, 0.77, 1.9, 1.93], threads=3)[-1], alone)


def test_frames_between_steps_change_evenly():
    """A held frame, or a jump at each step, would make one quarter of a step stand out."""
    frames = np.array(films(FIRE, 2 + np.arange(25) / 40, fluid__intensity=0))
    by_quarter = np.abs(np.diff(frames[..., 3], axis=0)).reshape(6, 4, -1).mean(axis=(0, 2))
    assert 0 < by_quarter.max() < 1.5 * by_quarter.min()


def test_a_loop_is_exact_and_has_no_seam():
    frames = np.array(films(FIRE, 2 + np.arange(21) / 10, time__loop=True, time__duration=2))
    assert_array_equal(frames[0], frames[-1])
    changes = np.abs(np.diff(frames[..., 3], axis=0)).mean(axis=(1, 2))
    assert 0 < changes.max() < 1.5 * np.median(changes)


@pytest.mark.parametrize("zoom", [2, 5])
def test_a_larger_picture_shows_the_same_fire(zoom):
    """The three sizes take four rays to a pixel, one, and fewer."""
    large = film(FIRE, 2, size=(96 * zoom, 64 * zoom), zoom=zoom)
    small, shrunk = film(FIRE, 2), large.reshape(64, zoom, 96, zoom, 4).mean(axis=(1, 3))
    assert np.abs(shrunk - small)[..., 3].mean() < 0.003
    assert_allclose(shrunk.mean(axis=(0, 1)), small.mean(axis=(0, 1)), rtol=0.03)


def test_smoke_thins_out_before_the_walls_of_its_box():
    cover = film(FIRE, 6, size=(120, 120), fluid__wind={"x": 9}, fluid__density=3)[..., 3]
    assert cover.max() == 1
    assert cover[:16].max() < 0.03 and cover[:, 104:].max() < 0.03  # two cells within them


def test_without_smoke_the_flame_still_shines():
    whole, clear = (film(FIRE, 2, adjust__smoke=smoke) for smoke in (1, 0))
    assert clear[..., 0].sum() > 0.5 * (whole[..., 0] - whole[..., 2]).sum() > 0
    assert clear[..., 3].sum() < 0.9 * whole[..., 3].sum()


def test_smoke_in_mid_air_does_not_show_the_floor():
    blown = {"fluid__wind": {"x": 40}, "fluid__buoyancy": 1, "size": (96, 70)}
    on_floor, in_air = (
        film(FIRE, 5, fluid__floor=has_floor, **blown)[65:67, 76:86, 3]
        for has_floor in (True, False)
    )
    assert on_floor.max() > 0.5
    assert in_air.max() < 0.1


def test_a_spark_shows_before_the_smoke_and_not_behind_it():
    def spark(z):
        more = f";[emitter.b]; burst = 1; lifetime = 9; size = 6; position.z = {z}"
        return (film(BALL + more, 0.2) - film(BALL, 0.2))[32, 48, 0]

    assert spark(25) > 0.5 and spark(-25) == 0


def test_a_solid_hides_the_smoke_behind_it_only():
    def cover(z):
        wall = f""";[collider.w]; shape = "box"; size = {{ x = 40, y = 99, z = 2 }}; hide = true
            position = {{ x = 20, z = {z} }}"""
        return film(BALL + wall, 0.2)[32, :, 3]

    # The wall's edge is at 48, and is four pixels soft.
    assert cover(26)[42] == 1 and not cover(26)[52:].any()
    assert cover(-26)[52] == 1


def test_smoke_is_lit_from_the_suns_side():
    lit = film(BALL + ";[light.sun]; direction = 'left'; shadow = 1", 0.2)[..., 1]
    assert lit[:, :44].sum() > 3 * lit[:, 52:].sum() > 0


def test_a_placed_fluid_is_the_same_fluid_elsewhere(tmp_path):
    (file := tmp_path / "ball.toml").write_text(BALL.replace(";", "\n"))
    placed = f"[effect.e]; preset = '{file}'; seed = 42; position.x = 10; scale = 0.5; [emitter.z]"
    assert_allclose(film(placed, 0.2, zoom=2)[:, 20:], film(BALL, 0.2)[:, :-20], atol=2e-3)


def test_the_passes_of_a_ball_in_a_wind():
    shot = exposure(
        BALL,
        0.25,
        fluid__wind={"x": 10},
        fluid__position={"y": -54},
        fluid__size={"x": 96, "y": 112, "z": 64},
        fluid__cells=56,
    )
    assert_allclose(motion(shot, 0.1)[28:36, 46:54], np.broadcast_to((1, 0), (8, 8, 2)), atol=0.03)
    assert depths(shot)[0][30:34, 49:53].mean() == pytest.approx(13, abs=3)
    normal = normals(shot)
    y, x = np.indices(normal.shape[1:]) - np.reshape((31.5, 50.5), (2, 1, 1))
    inside = np.hypot(x, y) < 12
    assert np.corrcoef(normal[0][inside], x[inside])[0, 1] > 0.7
    assert np.corrcoef(normal[1][inside], -y[inside])[0, 1] > 0.7
    assert_array_equal(mask(shot, "a"), shot.film.coverage)
    (cloud,) = shot.occluders.clouds
    right, left = cloud.reflecting(np.array([(1, 0, 0), (-1, 0, 0)]), 1)
    middle = 51 - cloud.region[1].start
    assert right[:, middle:].sum() > 2 * left[:, middle:].sum()


def test_emission_and_smoke_add_up_to_the_picture():
    shot = exposure(FIRE, 2)
    fire, smoke = (shot.linear(True, layer(shot)) for layer in (layers.emission, layers.smoke))
    assert fire[..., 0].max() > 1 and not fire[..., 3].any()
    assert_allclose(fire + smoke, shot.linear(True), atol=1e-5)


def test_its_fire_lights_a_prop():
    ball = """;[light.off]; intensity = 0
        [prop.p]; shape = "sphere"; radius = 6; position = { x = 34, y = -20 }"""
    lit, dark = (film(FIRE + ball, 2, fluid__intensity=level)[:, 74:, 0].max() for level in (1, 0))
    assert lit > 0.01 and dark == 0


@pytest.mark.parametrize(
    "change",
    [
        *({f"adjust__{key}": 1.5} for key in ("height", "width", "wind", "smoke", "turbulence")),
        *({"adjust__color": "gas"}, {"adjust__strength": 0.5}, {"seed": 1}, {"quality": "draft"}),
        *({f"fluid__{key}": 0.4} for key in ("expansion", "burn", "glow", "fade", "density")),
        {"fluid__dust_color": "red", "emitter__a__fluid__dust": 0.001},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_key_changes_the_picture(change):
    assert np.abs(film(FIRE, 0.8, **change) - film(FIRE, 0.8)).max() > 1e-3


def test_prepasses_passes_and_outputs_share_one_solve(tmp_path, monkeypatch):
    steps, advance = [], Solver.advance
    monkeypatch.setattr(Solver, "advance", lambda self: steps.append(self.step) or advance(self))
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (96, 64), "skyblue").save("plate.png")
    (tmp_path / "fire.toml").write_text(FIRE.replace(";", "\n"))
    line = (
        "render fire.toml --plate plate.png --warmup 1 --duration 0.2 --pass depth -o a{frame}.png"
    )
    assert not run([*line.split(), "-o", "a.gif", "--quiet"])
    assert len(steps) == len(set(steps)) > 10


@pytest.mark.parametrize("name", PRESETS)
def test_a_bundled_preset_closes_its_loop(name):
    small = {key.replace(".", "__"): value for key, value in SMALL.items()}
    first, last = (
        s.linear(True) for s in shots(name, [1.5, 3.5], time__loop=True, time__duration=2, **small)
    )
    assert first[..., 3].max() > 0.3
    assert_array_equal(first, last)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"fluid__cells": 1000}, "cells, and the limit is 40,000,000"),
        ({"fluid__cells": 200, "time__warmup": 14_000}, "steps of a cell, and the limit"),
        ({"style__kind": "toon"}, "cannot draw a fluid"),
        ({"emitter__a__flow": "fluid"}, "cannot ride the fluid"),
        ({"emitter__a__flow": "fluid", "emitter__a__fluid": False}, "which nothing feeds"),
        ({"emitter__a__trail": 1}, "has a trail and a fluid"),
        ({"fluid__size": {"x": 90, "y": 90}}, "above 0"),
    ],
)
def test_what_cannot_work_is_refused(changes, words):
    with pytest.raises(InputError, match=words):
        preset(FIRE, **changes)


def test_check_states_the_cost(capsys):
    assert not run(["check", "chimney"])
    assert "a fluid of 100x80x48 cells takes" in capsys.readouterr().out


def test_a_box_is_fitted_to_the_picture_and_the_sources():
    text = "burst = 1; shape = 'line'; extent.x = 900; position.y = -200; size = 60; fluid.fuel = 1"
    ((_, grid),) = resolve(preset(text)).fluids
    high, wide, _ = np.multiply(grid.shape, grid.cell)
    assert grid.corner.y == -200 and high > 500 and wide > 1000


def test_a_particle_that_is_briefer_than_a_step_still_feeds():
    assert film(BALL, 0.5, emitter__a__start=0.02, emitter__a__lifetime=0.01)[..., 3].max() == 1


def test_a_source_outside_the_box_is_spoken_of():
    notes = resolve(preset(BALL, emitter__a__position={"x": 500})).notes
    assert any("outside the fluid's box" in note for note in notes)
    assert not film(BALL, 0.2, emitter__a__position={"x": 500}).any()
