import os
from fractions import Fraction

import av
import numpy as np
import pytest

from firesim.media.gamut import to_yuv420

every_video = pytest.mark.parametrize("name", ["mp4", "webm", "mov"])


def decoded(path):
    with av.open(path) as container:
        stream = container.streams.video[0]
        if path.suffix != ".webm":
            return list(container.decode(stream))
        decoder = av.CodecContext.create("libvpx-vp9", "r")  # the default decoder drops alpha
        return [frame for packet in container.demux(stream) for frame in decoder.decode(packet)]


def rgba(path):
    accurate = 0x40000 | 0x2000 | 2  # rounding, full chroma, bilinear
    options = {"format": "rgba", "src_colorspace": "ITU709", "interpolation": accurate}
    return np.array([frame.reformat(**options).to_ndarray() for frame in decoded(path)], int)


@every_video
@pytest.mark.parametrize("fps", [0.5, 24, 29.9, 30000 / 1001, 240])
@pytest.mark.parametrize("count", [1, 47])
def test_frame_count_and_duration_are_exact(name, fps, count, glow, write_clip):
    tick = 1e-3 if name == "webm" else 1e-9
    with av.open(write_clip(f"a.{name}", glow(count, 32, 32), fps)) as container:
        stream = container.streams.video[0]
        times = [frame.time for frame in container.decode(stream)]
        assert times == pytest.approx(np.arange(count) / fps, abs=tick)
        assert container.duration / 1e6 == pytest.approx(count / fps, abs=1e-3)
        if name != "webm":
            assert stream.duration * stream.time_base == pytest.approx(count / fps, abs=tick)
            assert stream.average_rate == Fraction(fps).limit_denominator(2000)


@every_video
@pytest.mark.parametrize("size", [(1, 1), (161, 123), (160, 123)])
def test_odd_sizes_are_not_resized(name, size, glow, write_clip):
    width, height = size
    frames = np.array(glow(3, width, height))
    frames[:, :, ::8] = 200  # lines that any stretching would move
    shown = rgba(write_clip(f"a.{name}", frames))
    stored = (height + height % 2, width + width % 2) if name == "mp4" else (height, width)
    assert shown.shape[1:3] == stored
    luma_error = (shown[:, :height, :width, :3] - frames) @ (0.2126, 0.7152, 0.0722)
    assert np.abs(luma_error).mean() < 1.5


@every_video
def test_colour_is_converted_to_bt709_and_tagged(name, write_clip):
    path = write_clip(f"a.{name}", np.full((2, 32, 32, 3), (255, 120, 20), np.uint8))
    luma = 0.2126 * 255 + 0.7152 * 120 + 0.0722 * 20
    expected = np.array([luma * 219, (20 - luma) * 224 / 1.8556, (255 - luma) * 224 / 1.5748])
    frame = decoded(path)[0]
    stored = [
        np.frombuffer(plane, "u2")[0] / (1 << frame.format.components[0].bits - 8)
        if name == "mov"
        else np.frombuffer(plane, "u1")[0]
        for plane in frame.planes[:3]
    ]
    assert stored == pytest.approx(expected / 255 + (16, 128, 128), abs=1)
    with av.open(path) as container:
        codec = container.streams.video[0].codec_context
        tags = codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range
    assert tags == (1, 1, 13, 1)  # BT.709's matrix and primaries, sRGB's curve, and limited range


@pytest.mark.parametrize("name", ["webm", "mov"])
def test_alpha_comes_back(name, glow, write_clip):
    frames = np.array(glow(6, 161, 123, alpha=True))
    error = np.abs(rgba(write_clip(f"a.{name}", frames)) - frames)
    assert error[..., :3].mean() < 1.5
    assert error[..., 3].mean() < 0.3
    assert error[..., 3].max() <= (1 if name == "mov" else 8)


def test_prores_keeps_more_than_eight_bits(write_clip):
    ramp = np.linspace(0x4000, 0x4800, 256).astype(np.uint16)  # 8 of the 8-bit levels
    frames = np.broadcast_to(ramp[:, None], (2, 16, 256, 3))
    shown = decoded(write_clip("a.mov", frames))[0].to_ndarray(format="rgb48le")
    assert len(np.unique(shown[0, :, 1])) > 24


def test_mp4_plays_everywhere_and_before_it_has_loaded(glow, write_clip):
    path = write_clip("a.mp4", glow())
    assert decoded(path)[0].format.name == "yuv420p"
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


@every_video
@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="cannot hide cores here")
def test_bytes_do_not_depend_on_the_number_of_cores(name, glow, write_clip):
    frames = glow(12, 640, 200, alpha=name != "mp4")  # wide enough for VP9 to make two tiles
    on_all = write_clip(f"a.{name}", frames).read_bytes()
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert write_clip(f"a.{name}", frames).read_bytes() == on_all
    finally:
        os.sched_setaffinity(0, cores)


@pytest.mark.parametrize("fps, thousands", [(23.976, 24), (29.97, 30), (59.94, 60)])
def test_broadcast_rates_are_stored_as_broadcasters_do(fps, thousands, glow, write_clip):
    with av.open(write_clip("a.mov", glow(3, 16, 16), fps)) as container:
        assert container.streams.video[0].average_rate == Fraction(1000 * thousands, 1001)


def test_the_quick_conversion_is_the_formula_of_bt709():
    rgb = np.random.default_rng(1).integers(0, 256, (6, 142, 3), np.uint8)
    y, u, v = np.zeros((6, 160), "u1"), np.zeros((3, 80), "u1"), np.zeros((3, 80), "u1")
    to_yuv420(rgb.reshape(6, -1), y, u, v)
    luma = rgb @ (0.2126, 0.7152, 0.0722)
    assert np.abs(y[:, :142] - (16 + luma * 219 / 255)).max() < 0.51
    for plane, channel, span in ((u, 2, 1.8556), (v, 0, 1.5748)):
        chroma = (rgb[..., channel] - luma).reshape(3, 2, 71, 2).mean(axis=(1, 3))
        assert np.abs(plane[:, :71] - (128 + chroma / span * 224 / 255)).max() < 0.51
