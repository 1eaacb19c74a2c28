"""Tests what must hold for any effect, from preset to picture."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scenes import (
    BUNDLED,
    EVERYTHING,
    FAMILY,
    PUFFS,
    SHEET,
    exposure,
    exposures,
    film,
    films,
    history,
    shots,
    still_time,
)

from firesim.backend.threads import Pool
from firesim.cli.main import run
from firesim.job.passes import layers
from firesim.job.passes.particles import bounds, mask, motion
from firesim.prepare import prepare
from firesim.scene.loader import parse
from firesim.sim.simulation import Simulation
from firesim.sim.world import World

pytestmark = pytest.mark.filterwarnings("error")


def last_light(taken):
    """Exposures that are never looked at still advance the simulation."""
    for shot in taken:
        last = shot
    return last.linear(transparent=True), last.view.counts()


@pytest.mark.parametrize("name", BUNDLED)
def test_a_moment_has_the_same_bits_however_it_is_reached(name):
    """Directly, which skips births, or by slow and then fast frames on three threads."""
    end = still_time(name) + 0.013
    light, particles = last_light(shots(name, [end]))
    assert light.any()
    times = [*np.arange(0, end - 0.1, 1 / 6), *(end - np.arange(9, -1, -1) / 144)]
    again, counted = last_light(shots(name, times, threads=3))
    assert_array_equal(again, light)
    assert counted == particles


@pytest.mark.parametrize(("steps", "loop"), [(60, False), (7, False), (25, True)])
def test_every_frame_of_a_clip_is_the_still_at_its_time(steps, loop):
    times = np.arange(60) / 24
    options = {"time__steps_per_second": steps, "time__loop": loop, "image__bloom": 0.3}
    clip = films(EVERYTHING, times, **options)
    for frame in range(0, 60, 11):
        assert_array_equal(film(EVERYTHING, times[frame], **options), clip[frame])


def test_one_run_may_jump_far_ahead_and_change_its_framing():
    times = [0.5, 0.5, 1, 700, 700.01, 9000]
    for time, frame in zip(times, films(EVERYTHING, times), strict=True):
        assert_array_equal(film(EVERYTHING, time), frame)


@pytest.mark.parametrize("threads", [2, 7])
def test_threads_change_no_bit_of_any_pass(threads):
    def passes(count):
        crowded = {"emitter__spark__rate": 3000, "emitter__flame__sheet__points": 200}
        shot = exposure(EVERYTHING, 1.3, size=(301, 203), zoom=3, threads=count, **crowded)
        return shot.linear(True), shot.picture(), mask(shot, "smoke"), motion(shot, 0.04)

    for many, one in zip(passes(threads), passes(1), strict=True):
        assert_array_equal(many, one)


def test_a_long_warm_up_spawns_no_more_than_a_short_one(monkeypatch):
    births, add = [], World.add

    def counting(world, components, count, group):
        births[-1] += count
        return add(world, components, count, group)

    monkeypatch.setattr(World, "add", counting)
    for time in (3, 3000):
        births.append(0)
        exposure(EVERYTHING, time)
    assert_allclose(births[1], births[0], rtol=0.05)


@pytest.mark.parametrize(
    "newcomer",
    [
        "[emitter.new]; rate = 99; steps_per_second = 500",
        '[emitter.new]; parent = "spark"; rate = 30; lifetime = 4; inherit_color = true; trail = 2',
        '[flow.new]; eddies = [{}]; [emitter.new]; rate = 9; flow = "new"',
    ],
)
def test_adding_an_emitter_leaves_the_others_as_they_were(newcomer):
    scene = SHEET + PUFFS + FAMILY
    dark = {"emitter__new__alpha": 0}
    for text in (f"{newcomer}; {scene}", f"{scene}; {newcomer}"):
        before, after = (next(history(one, [2.5])) for one in (scene, text))
        assert len(after.pop("new").age)
        np.testing.assert_equal(after, before)
        assert_array_equal(film(text, 2.5, **dark), film(scene, 2.5))


@pytest.mark.parametrize("size", [(1, 1), (1, 9), (15, 1), (17, 3), (63, 65), (129, 31)])
def test_a_picture_of_any_size_is_the_middle_of_a_larger_one(size):
    width, height = size
    whole = film(EVERYTHING, 1.3, size=(width + 40, height + 40))
    assert_allclose(film(EVERYTHING, 1.3, size=size), whole[20:-20, 20:-20], atol=1e-4, rtol=1e-3)
    shot = exposure(EVERYTHING, 1.3, size=size, image__bloom=0.3)
    assert shot.picture().shape == (height, width, 3)
    assert shot.picture("straight", 16).shape == (height, width, 4)


@pytest.mark.parametrize("text", [EVERYTHING, "rate = 0", "burst = 5; lifetime = 0"], ids="abc")
def test_an_empty_frame_is_the_background_in_every_pass(text):
    shot = exposure(text, 0, image__background="#123456", image__bloom=0.3)
    assert (shot.picture() == [0x12, 0x34, 0x56]).all()
    assert not any(shot.view.counts().values())
    for nothing in (
        shot.picture("straight"),
        shot.picture(layer=layers.smoke(shot)),
        motion(shot, 1),
    ):
        assert not nothing.any()
    assert all(bounds(shot, name) is None for name in shot.view.counts())


def test_a_picture_is_the_callers_to_keep():
    pictures = [(shot.picture(), shot.linear(True)) for shot in exposures(EVERYTHING, [1, 2])]
    alone = exposure(EVERYTHING, 1)
    np.testing.assert_equal(pictures[0], (alone.picture(), alone.linear(True)))


# A flame's own opacity is a curve of each pixel's light, so its sum depends on the pixels' size.
LINEAR = {"image__opacity": 0}


@pytest.mark.parametrize("name", BUNDLED)
def test_an_effect_is_as_bright_in_a_small_draft(name):
    def light(**options):
        shot = next(shots(name, [still_time(name)], **options, **LINEAR))
        return shot.linear(True).mean(axis=(0, 1))

    assert_allclose(light(size=(200, 150)), light(size=(400, 300), quality="normal"), rtol=0.1)


@pytest.mark.parametrize(("zoom", "quality"), [(1, "draft"), (1, "high"), (8, "normal")])
def test_a_campfire_keeps_its_shape_at_every_size_and_quality(zoom, quality):
    def blocks(zoom, quality):
        size, time = (200 * zoom, 150 * zoom), still_time("campfire")
        light = next(shots("campfire", [time], size, quality=quality, **LINEAR)).linear(True)
        return light.reshape(30, 5 * zoom, 40, 5 * zoom, 4).mean(axis=(1, 3), dtype=float)

    found, normal = blocks(zoom, quality), blocks(2, "normal")
    assert_allclose(found.sum(axis=(0, 1)), normal.sum(axis=(0, 1)), rtol=0.05)
    assert np.abs(found - normal).sum() < 0.15 * normal.sum()


@pytest.mark.parametrize(
    "options",
    [
        "timeline fireworks --times 1,2,1 --panel 40x30 -o a.png",
        "render fire-pit --size 64x48 --style toon --duration 0.3 -o {frame}.png",
        "render fire-pit --plate ../plate.png --duration 0.3 --pass depth -o {frame}.png -o a.gif",
        "render fire-pit --plate ../plate.png --duration 0.3 -o {frame}.png -o {frame}.exr",
        "render campfire --plate ../plate.png --duration 0.3 --transparent -o a.apng",
        "render campfire --size 64x48 --duration 0.3 --pass mask -o {frame}.png",
        "sheet campfire --grid 3x2 --cell 32x32 --loop -o a.png",
        "sheet explosion --grid 3x2 --cell 32x32 --pass motion --pass lightmap -o a.png",
    ],
)
def test_frames_side_by_side_give_the_files_and_counts_of_one_thread(
    options, tmp_path, monkeypatch, capfd
):
    Image.effect_mandelbrot((64, 48), (-2, -1, 1, 1), 50).save(tmp_path / "plate.png")
    found = []
    for threads in (1, 3):
        (folder := tmp_path / str(threads)).mkdir()
        monkeypatch.chdir(folder)
        assert run([*options.split(), "--quality=draft", f"--threads={threads}", "--json"]) == 0
        files = {file.name: file.read_bytes() for file in folder.iterdir()}
        found.append((json.loads(capfd.readouterr().out)["particles"], files))
    assert found[0] == found[1]


def test_a_styled_scene_simulates_each_effect_as_often_however_many_there_are(monkeypatch):
    families, start = [], Simulation.__init__

    def counting(simulation, effect, *rest):
        families.append(len(effect.families))
        start(simulation, effect, *rest)

    monkeypatch.setattr(Simulation, "__init__", counting)
    totals = []
    for count in (1, 5):
        placed = (f'effect.e{n} = {{ preset = "candle", start = {n} }}' for n in range(count))
        prepare(parse("\n".join(placed), overrides={"style.kind": "toon"}), Pool(1))
        totals.append(sum(families))
        families.clear()
    assert totals[1] == 5 * totals[0] > 0
