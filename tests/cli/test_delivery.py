"""Tests what compositors and farms need of `render`: names, ranges, layers and rates."""

import json
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import OpenEXR
import pytest
from PIL import Image


def exr(name):
    file = OpenEXR.File(name, separate_channels=True)
    return file.header(), {name: each.pixels for name, each in file.channels().items()}


@pytest.mark.parametrize(
    "name, second",
    [("f.%04d.png", "f.0001.png"), ("f.###.png", "f.001.png"), ("f%d.png", "f1.png")],
)
def test_frames_are_numbered_as_printf_and_nuke_do(firesim, name, second):
    firesim.ok(f"render glow.toml -o '{name}'")
    assert len(firesim.written()) == 4
    assert second in firesim.written()


@pytest.mark.parametrize("name", ["take#2.png", "100%done.png", "50%.png"])
def test_other_signs_in_a_name_stay(firesim, name):
    firesim.ok(f"render glow.toml -o '{name}'")
    assert firesim.written() == {name}


@pytest.mark.parametrize("fps", ["7", "30000/1001", "144"])
def test_a_range_has_the_bytes_of_the_whole_run(firesim, fps):
    common = (
        f"render torch --size 48x36 --quality draft --fps {fps} --duration {5.0 / Fraction(fps)}"
    )
    firesim.ok(f"{common} -o whole/%d.exr")
    firesim.ok(f"{common} --frame-range 3-4 --first-frame 1001 -o part/%04d.exr")
    assert sorted(file.name for file in Path("part").iterdir()) == ["1004.exr", "1005.exr"]
    for frame in (3, 4):
        whole = Path(f"whole/{frame}.exr").read_bytes()
        assert Path(f"part/{1001 + frame}.exr").read_bytes() == whole


def test_a_range_of_an_animation_is_those_frames(firesim):
    firesim.ok("render glow.toml -o %d.png")
    firesim.ok("render glow.toml --frame-range 2-3 -o a.apng")
    with Image.open("a.apng") as played:
        assert played.n_frames == 2
        assert np.array_equal(played, firesim.read("2.png"))


def test_layers_hold_what_separate_files_would(firesim):
    passes = "--pass depth --pass emission --pass mask --pass motion --fps 24000/1001"
    firesim.ok(f"render glow.toml --transparent {passes} -o apart/a.exr")
    firesim.ok(f"render glow.toml --transparent {passes} --layers -o one/a.exr")
    assert [file.name for file in Path("one").iterdir()] == ["a.exr"]
    header, channels = exr("one/a.exr")
    for channel, file, own in [
        ("A", "a", "A"),
        ("Z", "a.depth", "Y"),
        ("emission.G", "a.emission", "G"),
        ("mask.fume", "a.mask-fume", "Y"),
        ("motion.G", "a.motion", "G"),
    ]:
        assert channels[channel].any()
        assert np.array_equal(channels[channel], exr(f"apart/{file}.exr")[1][own])
    assert header["framesPerSecond"] == Fraction(24000, 1001)
    assert header["chromaticities"][:2] == pytest.approx((0.64, 0.33))


def test_half_floats_are_the_nearest_and_never_infinite(firesim):
    bright = "render glow.toml --set image.exposure=1e6"
    firesim.ok(f"{bright} -o full.exr")
    firesim.ok(f"{bright} --half -o half.exr")
    full, half = exr("full.exr")[1]["R"], exr("half.exr")[1]["R"]
    assert full.max() > 65504
    assert half.dtype == np.float16
    assert np.array_equal(half, full.clip(0, 65504).astype(np.float16))


@pytest.mark.parametrize("plays, gif_repeats", [(0, 0), (1, None), (3, 2)])
def test_plays(firesim, plays, gif_repeats):
    firesim.ok(f"render glow.toml --plays {plays} -o a.gif -o a.webp -o a.apng")
    for name, count in (("a.gif", gif_repeats), ("a.webp", plays), ("a.apng", plays)):
        with Image.open(name) as image:
            assert image.info.get("loop") == count


def test_a_fraction_is_stored_exactly(firesim):
    firesim.ok("render glow.toml --fps 30000/1001 -o a.mp4")
    with av.open("a.mp4") as container:
        assert container.streams.video[0].average_rate == Fraction(30000, 1001)


def test_numbers_are_neither_tagged_as_colour_nor_put_into_jpeg(firesim):
    outcome = firesim.ok("render dot.toml --pass mask --pass motion --pass emission -o a.jpg")
    assert "written as .png" in outcome.err
    assert {"a.mask-dot.png", "a.motion.png", "a.emission.jpg"} < firesim.written()
    assert b"sRGB" not in Path("a.motion.png").read_bytes()


@pytest.mark.parametrize(
    "line, words",
    [
        ("--frame-range 1001-1002 --first-frame 1001 -o %d.png", "frames are 0-3"),
        ("--frame-range 3-1 -o %d.png", "such as 0-24"),
        ("--frame-range 1-2 -o a.png", "takes --at"),
        ("--first-frame 5 -o a.gif", "needs numbered frames"),
        ("--layers -o a.png", "for EXR"),
        ("--half -o a.png", "for EXR"),
        ("--plays 2 -o a.mp4", "player decides"),
        ("--fps 30/0 -o a.gif", "number or fraction"),
    ],
)
def test_an_option_that_cannot_work_is_refused(firesim, line, words):
    outcome = firesim(f"render glow.toml {line}")
    assert (outcome.status, firesim.written()) == (2, set())
    assert words in outcome.err


def test_a_job_file_takes_the_same_options(firesim):
    options = {"frame-range": "1-3", "first-frame": 10, "layers": True, "pass": "mask"}
    Path("jobs.jsonl").write_text(
        json.dumps({"preset": "glow.toml", "output": "b/##.exr"} | options)
    )
    firesim.ok("batch --from jobs.jsonl --jobs 1 --split 2")
    firesim.ok("render glow.toml --layers --pass mask -o r/%d.exr")
    assert sorted(file.name for file in Path("b").glob("*.exr")) == ["11.exr", "12.exr", "13.exr"]
    assert Path("b/13.exr").read_bytes() == Path("r/3.exr").read_bytes()
