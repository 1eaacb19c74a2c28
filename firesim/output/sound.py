"""Carries a plate's sound into the video that is written, in step with the pictures."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from fractions import Fraction

import av
from av.container import OutputContainer

from firesim.media.footage import Original
from firesim.media.video import blamed, opened, sound_of

# What players take in each format is copied as it is. Other sound is encoded as the first.
CODECS = {
    "mp4": ("aac", "mp3", "mp3float", "ac3", "eac3", "alac"),
    "webm": ("libopus", "opus", "vorbis"),
    "mov": ("pcm_s24le", "pcm_s16le", "pcm_s16be", "pcm_s24be", "pcm_f32le", "aac", "alac"),
}
RATE = 48_000  # samples a second, of sound that is encoded anew
BIT_RATE = 96_000  # a channel
LEAD_IN = 0.1  # seconds before the first picture that a decoder needs, and MP4 and MOV can hide


class Sound:
    """An original's, from its `start` for `duration` seconds. `inputs` closes its file."""

    def __init__(
        self, original: Original, output: OutputContainer, duration: float, inputs: ExitStack
    ) -> None:
        self._file, self._start = original.file, original.start
        self._output, self._duration = output, duration
        source = inputs.enter_context(opened(original.file))
        track, codecs = sound_of(source), CODECS[output.format.name]
        assert track
        if track.codec_context.name in codecs:
            stream = output.add_stream_from_template(track)
            self._packets = self._copied(source.demux(track), stream)
        else:
            layout = "mono" if track.channels == 1 else "stereo"
            encoder = output.add_stream(codecs[0], RATE, layout=layout)
            assert isinstance(encoder, av.AudioStream)
            encoder.bit_rate = BIT_RATE * encoder.channels
            self._packets = self._encoded(source.decode(track), encoder)
        self._reached = -math.inf

    def write_until(self, seconds: float) -> None:
        while self._reached < seconds:
            with blamed(self._file):
                packet = next(self._packets, None)
            if packet is None:
                return
            self._reached = _seconds(packet.pts, packet.time_base)
            self._output.mux(packet)

    def _copied(
        self, packets: Iterator["av.Packet[av.AudioStream]"], stream: av.stream.Stream
    ) -> Iterator["av.Packet[av.AudioStream]"]:
        lead_in = 0 if self._output.format.name == "webm" else LEAD_IN
        for packet in packets:
            if packet.pts is None or not packet.size:
                continue
            packet.pts = packet.dts = packet.pts - round(self._start / packet.time_base)
            if _seconds(packet.pts, packet.time_base) >= self._duration:
                return
            if _seconds(packet.pts + (packet.duration or 1), packet.time_base) > -lead_in:
                packet.stream = stream  # type: ignore[assignment]
                yield packet

    def _encoded(
        self, frames: Iterator[av.AudioFrame], stream: av.AudioStream
    ) -> Iterator["av.Packet[av.AudioStream]"]:
        """Silence fills any gap in the source's times, so that what follows stays in step."""
        graph = None
        for frame in frames:
            if graph is None:
                graph = self._graph(frame, stream)
            if _seconds(frame.pts, frame.time_base) > self._start + self._duration:
                break
            graph.push(frame)
            yield from _drained(graph, stream)
        if graph:
            graph.push(None)
            yield from _drained(graph, stream)
        yield from stream.encode(None)

    def _graph(self, first: av.AudioFrame, stream: av.AudioStream) -> av.filter.Graph:
        graph = av.filter.Graph()
        source = graph.add_abuffer(
            sample_rate=first.sample_rate,
            format=first.format.name,
            layout=first.layout.name,
            time_base=first.time_base,
        )
        stages = [
            graph.add("asetpts", f"PTS-({self._start:f})/TB"),
            graph.add("atrim", f"start=0:end={self._duration:f}"),
            graph.add("aresample", f"{RATE}:async=1:min_hard_comp=0.01:first_pts=0"),
            graph.add("abuffersink"),
        ]
        graph.link_nodes(source, *stages).configure()
        return graph


def _drained(
    graph: av.filter.Graph, stream: av.AudioStream
) -> Iterator["av.Packet[av.AudioStream]"]:
    while True:
        try:
            frame = graph.pull()
        except (av.BlockingIOError, av.EOFError):
            return
        assert isinstance(frame, av.AudioFrame)
        yield from stream.encode(frame)


def _seconds(ticks: int | None, tick: Fraction | None) -> float:
    return float((ticks or 0) * (tick or 0))
