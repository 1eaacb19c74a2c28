"""Converts an emitter's embedded or named texture to a PNG, or notes why it cannot be used."""

import binascii
import io
import os
import zlib
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, NamedTuple

from firesim.designer.config import Config
from firesim.errors import InputError, amount, quoted
from firesim.media import images
from firesim.paths import neighbours
from firesim.preset import schema

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_BYTES = 20_000_000  # unpacked; enough for the largest texture as a plain TIFF
MAX_SIDE = 2048
PACKED = b"\x1f\x8b", b"\x78"  # how gzip and zlib begin
EITHER_HEADER = 32 + zlib.MAX_WBITS


class Texture(NamedTuple):
    png: bytes | None  # None for a soft dot
    aspect: float = 1.0  # height over width
    brightness: float = 1.0  # the mean of its brightest channel, where it covers


class Unusable(Exception):
    """The message continues a sentence about the texture."""


def texture(config: Config, folder: Path, stem: str) -> tuple[Texture, Path | None, list[str]]:
    """Returns the texture, the file that holds it (which no output may replace), and notes.

    `stem` is the effect's own name, under which an earlier render may lie beside it.
    """
    name, is_square = config.texture_name, config.runtime != "Starling"
    file, faults = _located(name, folder), []
    if config.texture_data is not None:
        try:
            embedded = _texture(data := _unpacked(config.texture_data), is_square)
        except Unusable as fault:
            faults.append(f"the embedded texture {fault}")
        else:
            named = file and _named_alternative(file, data, stem)
            if not named or config.runtime != "Cocos" or _pixels(named) == _pixels(data):
                return embedded, file if named else None, []
            note = f"the file {quoted(name)} is used in place of the embedded texture, as in Cocos."
            return _texture(named, is_square), file, [note]
    try:
        if file is None:
            raise Unusable("cannot be the name of a file" if name else "")
        if _is_render(data := _contents(file)):
            raise Unusable("is taken for an earlier render, by its size and lack of alpha")
        found = _texture(data, is_square)
    except Unusable as fault:
        faults += [f"the texture {quoted(name)} {fault}"] if name else []
        note = f"{', and '.join(faults) or 'there is no texture'}. A soft dot is drawn instead."
        return Texture(None), file if file and _must_be_kept(file) else None, [note]
    return found, file, [f"{fault}, so the file {quoted(name)} is used." for fault in faults]


def _located(name: str, folder: Path) -> Path | None:
    """Finds a texture's file, allowing for another machine's folders and letter case."""
    if not name or not name.isprintable():
        return None
    stated, bare = folder / name.replace("\\", "/"), PureWindowsPath(name).name
    alike = [other for other in neighbours(folder / "_") if other.lower() == bare.lower()]
    places = [stated, folder / bare, *(folder / other for other in alike)]
    return next((place for place in places if os.path.isfile(place)), stated)  # noqa: PTH113


def _contents(file: Path) -> bytes:
    try:
        if not file.is_file():
            raise Unusable("is missing")
        with file.open("rb") as stream:
            return _within_limit(stream.read(MAX_BYTES + 1))
    except OSError as error:
        raise Unusable(f"cannot be read ({error.strerror})") from None


def _unpacked(stored: object) -> bytes:
    try:
        # Surplus padding is harmless, and some editors leave theirs out.
        data = binascii.a2b_base64(stored + "==") if isinstance(stored, str) else stored
        if not isinstance(data, bytes):
            raise Unusable("is not base64")
        if data.startswith(PACKED):
            data = zlib.decompressobj(EITHER_HEADER).decompress(data, MAX_BYTES + 1)
    except (ValueError, zlib.error):
        raise Unusable("is damaged") from None
    return _within_limit(data)


def _within_limit(data: bytes) -> bytes:
    if len(data) > MAX_BYTES:
        raise Unusable(f"is over the limit of {amount(MAX_BYTES)} bytes")
    return data


def _opened(data: bytes) -> "Image":
    try:
        with images.opened(data) as image:
            if max(image.size) > MAX_SIDE:
                raise Unusable(f"is over the limit of {MAX_SIDE} pixels a side")
            image.load()
    except InputError:
        raise Unusable("is damaged, or not an image") from None
    return image


def _pixels(data: bytes) -> "Image":
    """Decodes an image without its colour profile, which the runtimes ignore."""
    image = _opened(data)
    image.info.pop("icc_profile", None)
    return images.as_seen(image)


def _is_render(data: bytes) -> bool:
    """Guesses whether an image is our own earlier render, which may have the texture's name."""
    image, picture = _opened(data), schema.Image()
    return image.mode == "RGB" and image.size == (picture.width, picture.height)


def _must_be_kept(file: Path) -> bool:
    """Whether a file that could not be used must still be kept."""
    try:
        return not _is_render(_contents(file))
    except Unusable:
        return os.path.isfile(file) and os.access(file, os.R_OK)  # noqa: PTH113


def _named_alternative(file: Path, embedded: bytes, stem: str) -> bytes | None:
    """The named file's contents, unless they are useless or seem to be an earlier render."""
    try:
        data = _contents(file)
        is_twin = _opened(data).size == _opened(embedded).size
        return data if is_twin or not (file.stem == stem or _is_render(data)) else None
    except Unusable:
        return None


def _texture(data: bytes, is_square: bool) -> Texture:
    """Builds the texture. For square quads it is stretched, as sprites keep their image's shape."""
    from PIL import Image, ImageStat

    stored, image = _opened(data), _pixels(data)
    if is_square and image.width != image.height:
        image = image.resize((max(image.size),) * 2, Image.Resampling.BILINEAR)
    if stored.format != "PNG" or image.size != stored.size or "icc_profile" in stored.info:
        stream = io.BytesIO()
        image.save(stream, "PNG")
        data = stream.getvalue()
    means = ImageStat.Stat(image, image.getchannel("A")).mean
    return Texture(data, image.height / image.width, max(means[:3]) / 255)
