"""Says what each file format holds and which function writes it, without importing any writer."""

import math
import os
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, Literal, NamedTuple

from firesim.errors import InputError

Alpha = Literal["opaque", "straight", "premultiplied"]


class Writing(NamedTuple):
    """The options that only a writer reads. They reach it whole, so a new one is a field here."""

    half: bool = False  # an EXR holds 16-bit floats
    plays: int | None = None  # of an animation; None and 0 are forever
    max_bytes: int | None = None


class Format(NamedTuple):
    name: str  # also the usual extension
    writer: str  # a function in this package, such as "png.write"
    max_side: int  # pixels
    animated: bool = False
    alpha: bool = True
    premultiplied: bool = True  # keeps colour where alpha is 0
    deep: bool = False  # takes 16 bits a channel
    linear: bool = False  # takes float32 light
    is_table: bool = False  # holds the tone curve, in place of a picture
    lossy: bool = False  # a still that would spoil a mask or vectors
    shrinks: bool = False  # its writer can give up quality for `max_bytes`
    seeks: bool = False  # its writer goes back to fill in sizes and indexes
    calmed: bool = False  # its colour is lossy, so `faint` saves it bytes
    plays: bool = False  # says how often it repeats
    even: bool = False  # an odd side grows by one pixel
    min_fps: float = 0.0
    max_fps: float = math.inf  # faster clips are resampled before they are written
    extra: str | None = None  # the optional dependency that writes it
    still: "Format | None" = None  # an animation's form for a single picture

    @property
    def as_still(self) -> "Format":
        return self.still or self

    def load_writer(self) -> Callable[..., Any]:
        module, function = self.writer.split(".")
        write: Callable[..., Any] = getattr(import_module(f"firesim.output.{module}"), function)
        return write

    def stored_size(self, width: int, height: int) -> tuple[int, int]:
        """The size of the file that holds frames of this size."""
        return (width + width % 2, height + height % 2) if self.even else (width, height)


_ANY_SIDE = 2**31 - 1
_VIDEO_SIDE = 8192  # the most that hardware decoders and editors open
_SLOWEST = 1 / 600  # a GIF's longest delay is 655 s; the others are held to the same

# Browsers stretch a delay of 10 ms or less to 100 ms. GIF counts in 10 ms, the others in 1 ms.
_GIF_FPS = 50
_WEB_FPS = 90

_NO_ALPHA: dict[str, Any] = {"alpha": False, "premultiplied": False}
_WEBP = Format("webp", "webp.write_still", 16383, lossy=True, shrinks=True)
_CLIP = partial(Format, animated=True, shrinks=True, plays=True, min_fps=_SLOWEST)
_VIDEO = partial(_CLIP, seeks=True, calmed=True, plays=False, max_fps=1000, extra="video")

FORMATS = {
    format.name: format
    for format in (
        Format("png", "png.write", _ANY_SIDE, deep=True),
        Format("jpg", "plain.write_jpeg", 65500, **_NO_ALPHA, lossy=True, shrinks=True),
        Format("tif", "plain.write_tiff", _ANY_SIDE),
        Format("tga", "plain.write_tga", 65535),
        Format("exr", "exr.write", _ANY_SIDE, linear=True, extra="exr"),
        Format("cube", "cube.write", _ANY_SIDE, is_table=True),
        _CLIP("gif", "gif.write", 65535, premultiplied=False, max_fps=_GIF_FPS),
        _CLIP("webp", "webp.write", 16383, seeks=True, calmed=True, max_fps=_WEB_FPS, still=_WEBP),
        _CLIP("apng", "apng.write", _ANY_SIDE, deep=True, max_fps=_WEB_FPS),
        _VIDEO("mp4", "video.write", _VIDEO_SIDE, **_NO_ALPHA, even=True),
        _VIDEO("webm", "video.write", _VIDEO_SIDE),
        _VIDEO("mov", "video.write", _VIDEO_SIDE, deep=True),
    )
}
# The kinds of metadata that `sheet_meta` writes, and the endings of their names.
SHEET_META = {"texturepacker": ".json", "aseprite": ".aseprite.json", "godot": ".tres"}
_SPELLINGS = {"jpeg": "jpg", "tiff": "tif"}
_MODULE_OF_EXTRA = {"video": "av", "exr": "OpenEXR"}


def format_of(path_or_name: str | os.PathLike[str]) -> Format:
    """The format that a file's extension or a bare name such as "png" stands for."""
    text = os.fspath(path_or_name)
    _, dot, name = text.lower().rpartition(".")
    if dot or isinstance(path_or_name, str):  # a path without an extension is not a format's name
        format = FORMATS.get(_SPELLINGS.get(name, name))
        if format:
            return format
    raise InputError(
        f'cannot tell the format of "{text}". '
        f"Stills are {_listed(lambda format: not (format.animated or format.is_table))}; "
        f"animations are {_listed(lambda format: format.animated)}; the tone curve is .cube"
    )


def check(
    format: Format,
    *,
    width: int,
    height: int,
    frames: int = 1,
    fps: float = 25.0,
    alpha: Alpha = "opaque",
    bits: int = 8,
) -> None:
    """Raise InputError unless `format` can hold such pictures and its writer is installed."""

    def refuse(reason: str, able: Callable[[Format], bool]) -> InputError:
        choices = _listed(
            lambda other: other.animated == format.animated and not other.is_table and able(other)
        )
        return InputError(f".{format.name} {reason}, or write {choices}")

    side = max(width, height)
    if side > format.max_side:
        raise refuse(
            f"holds at most {format.max_side:,} pixels a side, not {width}x{height}. "
            "Choose a smaller size",
            lambda other: side <= other.max_side,
        )
    if alpha != "opaque" and not format.alpha:
        raise refuse("cannot hold transparency. Add --no-transparent", lambda other: other.alpha)
    if alpha == "premultiplied" and not format.premultiplied:
        raise refuse(
            "cannot hold premultiplied alpha. Use --alpha straight",
            lambda other: other.premultiplied,
        )
    if bits > 8 and not (format.deep or format.linear):
        raise refuse(
            f"holds 8 bits a channel, not {bits}. Use 8", lambda other: other.deep or other.linear
        )
    if format.animated and frames < 1:
        raise InputError(f".{format.name} needs at least one frame. Choose a longer --duration")
    if format.animated and fps < format.min_fps:
        raise InputError(
            f".{format.name} shows a frame for at most {1 / format.min_fps:g} seconds. Raise --fps"
        )
    if format.extra and not _installed(_MODULE_OF_EXTRA[format.extra]):
        raise InputError(
            f'.{format.name} needs the {format.extra} extra: pip install "firesim[{format.extra}]"'
        )


def _listed(wanted: Callable[[Format], bool]) -> str:
    *others, last = (f".{name}" for name, format in FORMATS.items() if wanted(format))
    return f"{', '.join(others)} or {last}" if others else last


def _installed(module: str) -> bool:
    from importlib.util import find_spec

    return find_spec(module) is not None
