"""Reads colours, lists of colours, and image files."""

import binascii
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from firesim.errors import nearest, quoted, suggestion
from firesim.preset.color import COLOR_NAMES, RAMPS, blackbody, to_srgb
from firesim.preset.kinds.numbers import Number, Range
from firesim.preset.kinds.words import Choice
from firesim.preset.record import Kind, Mistake, Place, any_of, list_of, table_of, typed
from firesim.preset.values import Background, Color, ColorSpan, Span

MOST_COLORS = 16
MOST_HEAT_COLORS = 8
COOLEST, HOTTEST = 500, 40_000  # kelvins
HEX_DIGITS = "(?:[0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})"
KELVINS = r"[0-9]+(?:\.[0-9]+)? ?[kK]"
EXAMPLES = 'Use a CSS name, "#ff8c1a" or "1850K".'
PNG_URL, PNG_MARK = "data:image/png;base64,", b"\x89PNG\r\n\x1a\n"


class OneColor(Kind[Color]):
    description = "a colour"
    schema = typed("string", pattern=f"^([a-zA-Z]+|#{HEX_DIGITS}|{KELVINS})$")

    def read(self, value: object, place: Place) -> Color:
        if not isinstance(value, str):
            raise Mistake(f"must be a colour, not {quoted(value)}. {EXAMPLES}", _as_hex(value))
        text = value.strip().lower()
        if text in COLOR_NAMES:
            return _from_hex(COLOR_NAMES[text])
        if re.fullmatch(f"#{HEX_DIGITS}", text):
            return _from_hex(text[1:])
        if re.fullmatch(KELVINS, text):
            if not COOLEST <= float(text[:-1]) <= HOTTEST:
                raise Mistake(f"must be from {COOLEST}K to {HOTTEST}K, not {quoted(value)}.")
            return Color(*map(to_srgb, blackbody(float(text[:-1]))))
        known = [f"#{text}"] if re.fullmatch(HEX_DIGITS, text) else COLOR_NAMES
        raise Mistake(f"has no colour {quoted(value)}. {suggestion(text, known, EXAMPLES)}")


class Colors(Kind[tuple[Color, ...]]):
    """One colour or a list."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.description = f"a colour or a list of up to {self.most}"
        self.schema = any_of(OneColor.schema, list_of(OneColor.schema, 1, self.most))

    def read(self, value: object, place: Place) -> tuple[Color, ...]:
        return tuple(OneColor().read(entry, place) for entry in _entries(self, value, self.most))


class Palette(Kind[tuple[ColorSpan, ...]]):
    """Colours to pick from. An entry may give a range for each channel.

    A range may overhang. Draws are held within 0 to 1, so the overhang is a share at the limit.
    """

    level, spread = Number(0, 1), Range(-1, 2)
    description = f"a colour or a list of up to {MOST_COLORS}"
    channels = table_of(dict.fromkeys(Color._fields, spread.schema))
    entry = any_of(OneColor.schema, channels)
    schema = any_of(entry, list_of(entry, 1, MOST_COLORS))

    def read(self, value: object, place: Place) -> tuple[ColorSpan, ...]:
        return tuple(self._entry(entry, place) for entry in _entries(self, value, MOST_COLORS))

    def _entry(self, value: object, place: Place) -> ColorSpan:
        if not isinstance(value, Mapping):
            color = OneColor().read(value, place)
            return ColorSpan(color, color)
        for name in value:
            if name not in Color._fields:
                hint = suggestion(str(name), Color._fields)
                raise Mistake(f"has no channel {quoted(name)}. {hint}")
        channels = {"red": 0, "green": 0, "blue": 0, "alpha": 1, **value}
        try:
            lows, highs = zip(*(self._channel(c, place) for c in channels.values()), strict=True)
        except Mistake as mistake:
            raise Mistake(f"has a channel that {mistake}") from None
        return ColorSpan(Color(*lows), Color(*highs))

    def _channel(self, value: object, place: Place) -> Span:
        if not isinstance(value, list | tuple):
            value = self.level.read(value, place)
        return self.spread.read(value, place)


class SinglePalette(Kind[tuple[ColorSpan, ...]]):
    """One colour, as a palette with nothing else to pick."""

    description = OneColor.description
    schema = OneColor.schema

    def read(self, value: object, place: Place) -> tuple[ColorSpan, ...]:
        color = OneColor().read(value, place)
        return (ColorSpan(color, color),)


class HeatRamp(Kind[str | tuple[Color, ...]]):
    """The word "blackbody", or colours from cool to hot."""

    names = Choice("blackbody", *RAMPS)
    colors = Colors(MOST_HEAT_COLORS)
    description = f"{', '.join(map(quoted, names.options))}, {colors.description}"
    schema = any_of(names.schema, colors.schema)

    def read(self, value: object, place: Place) -> str | tuple[Color, ...]:
        if isinstance(value, str) and value.isalpha() and value.lower() not in COLOR_NAMES:
            is_name = value.lower() in self.names.options
            if is_name or nearest(value, [*self.names.options, *COLOR_NAMES]) not in COLOR_NAMES:
                name = self.names.read(value, place)
                return self.colors.read(RAMPS[name], place) if name in RAMPS else name
        return self.colors.read(value, place)


class ImageFile(Kind[Path]):
    """A path from the file that names it. The image is examined once all files are merged."""

    description = "an image file"
    schema = typed("string", minLength=1)

    def read(self, value: object, place: Place) -> Path:
        if not isinstance(value, str | Path) or value == "":
            raise self.refusal(value)
        if re.search(r"[\x00-\x1f]", str(value)):
            raise Mistake("has a backslash that TOML reads as an escape. Write / between folders.")
        return find_file(str(value), place.folder)


class MeshFile(ImageFile):
    description = "a mesh file"


class PaletteFile(ImageFile):
    description = "a palette file"


class SpriteImage(Kind[Path | bytes]):
    """A file, or a PNG written in place as a data URL, so that a preset can stand alone."""

    file = ImageFile()
    description = file.description
    schema = file.schema

    def read(self, value: object, place: Place) -> Path | bytes:
        if not isinstance(value, str) or not value.startswith("data:"):
            return self.file.read(value, place)
        with suppress(ValueError):
            png = binascii.a2b_base64(value.removeprefix(PNG_URL))
            if png.startswith(PNG_MARK):
                return png
        raise Mistake(f'is a data URL, which must be "{PNG_URL}" and then a PNG in base64.')


class Backdrop(Kind[Background]):
    colors = Colors(MOST_COLORS)
    description = f"a colour, a list of up to {MOST_COLORS} or an image file"
    schema = any_of(colors.schema, ImageFile.schema)

    def read(self, value: object, place: Place) -> Background:
        if isinstance(value, str) and value.lower() in ("transparent", "none"):
            hint = "Set image.transparent = true, or pass --transparent."
            raise Mistake(f"cannot be {quoted(value)}. {hint}")
        is_path = isinstance(value, str) and re.search(r"[/\\]|\.[a-zA-Z]", value)
        if is_path or isinstance(value, Path):
            return ImageFile().read(value, place)
        return self.colors.read(value, place)


def find_file(name: str, folder: Path) -> Path:
    """The absolute path of a file that a preset names, though it was written on Windows."""
    path = (Path.home() / name[2:] if name.startswith("~/") else folder / name).absolute()
    if "\\" in name and not os.access(path, os.F_OK):
        return find_file(name.replace("\\", "/"), folder)
    return path


def _entries(kind: Kind[object], value: object, most: int) -> list[object]:
    is_list = isinstance(value, list | tuple) and _as_hex(value) is None
    return kind.items(value, 1, most) if is_list else [value]


def _from_hex(digits: str) -> Color:
    if len(digits) <= 4:
        digits = "".join(digit * 2 for digit in digits)
    return Color(*(byte / 255 for byte in bytes.fromhex(digits)))


def _as_hex(value: object) -> str | None:
    """The colour that a list such as `[255, 128, 0]` or `[1, 0.5, 0]` stands for."""
    if not isinstance(value, list | tuple) or len(value) not in (3, 4):
        return None
    if not all(isinstance(channel, int | float) and 0 <= channel <= 255 for channel in value):
        return None
    scale = 255 if max(value) <= 1 else 1
    return "#" + bytes(round(channel * scale) for channel in value).hex()
