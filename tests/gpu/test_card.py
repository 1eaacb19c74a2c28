"""Compares the GPU back end with the CPU. `make test-gpu` runs these on a real device."""

import os

import numpy as np
import pytest
import scenes
from gpu import trials
from PIL import Image
from scenes import rendered

import firesim
from firesim import pipeline
from firesim.backend.threads import Pool
from firesim.cli.main import run
from firesim.pipeline import Shot
from firesim.preset.files import bundled
from firesim.renderer.draw.camera import Framing
from firesim.scene.notes import has_props

# The imitation takes minutes over all presets, so it does them only if asked.
ASKED = os.environ.get("FIRESIM_TEST_GPU")
PRESETS, SIZE = (
    bundled() if ASKED else ["classic", "fireworks"],
    None if ASKED == "real" else (96, 72),
)


@pytest.fixture(autouse=True)
def _paint_exactly(monkeypatch):
    """A GPU has no need of the CPU's coarse grids, whose own error tests/raster bounds."""
    monkeypatch.setattr("firesim.renderer.raster.resolution.CROWDED", np.inf)


def assert_alike(found, expected):
    """The tolerance of the GPU section of docs/architecture.md."""
    gaps = np.abs(found.astype(int) - expected)
    assert expected.any()
    assert gaps.max() <= 1 and gaps.mean() < 0.01


@pytest.mark.parametrize("scene", trials.SCENES)
def test_a_scene_matches_the_cpu_and_repeats(pool, scene):
    found, again = trials.outcome(scene, pool), trials.outcome(scene, pool)
    trials.assert_matches(found, trials.outcome(scene, Pool(1)))
    assert all(found[name].tobytes() == again[name].tobytes() for name in found)


@pytest.mark.parametrize("name", PRESETS)
def test_a_bundled_preset_matches_the_cpu_unless_it_has_props(pool, name):
    if has_props(firesim.load(name)):
        with pytest.raises(firesim.InputError, match="props are drawn only on the CPU"):
            firesim.render(name, size=SIZE, device="cuda")
        return
    assert_alike(firesim.render(name, size=SIZE, device="cuda"), firesim.render(name, size=SIZE))


def test_a_glow_at_quarter_size_matches_the_cpu(pool):
    preset = firesim.load("classic", {"image.bloom": 1, "image.bloom_radius": 1})
    assert_alike(*(firesim.render(preset, size=(131, 99), device=on) for on in ("cuda", "cpu")))


def test_every_frame_of_a_clip_matches_the_cpu(pool):
    small = {"image__width": 130, "image__height": 70, "image__bloom": 0.2}
    preset = scenes.preset(scenes.EVERYTHING, time__warmup=0.5, time__duration=0.8, **small)
    for pair in zip(firesim.frames(preset, device="cuda"), firesim.frames(preset), strict=True):
        assert_alike(*pair)


def test_painting_in_coats_changes_nothing(pool, monkeypatch):
    whole = trials.outcome("smoke", pool, passes=False)["film"]
    monkeypatch.setattr("firesim.gpu.paint.MOST_ENTRIES", 3)
    assert np.array_equal(trials.outcome("smoke", pool, passes=False)["film"], whole)


@pytest.mark.parametrize(
    "keys",
    ["rate = 1; start = 9", "burst = 3; lifetime = 0.1", "burst = 3; position = { x = 1e6 }"],
)
@pytest.mark.filterwarnings("ignore:no particle is ever born", "ignore:the last particle dies")
def test_nothing_to_draw_leaves_the_background(pool, keys):
    preset = scenes.preset(f'{keys}; lit = true; blend = "alpha"', image__background="teal")
    assert np.array_equal(
        *(firesim.render(preset, size=(9, 5), device=on) for on in ("cpu", "cuda"))
    )


def test_a_fitted_strip_from_the_command_line_matches_the_cpu(pool, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for device in ("cpu", "cuda"):
        assert run(f"timeline classic --panel 30x40 --device {device} -o {device}.png".split()) == 0
    assert_alike(*(np.asarray(Image.open(f"{device}.png")) for device in ("cuda", "cpu")))


def test_only_frames_and_a_few_counts_cross_to_the_host(imitated):
    text = """
        [emitter.a]
        rate = 100000; lifetime = [0.05, 0.1]; speed = 90; spread = 360; size = 1
        lit = true; blend = "alpha"
        [emitter.b]
        parent = "a"; on = "death"; burst = 1; lifetime = 0.05; size = 1
    """
    shots = [Shot(time, Framing(32, 32)) for time in (0.2, 0.25)]
    with pipeline.engine("cuda", Pool(1)) as pool:
        for exposure in rendered(scenes.preset(text), shots, pool):
            assert sum(exposure.view.counts().values()) > 12_000
            frame = exposure.picture()
            traffic = imitated.uploaded + imitated.downloaded - frame.nbytes
            imitated.uploaded = imitated.downloaded = 0
    assert 0 < traffic < 2000  # in three steps, with 10,000 births and as many deaths
