"""Carries a plate's sound into the video that is written, in step with the pictures."""

import io
import math
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from fractions import Fraction
from itertools import chain, groupby, repeat, takewhile

import av
import numpy as np
from av.container import OutputContainer

from firesim.media.footage import Original
from firesim.media.video import blamed, opened, sounds_of

Packets = Iterator["av.Packet[av.AudioStream]"]

# What players take in each format is copied as it is. Other sound is encoded as the first.
CODECS = {
    "mp4": ("aac", "mp3", "mp3float", "ac3", "eac3", "alac"),
    "webm": ("libopus", "opus", "vorbis"),
    "mov": ("pcm_s24le", "pcm_s16le", "pcm_s16be", "pcm_s24be", "pcm_f32le", "aac", "alac"),
}
RATE = 48_000  # samples a second, of sound that is encoded anew
BIT_RATE = 96_000  # a channel
BLOCK = 1024  # samples that are mixed at a time
GAP = 0.01  # seconds of missing sound that are filled with silence
LEAD_IN = 0.1  # seconds before the first picture that a decoder needs, and MP4 and MOV can hide


class Sound:
    """Writes every track of an original, from its `start` for `duration` seconds."""

    def __init__(
        self, original: Original, output: OutputContainer, duration: float, inputs: ExitStack
    ) -> None:
        """`inputs` closes the files that are opened."""
        if original.then:
            tracks = [_cross_faded(original, _new_stream(output, "stereo"), duration)]
        else:
            with opened(original.file) as source:
                indices = [track.index for track in sounds_of(source)]
            tracks = [_carried(original, index, output, duration, inputs) for index in indices]
        self._output, self._reached = output, dict.fromkeys(tracks, -math.inf)

    def write_until(self, seconds: float) -> None:
        for track in self._reached:
            while self._reached[track] < seconds and (packet := next(track, None)) is not None:
                self._reached[track] = _seconds(packet.pts, packet.time_base)
                self._output.mux(packet)


def _carried(
    original: Original, index: int, output: OutputContainer, duration: float, inputs: ExitStack
) -> Packets:
    """Adds one track to `output` at once. Its packets are made as they are taken."""
    source = inputs.enter_context(opened(original.file))
    track = source.streams[index]
    assert isinstance(track, av.AudioStream)
    if _fits(track, output.format.name) and not _has_gap(original, index, duration):
        stream = output.add_stream_from_template(track)
        lead_in = 0 if output.format.name == "webm" else LEAD_IN
        packets = _copied(source.demux(track), stream, original.start, duration, lead_in)
    else:
        stream = _new_stream(output, "mono" if track.codec_context.channels == 1 else "stereo")
        form = stream.codec_context.format.name, stream.codec_context.layout.name
        frames = chain(_resampled(source.decode(track), original.start, duration, *form), [None])
        packets = chain.from_iterable(map(stream.encode, frames))
    stream.disposition = track.disposition  # which says what track a player picks

    def read() -> Packets:
        with blamed(original.file):
            yield from packets

    return read()


def _has_gap(original: Original, index: int, duration: float) -> bool:
    """Players run copied packets together, so what follows a dropout would come early."""
    with opened(original.file) as source, blamed(original.file):
        due = None
        for packet in source.demux(source.streams[index]):
            begins = _seconds(packet.pts, packet.time_base)
            if packet.pts is None or begins > original.start + duration:
                break
            if due is not None and begins > original.start and abs(begins - due) > GAP:
                return True
            length = _seconds(packet.duration, packet.time_base)
            due = begins + length if length else None
    return False


def _copied(
    packets: Packets, stream: av.AudioStream, start: float, duration: float, lead_in: float
) -> Packets:
    for packet in packets:
        if packet.pts is None or not packet.size:
            continue
        packet.pts = packet.dts = packet.pts - round(start / packet.time_base)
        if _seconds(packet.pts, packet.time_base) >= duration:
            return
        if _seconds(packet.pts + (packet.duration or 1), packet.time_base) > -lead_in:
            packet.stream = stream
            yield packet


def _cross_faded(original: Original, stream: av.AudioStream, duration: float) -> Packets:
    """The first tracks of two originals, as one that keeps its power while it fades across."""
    assert original.then
    (first, second), begins, seconds = original.then
    begins, total = begins - original.start, round(duration * RATE)
    early = _blocks(first and first._replace(start=original.start), duration)
    late = _blocks(second and second._replace(start=second.start - begins), duration)
    for start, old, new in zip(range(0, total, BLOCK), early, late, strict=False):
        angle = (((start + np.arange(BLOCK)) / RATE - begins) / seconds).clip(0, 1) * (math.pi / 2)
        mixed = (old * np.cos(angle) + new * np.sin(angle))[:, : total - start]
        frame = av.AudioFrame.from_ndarray(mixed.astype(np.float32), "fltp", "stereo")
        frame.rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), start
        yield from stream.encode(frame)
    yield from stream.encode(None)


def _blocks(original: Original | None, duration: float) -> Iterator[np.ndarray]:
    """Its first track as (2, BLOCK) samples, and then silence for ever."""
    held = np.zeros((2, 0), np.float32)
    if original and original.has_sound:
        with opened(original.file) as source, blamed(original.file):
            frames = source.decode(sounds_of(source)[0])
            for frame in _resampled(frames, original.start, duration, "fltp", "stereo"):
                held = np.hstack([held, frame.to_ndarray()])
                while held.shape[1] >= BLOCK:
                    yield held[:, :BLOCK]
                    held = held[:, BLOCK:]
    yield np.pad(held, ((0, 0), (0, BLOCK - held.shape[1])))
    yield from repeat(np.zeros((2, BLOCK), np.float32))


def _new_stream(output: OutputContainer, layout: str) -> av.AudioStream:
    stream = output.add_stream(CODECS[output.format.name][0], RATE, layout=layout)
    assert isinstance(stream, av.AudioStream)
    stream.codec_context.bit_rate = BIT_RATE * stream.codec_context.channels
    return stream


def _resampled(
    frames: Iterator[av.AudioFrame], start: float, duration: float, format: str, layout: str
) -> Iterator[av.AudioFrame]:
    """Silence fills any gap in the source's times, so that what follows stays in step."""
    end, written = start + duration, 0
    wanted = takewhile(lambda frame: _seconds(frame.pts, frame.time_base) <= end, frames)
    # A broadcast changes its rate or channels between programmes, and each needs its own graph.
    for _, run in groupby(wanted, lambda one: (one.rate, one.layout.name, one.format.name)):
        graph, first = av.filter.Graph(), next(run)
        skipped = round(written / RATE * first.sample_rate)
        source = graph.add_abuffer(
            sample_rate=first.sample_rate,
            format=first.format.name,
            layout=first.layout.name,
            time_base=first.time_base,
        )
        stages = [
            graph.add("asetpts", f"PTS-({start:f})/TB"),
            graph.add("atrim", f"start=0:end={duration:f}"),
            graph.add("aresample", f"{RATE}:async=1:min_hard_comp={GAP}:first_pts={skipped}"),
            graph.add("aformat", f"sample_fmts={format}:channel_layouts={layout}"),
            graph.add("abuffersink"),
        ]
        graph.link_nodes(source, *stages).configure()
        for frame in chain([first], run, [None]):
            graph.push(frame)
            for resampled in _drained(graph):
                written += resampled.samples
                yield resampled


def _fits(track: av.AudioStream, format: str) -> bool:
    """A format may take a codec only at some rates, which a trial in memory finds out."""
    try:
        with av.open(io.BytesIO(), "w", format) as trial:
            trial.add_stream_from_template(track)
            trial.start_encoding()
    except (av.FFmpegError, ValueError):
        return False
    return track.codec_context.name in CODECS[format]


def _drained(graph: av.filter.Graph) -> Iterator[av.AudioFrame]:
    with suppress(av.BlockingIOError, av.EOFError):
        while isinstance(frame := graph.pull(), av.AudioFrame):
            yield frame


def _seconds(ticks: int | None, tick: Fraction | None) -> float:
    return float((ticks or 0) * (tick or 0))
