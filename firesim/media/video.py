"""Reads a video file as footage, through PyAV. Its packets are listed first, without decoding."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from firesim.errors import InputError
from firesim.limits import MAX_PIXELS
from firesim.media.footage import Footage, Frames, Original, timed
from firesim.media.video_pixels import Converter
from firesim.paths import shown_path

# Only those that hold their own pictures. A playlist would have FFmpeg open whatever it names.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,mxf,ogg,flv,asf,dv,ivf,nut,yuv4mpegpipe"
LOCAL_ONLY = {"format_whitelist": CONTAINERS, "protocol_whitelist": "none"}
# Before version 19, PyAV refuses a file whose tags are not UTF-8 unless it is told otherwise.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}
ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own drop a WebM's alpha
SHORTFALL = 0.25  # seconds by which a whole file's packets may end before it says that it does


@contextmanager
def opened(file: Path) -> Iterator[InputContainer]:
    with file.open("rb") as source:  # so that FFmpeg never takes its name for an address
        try:
            container = av.open(source, "r", container_options=LOCAL_ONLY, **ANY_TAGS)
        except (av.FFmpegError, OSError):
            raise InputError(
                f"{shown_path(file)} is no image or video that can be read, or it is cut short. "
                "A playlist is never followed: name the video itself."
            ) from None
        with container:
            yield container


@contextmanager
def blamed(file: Path) -> Iterator[None]:
    """Reports any failure of FFmpeg's within the block as damage to this file."""
    try:
        yield
    except av.FFmpegError as error:
        cause = f"{shown_path(file)} is damaged ({error.strerror})"
        raise InputError(f"{cause}. Export it again.") from None


def examine(file: Path, label: str) -> Footage:
    with opened(file) as container, blamed(file):
        stream = _stream(container, label)
        if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
            raise InputError(f"{label} is over the limit of {MAX_PIXELS:,} pixels. Scale it down.")
        first = next(_frames(container, stream, 1), None)
        if first is None:
            raise InputError(f"{label} has no frame that can be read. Export it again.")
        converter = Converter(first, stream.sample_aspect_ratio)
        rates, notes = (stream.guessed_rate, stream.average_rate), list(converter.notes)
        has_sound = bool(sounds := sounds_of(container))
        if len(sounds) < len(container.streams.audio):
            notes.append("has a sound track that cannot be decoded, which is left out.")
        tick, period = float(stream.time_base or 1), 1 / float(rates[0] or rates[1] or 25)
        # AVI has no times of its own, and FFmpeg's guesses are in the order of decoding.
        is_stamped = container.format.name != "avi" and first.pts is not None
    stamps, last = _stamps(file, label, first.pts if is_stamped else None)
    starts = [(stamp - stamps[0]) * tick for stamp in stamps]
    starts.append(starts[-1] + (last * tick or period))

    def read(index: int, threads: int) -> Frames:
        convert = Converter(first, converter.aspect)  # it has state, and readers may be many
        for frame in _decoded(file, stamps if is_stamped else None, index, threads):
            yield convert(frame)
            index += 1
        raise InputError(f"{label} is damaged or cut short at frame {index}. Export it again.")

    original = Original(file, stamps[0] * tick if is_stamped else 0, has_sound, converter.transfer)
    said = tuple(f"{label} {note}" for note in notes)
    footage = Footage(label, *converter.size, len(stamps), read, original=original, notes=said)
    return timed(footage, starts, rates) if len(stamps) > 1 else footage


def deep_picture(file: Path, codec: str) -> np.ndarray:
    """Reads a PNG or a TIFF with 16 bits a channel."""
    try:
        decoder = av.CodecContext.create(codec, "r")
        (frame,) = decoder.decode(av.Packet(file.read_bytes())) + decoder.decode()  # type: ignore[attr-defined]
    except (av.FFmpegError, ValueError):
        raise InputError(f"{shown_path(file)} is damaged. Save it again.") from None
    pixels: np.ndarray = frame.to_ndarray(format="rgba64le")
    return pixels


def sounds_of(container: InputContainer) -> list[av.AudioStream]:
    """Lists the sound tracks that can be decoded."""
    return [
        track
        for track in container.streams.audio
        if (codec := track.codec_context) and codec.channels
    ]


def _frames(
    container: InputContainer, stream: av.VideoStream, threads: int
) -> Iterator[av.VideoFrame]:
    decoder: Any = stream.codec_context
    has_alpha = any(tag.lower() == "alpha_mode" for tag in stream.metadata)
    if has_alpha and decoder.name in ALPHA_DECODERS:
        decoder = av.CodecContext.create(ALPHA_DECODERS[decoder.name], "r")
        for tag in ("colorspace", "color_range", "color_primaries", "color_trc"):
            setattr(decoder, tag, getattr(stream.codec_context, tag))
    decoder.thread_type, decoder.thread_count = "AUTO", threads
    for packet in container.demux(stream):
        yield from decoder.decode(packet)


def _stream(container: InputContainer, label: str) -> av.VideoStream:
    for stream in container.streams.video:
        if not stream.disposition & av.stream.Disposition.attached_pic and stream.codec_context:
            return stream
    raise InputError(f"{label} holds no video that can be read.")


def _stamps(file: Path, label: str, first: int | None) -> tuple[list[int], int]:
    """Lists each frame's time from `first` on, and the last one's length, in ticks."""
    lengths: dict[int, int] = {}
    with opened(file) as container, blamed(file):
        stream = _stream(container, label)
        packets, end, is_cut = 0, 0.0, False
        for packet in container.demux():
            stamp = packet.dts if first is None else packet.pts
            if stamp is not None:
                end = max(end, float((stamp + (packet.duration or 0)) * packet.time_base))
            if packet.stream.index == stream.index and packet.size:
                packets, is_cut = packets + 1, is_cut or packet.is_corrupt
                if not (
                    stamp is None or packet.is_discard or (first is not None and stamp < first)
                ):
                    lengths[stamp] = packet.duration or 0
        # An edit list leaves packets out, and AVI counts gaps, so a count alone proves nothing.
        stated = (container.duration or 0) / av.time_base
        if container.format.name == "avi":
            stated = float(stream.frames * (stream.time_base or 0))
        is_cut |= end < stated - (0 if packets < stream.frames else SHORTFALL) - 0.002
    if is_cut or not lengths:
        raise InputError(
            f"{label} is damaged or cut short: it has {len(lengths)} frames, up to {end:.2f} s "
            f"of {stated:.2f}. Copy or export it again."
        )
    stamps = sorted(lengths)
    return stamps, lengths[stamps[-1]]


def _decoded(
    file: Path, stamps: Sequence[int] | None, index: int, threads: int
) -> Iterator[av.VideoFrame]:
    """Decodes frames from this one on, up to the first that is damaged or missing."""
    for may_seek in (True, False):  # in some containers a seek can land too late
        with opened(file) as container, blamed(file):
            stream = _stream(container, shown_path(file))
            if stamps and index and may_seek:
                container.seek(stamps[index], stream=stream)
            frames = _frames(container, stream, threads)
            if stamps is None:
                yield from islice(frames, index, None)
                return
            first = next(frames, None)
            if first is None or (first.pts or 0) > stamps[index]:
                continue
            for frame in chain([first], frames):
                if (frame.pts or 0) >= stamps[index]:
                    if frame.is_corrupt or frame.pts != stamps[index]:
                        return
                    yield frame
                    index += 1
            return
