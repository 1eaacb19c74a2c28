"""A palette file in, its colours in their order out.

Text has a colour a line as three numbers (GIMP, JASC), or any number of them in hex (Lospec, and
Paint.NET with alpha first). Anything else is an image, whose opaque pixels count.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from firesim.errors import InputError
from firesim.media import images
from firesim.paths import neighbours, shown_path
from firesim.preset.files import read_bytes
from firesim.text import decoded
from firesim.wording import quoted, suggestion

Rgb = tuple[int, int, int]

MOST_COLORS = 256
TEXT = (".gpl", ".hex", ".txt", ".pal", ".csv", "")
# Not compiled here, since every start would pay for that.
HEADER = r"(?i)gimp palette|jasc-pal|(name|columns|channels)\s*:.*|(;|//|#(\W|$)).*"
NUMBERS = r"(\d{1,3})[\s,]+(\d{1,3})[\s,]+(\d{1,3})(?:[\s,]+(\d{1,3}))?([\s,].*)?"
HEX = r"(?i)(?:#|0x)?([0-9a-f]{6})|#([0-9a-f]{3})|#([0-9a-f]{6})ff|ff([0-9a-f]{6})"


def read_palette(file: Path) -> tuple[Rgb, ...]:
    name = shown_path(file)
    if not file.is_file():
        hint = suggestion(file.name, neighbours(file), "Name a .gpl, a .hex or an image.")
        raise InputError(f"there is no file {name}. {hint}")
    found = _listed(file) if file.suffix.lower() in TEXT else _pictured(file)
    if not (colors := tuple(dict.fromkeys(found))):
        raise InputError(f"{name} has no colours. Write one a line, such as ff7f1a.")
    if len(colors) > MOST_COLORS:
        raise _too_many(file)
    return colors


def _listed(file: Path) -> Iterator[Rgb]:
    text = decoded(read_bytes(file))
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1)]
    kind = text.lstrip().lower()
    is_gimp, has_alpha = kind.startswith("gimp"), re.search(r"channels\s*:\s*rgba", kind)
    if kind.startswith("jasc-pal"):  # then its version and its count
        lines = [entry for entry in lines if entry[1]][3:]
    for number, line in lines:
        if not line or re.fullmatch(HEADER, line) or (is_gimp and line.startswith("#")):
            continue
        match, words = re.fullmatch(NUMBERS, line), re.findall(r"[^\s,;\"'\[\]]+", line)
        if match and max(channels := [*map(int, match.groups()[:3])]) < 256:
            if not (has_alpha and match[4] == "0"):  # Aseprite's transparent entry
                yield channels[0], channels[1], channels[2]
        elif all(codes := [re.fullmatch(HEX, word) for word in words]):
            yield from (_from_hex("".join(code.groups(""))) for code in codes if code)
        else:
            raise InputError(
                f"{shown_path(file)}, line {number}: {quoted(line)} is not a colour. "
                "Write ff7f1a, or three numbers from 0 to 255."
            )


def _from_hex(digits: str) -> Rgb:
    red, green, blue = bytes.fromhex(digits if len(digits) == 6 else re.sub("(.)", r"\1\1", digits))
    return red, green, blue


def _pictured(file: Path) -> Iterator[Rgb]:
    image = images.open_rgba(file)
    if not (counts := image.getcolors(2 * MOST_COLORS)):
        raise _too_many(file)
    pixels = image.tobytes()
    colors = sorted((bytes(color) for _, color in counts), key=pixels.find)  # type: ignore[arg-type]
    return ((red, green, blue) for red, green, blue, alpha in colors if alpha >= 128)


def _too_many(file: Path) -> InputError:
    return InputError(
        f"{shown_path(file)} has more than {MOST_COLORS} colours. Use a palette's own file, "
        "or a PNG of flat swatches."
    )
