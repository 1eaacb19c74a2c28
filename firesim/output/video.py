"""Streams frames through PyAV to H.264 MP4, VP9 WebM or ProRes 4444, converted to BT.709."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from typing import BinaryIO, NamedTuple, cast

import av
import numpy as np
from av.video.reformatter import (
    ColorPrimaries,
    ColorRange,
    Colorspace,
    ColorTrc,
    Interpolation,
    VideoReformatter,
)
from PIL import Image
from PIL.ImageFilter import GaussianBlur

from firesim.media.gamut import planes_of, to_yuv420
from firesim.output.clip import Spec, between


class Codec(NamedTuple):
    codec: str
    planes: str  # the pixel format, without alpha
    options: dict[str, str]
    container_options: dict[str, str]
    quantisers: tuple[str, ...]  # the options that trade quality for bytes, all set alike
    coarsest: int  # their value at the greatest squeeze
    thorough: dict[str, str]  # slower options, for when bytes are short
    softest: float = 0  # pixels of blur at the greatest squeeze, where blocks would look worse


RECIPES = {
    "mp4": Codec(
        "libx264",
        "yuv420p",  # the only sampling that every player decodes
        # Glow bands first where it is dark, and in its colour: both get more than their share.
        # Flame is never where it was: `superfast` takes 70% longer, to save a sixth of the file.
        {
            "preset": "ultrafast",
            "crf": "17",
            "x264-params": "aq-mode=3:chroma-qp-offset=-4:deblock=1:8x8dct=1",
        },
        {"movflags": "+faststart"},  # the index comes first, so a page can play it as it loads
        ("crf",),
        45,
        {"preset": "medium", "x264-params": "aq-mode=3:chroma-qp-offset=-2"},
    ),
    "webm": Codec(
        "libvpx-vp9",
        "yuv420p",
        {"crf": "10", "b": "0", "deadline": "realtime", "cpu-used": "5", "lag-in-frames": "0"},
        {},
        ("crf", "qmin", "qmax"),  # flame changes too fast for some frames to be worth more bytes
        63,
        {"deadline": "good", "cpu-used": "4"},
        softest=1.4,
    ),
    "mov": Codec(
        "prores_ks",
        "yuv444p10le",
        # A fixed quantiser (2, in FFmpeg's 118ths) spares the search for one in every slice.
        {"profile": "4444", "vendor": "apl0", "flags": "+qscale", "global_quality": "236"},
        {},
        ("global_quality",),
        31 * 118,
        {"alpha_bits": "8"},
    ),
}

THREADS = 2
"""An encoder's bytes depend on its number of threads, so that never follows the machine."""

_SOURCE_FORMATS = {(3, 1): "rgb24", (4, 1): "rgba", (3, 2): "rgb48le", (4, 2): "rgba64le"}
_RESAMPLING = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.BITEXACT


def write(file: BinaryIO, clip: Spec, frames: Iterator[np.ndarray]) -> str:
    recipe = RECIPES[clip.format.name]
    setting = recipe.quantisers[0]
    usual = int(recipe.options[setting])
    quantiser = between(usual, recipe.coarsest, clip.squeeze)
    if clip.squeeze:
        coarser = dict.fromkeys(recipe.quantisers, str(quantiser))
        recipe = recipe._replace(options=recipe.options | recipe.thorough | coarser)
    if blur := recipe.softest * clip.squeeze**2:
        frames = (np.asarray(Image.fromarray(one).filter(GaussianBlur(blur))) for one in frames)
    options = {"fflags": "+bitexact", **recipe.container_options}  # no random ids, no dates
    try:
        # By name, because moving the index to the front opens the file a second time.
        with (
            av.open(file.name, "w", clip.format.name, container_options=options) as container,
            ExitStack() as inputs,
        ):
            stream, sound = _add_stream(container, clip, recipe), None
            if clip.original and clip.original.has_sound:
                from firesim.output.sound import Sound

                sound = Sound(clip.original, container, float(clip.frames / clip.fps), inputs)
            converter = VideoReformatter()
            for number, pixels in enumerate(frames):
                frame = _converted(pixels, stream, converter)
                frame.pts = number
                container.mux(stream.encode(frame))
                if sound:
                    sound.write_until(float(number / clip.fps))
            container.mux(stream.encode())
            if sound:
                sound.write_until(math.inf)
    except av.FFmpegError as error:
        raise OSError(error.errno, error.strerror) from error
    return f"less detail ({setting} {quantiser} in place of {usual})"


def _add_stream(
    container: av.container.OutputContainer, clip: Spec, recipe: Codec
) -> av.VideoStream:
    stream = cast(av.VideoStream, container.add_stream(recipe.codec, clip.fps, recipe.options))
    codec = stream.codec_context
    codec.width, codec.height = clip.format.stored_size(clip.width, clip.height)
    codec.pix_fmt = recipe.planes.replace("yuv", "yuva") if clip.alpha else recipe.planes
    codec.colorspace = Colorspace.ITU709
    codec.color_primaries = ColorPrimaries.BT709
    # The pixels are sRGB, but a plate's must show as they did in the player that it came from.
    codec.color_trc = clip.original.transfer if clip.original else ColorTrc.IEC61966_2_1
    codec.color_range = ColorRange.MPEG
    codec.thread_count = THREADS
    return stream


def _converted(
    pixels: np.ndarray, stream: av.VideoStream, converter: VideoReformatter
) -> av.VideoFrame:
    (height, width, channels), codec = pixels.shape, stream.codec_context
    if (width, height) != (codec.width, codec.height):
        margins = (0, codec.height - height), (0, codec.width - width), (0, 0)
        pixels = np.pad(pixels, margins, mode="edge")
    if codec.pix_fmt == "yuv420p" and not (codec.width % 2 or codec.height % 2):
        frame = av.VideoFrame(codec.width, codec.height, "yuv420p")
        y, u, v = planes_of(frame)
        to_yuv420(pixels.reshape(codec.height, -1), y, u, v)
    else:
        frame = converter.reformat(
            av.VideoFrame.from_ndarray(pixels, _SOURCE_FORMATS[channels, pixels.itemsize]),
            format=codec.pix_fmt,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            interpolation=_RESAMPLING,
            threads=1,
        )
    for tag in ("colorspace", "color_range", "color_primaries", "color_trc"):
        setattr(frame, tag, getattr(codec, tag))  # ProRes takes them from each frame
    return frame
