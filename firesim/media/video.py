"""Reads a video file as footage, through PyAV. Its packets are listed first, without decoding."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorRange, ColorTrc, Interpolation

from firesim.errors import InputError
from firesim.limits import MAX_PIXELS
from firesim.media.footage import Footage, Frames, Original, timed
from firesim.media.gamut import converted, from_yuv420, gamut_of, planes_of, weights
from firesim.media.images import HDR
from firesim.paths import shown_path

# Only those that hold their own pictures. A playlist would have FFmpeg open whatever it names.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,mxf,ogg,flv,asf,dv,ivf,nut,yuv4mpegpipe"
LOCAL_ONLY = {"format_whitelist": CONTAINERS, "protocol_whitelist": "none"}
# Before version 19, PyAV refuses a file whose tags are not UTF-8 unless it is told otherwise.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}
ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own drop a WebM's alpha
SHORTFALL = 0.25  # seconds by which a whole file's packets may end before it says that it does

BT709, UNSTATED, BT601 = 1, 2, 5  # matrices, as video files number them
LUMA_SHARES = {BT709: (0.2126, 0.0722), BT601: (0.299, 0.114), 6: (0.299, 0.114)}  # red and blue
STANDARD_DEFINITION = 1024 * 576  # pixels; above that, players take an unstated matrix for BT.709
NEARLY_SQUARE = 0.02  # pixels this little off are left by scaling to even sides, and not meant
# By default swscale darkens everything by a level or two.
ACCURATE = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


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


class Converter:
    """Converts frames to what a player shows, by the first one's tags: upright square pixels."""

    def __init__(self, first: av.VideoFrame, aspect: Fraction | None) -> None:
        self.aspect = aspect if aspect and abs(aspect - 1) > NEARLY_SQUARE else Fraction(1)
        self.notes = []
        self._square = round(first.width * self.aspect), first.height
        self._swaps, self._across, self._down = _orientation(first)
        self.size = self._square[::-1] if self._swaps else self._square
        self._matrix = first.colorspace
        self._gamut = gamut_of(first.color_primaries, first.color_trc)
        is_deep = self._gamut or first.format.components[0].bits > 8
        self._format = "rgba64le" if is_deep else "rgba"
        self._reformatter = av.video.reformatter.VideoReformatter()
        is_srgb = first.color_trc in (ColorTrc.IEC61966_2_1, *HDR)
        self.transfer = int(ColorTrc.IEC61966_2_1 if is_srgb else ColorTrc.BT709)
        if curve := HDR.get(first.color_trc):
            self.notes.append(f"is HDR ({curve}), and is tone-mapped to standard range.")
        if self._matrix == UNSTATED:
            is_large = first.width * first.height > STANDARD_DEFINITION
            self._matrix = BT709 if is_large else BT601
            if is_large and not first.format.is_rgb:
                self.notes.append(
                    "does not say what its colours are, so they are taken for BT.709."
                )
        if self.aspect != 1:
            self.notes.append(f"has oblong pixels, and is shown at {self.size[0]}x{self.size[1]}.")
        if first.interlaced_frame:
            self.notes.append("is interlaced, so what moves will be combed. Deinterlace it first.")

    def __call__(self, frame: av.VideoFrame) -> np.ndarray:
        pixels = self._rgba(frame)
        whole = pixels.view(f"u{4 * pixels.itemsize}")[..., 0]  # pixels move faster than channels
        turned = (whole.T if self._swaps else whole)[:: self._down, :: self._across]
        return np.ascontiguousarray(turned)[..., None].view(pixels.dtype)

    def _rgba(self, frame: av.VideoFrame) -> np.ndarray:
        width, height = self._square
        is_plain = (frame.width, frame.height) == self._square and not (width % 2 or height % 2)
        is_plain &= frame.format.name in ("yuv420p", "yuvj420p") and self._matrix in LUMA_SHARES
        if is_plain and not self._gamut:
            is_full = frame.color_range == ColorRange.JPEG or frame.format.name == "yuvj420p"
            y, u, v = planes_of(frame)
            words = np.empty((height, width), np.uint32)
            from_yuv420(weights(*LUMA_SHARES[self._matrix], is_full), y, u, v, words)
            return words[..., None].view(np.uint8)
        if not frame.format.is_rgb:
            frame.colorspace = self._matrix
        scaled = self._reformatter.reformat(
            frame, width, height, self._format, interpolation=ACCURATE, threads=1
        )
        pixels = np.ascontiguousarray(scaled.to_ndarray())
        return converted(pixels, self._gamut) if self._gamut else pixels


def _orientation(frame: av.VideoFrame) -> tuple[bool, int, int]:
    """Returns whether x and y change places, and the step across and down: -1 mirrors."""
    stated = frame.side_data.get("DISPLAYMATRIX")
    a, b, _, c, d = np.frombuffer(stated, np.int32)[:5].tolist() if stated else (1, 0, 0, 0, 1)
    swaps = abs(b) > abs(a)  # a stored (x, y) is shown at (a x + c y, b x + d y)
    across, down = (c, b) if swaps else (a, d)
    return swaps, -1 if across < 0 else 1, -1 if down < 0 else 1
