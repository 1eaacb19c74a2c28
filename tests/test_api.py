import itertools
import multiprocessing
import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import firesim
from firesim.cli.main import run

TEXT = """
image = { width = 40, height = 30 }
time = { warmup = 1, duration = 0.3, fps = 10 }
emitter.fire = { rate = 40, speed = 12, spread = 360, size = 8, color = "orange" }
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("fire.toml").write_text(TEXT)


def read(name):
    with Image.open(name) as image:
        return np.asarray(image)


@pytest.mark.parametrize(
    ("keywords", "options"),
    [
        ({}, ""),
        ({"seed": 5, "size": (33, 21), "threads": 1}, "--seed 5 --size 33x21"),
        ({"alpha": "straight"}, "--transparent"),
        ({"alpha": "premultiplied"}, "--alpha premultiplied"),
    ],
)
def test_the_same_pixels_as_the_command(keywords, options):
    assert run(f"render fire.toml -o still.png -o {{frame}}.png {options}".split()) == 0
    assert np.array_equal(firesim.render("fire.toml", **keywords), read("still.png"))
    frames = list(firesim.frames(Path("fire.toml"), **keywords))
    assert np.array_equal(frames, [read(f"{k}.png") for k in range(3)])
    assert not np.array_equal(frames[0], frames[2])


def test_a_loaded_preset_brings_its_overrides():
    preset = firesim.load("fire.toml", {"time.at": 0.2, "image.transparent": True})
    still = firesim.render(preset, bits=16)
    assert (still.shape, still.dtype) == ((30, 40, 4), np.uint16)
    opaque = firesim.render(preset, alpha="opaque")
    assert np.array_equal(opaque, list(firesim.frames("fire.toml"))[2])


def test_a_rounded_loop_is_a_warning():
    preset = firesim.load("fire.toml", {"time.loop": True, "time.duration": 0.52})
    with pytest.warns(UserWarning, match="lasts 0.5 s"):
        assert len(list(firesim.frames(preset))) == 5


@pytest.mark.parametrize(
    "keywords",
    [
        {"seed": -1},
        {"size": 5},
        {"size": (0, 5)},
        {"size": (5, float("nan"))},
        {"size": (16_000, 16_000)},
        {"alpha": True},
        {"bits": 12},
        {"threads": 0},
    ],
)
def test_a_bad_argument_is_refused_at_the_call(keywords):
    with pytest.raises(firesim.InputError, match=next(iter(keywords))):
        firesim.frames("fire.toml", **keywords)


def test_the_library_is_light_and_leaves_its_process_alone():
    script = """if True:
        import gc, os, signal, sys
        state = lambda: (gc.isenabled(), dict(os.environ), signal.getsignal(signal.SIGINT))
        before = state()
        import firesim
        assert "numpy" not in sys.modules
        firesim.render("fire.toml")
        assert state() == before
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_public_name_exists():
    assert all(getattr(firesim, name) for name in dir(firesim))
    assert not hasattr(firesim, "rendr")


def test_threads_render_at_once_and_leave_the_hosts_warnings_alone():
    def picture(seed):
        preset = firesim.load("magic", {"time.warmup": 0.3, "quality": "draft"})  # it has images
        return firesim.render(preset, seed=seed % 2, size=(16, 12), threads=2)

    alone, filters = [picture(0), picture(1)], list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_equal(list(pool.map(picture, range(8))), alone * 4)
    assert warnings.filters == filters


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.parametrize("begun", [1, 2])  # from the second frame on, threads work ahead
@pytest.mark.parametrize("on_video", [False, True])
def test_frames_that_have_begun_go_on_in_both_sides_of_a_fork(tmp_path, on_video, begun):
    plate = {"plate.file": str(tmp_path / "plate.mp4")} if on_video else {}
    if on_video:
        assert run(["render", "classic", "--size=300x200", "-qo", plate["plate.file"]]) == 0
    preset = firesim.load("classic", {"time.duration": 1} | plate)
    alone = list(firesim.frames(preset, size=(300, 200), threads=1))[begun:]
    clip = firesim.frames(preset, size=(300, 200), threads=2)
    assert len(list(itertools.islice(clip, begun))) == begun
    child = multiprocessing.get_context("fork").Process(
        target=lambda: np.save(tmp_path / "rest.npy", list(clip)), daemon=True
    )
    child.start()
    child.join(60)
    np.testing.assert_equal([np.load(tmp_path / "rest.npy"), list(clip)], [alone, alone])
