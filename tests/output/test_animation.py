"""Tests what every animation format promises."""

import os
import threading
import weakref
from contextlib import contextmanager, redirect_stdout

import numpy as np
import pytest

from firesim.errors import RenderError
from firesim.output import animation, apng
from firesim.output.animation import open_animation
from firesim.output.clip import Spec, exact_rate
from firesim.output.formats import FORMATS, format_of

every_format = pytest.mark.parametrize("name", [n for n, f in FORMATS.items() if f.animated])


def opening(path, name, frames):
    shape = {"width": 96, "height": 64, "alpha": False}
    return open_animation(Spec(path, format_of(name), fps=exact_rate(25), frames=frames, **shape))


@contextmanager
def disk_that_holds(size):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@every_format
def test_standard_output_gets_the_same_bytes_as_a_file(name, glow, write_clip, capsysbinary):
    frames = glow()
    with opening(None, name, len(frames)) as clip:
        for frame in frames:
            clip.add(frame)
    assert capsysbinary.readouterr().out == write_clip(f"a.{name}", frames).read_bytes()


@every_format
@pytest.mark.parametrize("room", [0.1, 0.9999])
def test_a_full_disk_is_one_line_and_spares_the_earlier_file(name, room, glow, write_clip):
    frames = glow(20)
    path = write_clip(f"a.{name}", frames)
    earlier = path.read_bytes()
    message = rf"^cannot write .*a\.{name}: file too large$"
    with pytest.raises(RenderError, match=message), disk_that_holds(int(room * len(earlier))):
        write_clip(path.name, frames)
    assert path.read_bytes() == earlier
    assert list(path.parent.iterdir()) == [path]


@every_format
@pytest.mark.skipif(os.name != "posix", reason="a broken pipe has another error elsewhere")
def test_a_reader_that_leaves_is_one_line(name, glow):
    reader, writer = os.pipe()
    os.close(reader)
    message = "^cannot write standard output: the reader closed the pipe$"
    with os.fdopen(writer, "w") as pipe, redirect_stdout(pipe):
        with pytest.raises(RenderError, match=message), opening(None, name, 6) as clip:
            for frame in glow(6):
                clip.add(frame)
        pipe.flush()  # as Python does at exit, which must not fail a second time


@every_format
def test_an_interrupt_leaves_no_file_and_no_thread(name, glow, tmp_path):
    threads = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt), opening(tmp_path / "a", name, 10) as clip:
        for frame in glow(5):
            clip.add(frame)
        raise KeyboardInterrupt
    assert not any(tmp_path.iterdir())
    assert set(threading.enumerate()) <= threads


@every_format
def test_frames_are_let_go_as_the_clip_is_written(name, glow, tmp_path):
    added = []
    with opening(tmp_path / "a", name, 40) as clip:
        for frame in glow(40):
            copy = frame.copy()
            added.append(weakref.ref(copy))
            clip.add(copy)
            assert sum(each() is not None for each in added) <= animation.BACKLOG + 4


@pytest.mark.parametrize("count", [2, 4])
def test_the_wrong_number_of_frames_is_an_error(count, glow, tmp_path):
    with pytest.raises(ValueError, match="3 frames"), opening(tmp_path / "a", "apng", 3) as clip:
        for frame in glow(count):
            clip.add(frame)
    assert not any(tmp_path.iterdir())


def test_a_frame_of_the_wrong_shape_is_an_error(glow, tmp_path):
    with pytest.raises(ValueError, match="does not fit"), opening(tmp_path / "a", "gif", 1) as clip:
        clip.add(glow(1, alpha=True)[0])


def test_adding_does_not_wait_for_the_encoder(monkeypatch, glow, tmp_path):
    rendered = threading.Event()

    def late_encoder(file, clip, frames):
        assert rendered.wait(10)
        file.writelines(frames)

    monkeypatch.setattr(apng, "write", late_encoder)
    frames = glow(animation.BACKLOG)
    with opening(tmp_path / "a", "apng", len(frames)) as clip:
        for frame in frames:
            clip.add(frame)
        rendered.set()
    assert (tmp_path / "a").read_bytes() == np.array(frames).tobytes()


def test_an_encoder_that_fails_stops_the_render_early(monkeypatch, glow, tmp_path):
    monkeypatch.setattr(apng, "write", lambda *_: 1 / 0)
    frames = iter(glow(20))
    with pytest.raises(ZeroDivisionError), opening(tmp_path / "a", "apng", 20) as clip:
        for frame in frames:
            clip.add(frame)
    assert len(list(frames)) > 10


@pytest.mark.parametrize(("name", "tick"), [("gif", 10), ("webp", 1), ("apng", 1e-3)])
@pytest.mark.parametrize("fps", [0.3, 12, 24, 25, 30000 / 1001, 30, 50])
def test_every_frame_begins_within_half_a_tick_of_its_time(name, tick, fps, glow, write_clip, play):
    frames = glow(3, 9, 7) * 10 + glow(1, 9, 7) * 7  # repeated frames are not merged
    _, durations = play(write_clip(f"a.{name}", frames, fps))
    assert np.cumsum(durations) == pytest.approx(np.arange(1, 38) * 1000 / fps, abs=tick * 0.501)


@pytest.mark.parametrize("name", ["webp", "webm", "mov"])
def test_the_colour_of_faint_straight_alpha_costs_few_bits(name, write_clip):
    light = np.random.default_rng(1).integers(1, 3, size=(3, 64, 96, 3))  # dither, and no more
    alpha = light.max(axis=-1, keepdims=True)
    frames = np.concatenate([light * 255 // alpha, alpha], axis=-1).astype(np.uint8)
    as_given = write_clip(f"a.{name}", frames).stat().st_size
    assert write_clip(f"a.{name}", frames, straight=True).stat().st_size < as_given / 3
