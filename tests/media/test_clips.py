"""Clips as PyAV writes them: alpha, odd tags, and sound that is carried into a new file."""

from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

from firesim.media.footage import mattes
from firesim.media.reader import examined
from firesim.output.sound import Sound

BEEP = 0.8  # seconds; it lasts a tenth of one


def clip(name, *codecs, rate=48_000, dropout=(0, 0), start=0):
    """A second long. Only its last track has the beep."""
    with av.open(name, "w") as file:
        video = file.add_stream("libx264", rate=10, width=16, height=16)
        tracks = [file.add_stream(codec, rate=rate, layout="mono") for codec in codecs]
        packets = []
        for number in range(start, start + 10):
            frame = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8), "rgb24")
            frame.pts = number
            packets += video.encode(frame)
        packets += video.encode()
        times = np.arange(rate) / rate
        beep = 20_000 * np.sin(6000 * times) * (times >= BEEP) * (times < BEEP + 0.1)
        for track in tracks:
            for first in range(0, rate, 480):
                levels = (beep[None, first : first + 480] * (track is tracks[-1])).astype(np.int16)
                frame = av.AudioFrame.from_ndarray(levels, "s16", "mono")
                frame.rate, frame.time_base = rate, Fraction(1, rate)
                frame.pts = first + start * rate // 10
                for packet in track.encode(frame):
                    packets += [packet] * (not dropout[0] < first / rate < dropout[1])
            packets += track.encode()
        file.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return Path(name)


def carried(source, name, duration=1):
    """Each track's codec, and the times at which a player that runs its samples together beeps."""
    with av.open(name, "w") as output, ExitStack() as inputs:
        Sound(examined(source).original, output, duration, inputs).write_until(np.inf)
    with av.open(name) as file:
        count = len(file.streams.audio)
    for number in range(count):
        with av.open(name) as file:
            frames = list(file.decode(audio=number))
            levels = np.abs(np.hstack([frame.to_ndarray()[0] for frame in frames]).astype(float))
            loud = np.flatnonzero(levels > max(0.3 * levels.max(), 0.1)) / frames[0].rate
            beeps = loud[np.diff(loud, prepend=-1) > 0.2] + frames[0].time
            yield file.streams.audio[number].codec_context.name, beeps.tolist()


@pytest.mark.parametrize("name", ["o.mov", "o.mp4", "o.webm"])
@pytest.mark.parametrize("codec", ["pcm_s16le", "aac", "libopus"])
def test_sound_stays_in_step_after_a_dropout(codec, name):
    ((_, whole),) = carried(clip("whole.mkv", codec), name)
    ((_, after),) = carried(clip("gap.mkv", codec, dropout=(0.2, 0.6)), name)
    assert whole + after == pytest.approx([BEEP, BEEP], abs=0.03)


@pytest.mark.parametrize(("rate", "stored"), [(11_025, "aac"), (44_100, "mp3float")])
def test_sound_is_copied_only_at_a_rate_that_the_format_takes(rate, stored):
    ((codec, beeps),) = carried(clip("a.mkv", "mp3", rate=rate), "o.mp4")
    assert (codec, beeps) == (stored, pytest.approx([BEEP], abs=0.03))


def test_every_track_is_kept():
    tracks = list(carried(clip("a.mkv", "pcm_s16le", "flac"), "o.mov"))
    assert tracks == [("pcm_s16le", []), ("pcm_s24le", pytest.approx([BEEP], abs=0.002))]


def test_sound_may_change_its_rate_on_the_way():
    parts = clip("a.ts", "mp2", start=10), clip("b.ts", "mp2", rate=32_000, start=21)
    Path("both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    with av.open("o.mov", "w") as output, ExitStack() as inputs:
        original = examined(parts[0]).original._replace(file=Path("both.ts"))
        Sound(original, output, 2.1, inputs).write_until(np.inf)
    with av.open("o.mov") as file:
        loud = np.abs(np.hstack([frame.to_ndarray()[0] for frame in file.decode()])) > 2**29
    assert 0.1 + np.flatnonzero(loud)[-1] / 48_000 == pytest.approx(2.1, abs=0.04)


def test_tags_need_not_be_utf_8():
    data = clip("a.mkv", "aac").read_bytes()
    Path("a.mkv").write_bytes(data.replace(b"Lavf", b"L\xe9vf").replace(b"Lavc", b"L\xe9vc"))
    assert examined(Path("a.mkv")).length == 10


@pytest.mark.parametrize("codec", ["libvpx", "libvpx-vp9"])
def test_a_webms_alpha_is_its_matte(codec):
    with av.open("a.webm", "w") as file:
        options = {"auto-alt-ref": "0"}
        stream = file.add_stream(codec, 10, options, width=32, height=32, pix_fmt="yuva420p")
        for alpha in (255, 255, 60, 200):
            frame = av.VideoFrame.from_ndarray(np.full((32, 32, 4), (9, 9, 9, alpha), "u1"), "rgba")
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    matte = mattes(examined(Path("a.webm")), 1)
    shares = [matte.at(index, (32, 32)).mean() for index in (3, 0, 2)]
    assert shares == pytest.approx([200 / 255, 1, 60 / 255], abs=0.02)
