"""Reads the colours of a palette file, in their order.

Text has a colour a line as three numbers (GIMP, JASC), or any number of them in hex (Lospec, and
Paint.NET with alpha first). Anything else is an image, whose opaque pixels count.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from firesim.errors import InputError, quoted, suggestion
from firesim.media import images
from firesim.paths import neighbours, shown_path
from firesim.preset.files import read_bytes
from firesim.text import decoded

Rgb = tuple[int, int, int]

MOST_COLORS = 256
TEXT = (".gpl", ".hex", ".txt", ".pal", ".csv", "")
BINARY = ".act", ".aco", ".ase", ".aseprite", ".kpl", ".swatches"
# Not compiled here, since every start would pay for that.
HEADER = r"(?i)gimp palette|jasc-pal|(name|columns|channels)\s*:.*|(;|//|#(\W|$)).*"
NUMBERS = r"(\d{1,3})[\s,]+(\d{1,3})[\s,]+(\d{1,3})(?:[\s,]+(\d{1,3}))?([\s,].*)?"
HEX = r"(?i)(?:#|0x)?([0-9a-f]{6}|[0-9a-f]{8}|(?<=#)[0-9a-f]{3})"
OPAQUE = 128  # an entry with less alpha stands for "no colour"


def read_palette(file: Path) -> tuple[Rgb, ...]:
    name = shown_path(file)
    if not file.is_file():
        hint = suggestion(file.name, neighbours(file), "Name a .gpl, a .hex or an image.")
        raise InputError(f"there is no file {name}. {hint}")
    if file.suffix.lower() in BINARY:
        raise _binary(file)
    found = _listed(file) if file.suffix.lower() in TEXT else _pictured(file)
    if not (colors := tuple(dict.fromkeys(found))):
        raise InputError(f"{name} has no colours. Write one a line, such as ff7f1a.")
    if len(colors) > MOST_COLORS:
        raise _too_many(file)
    return colors


def _listed(file: Path) -> Iterator[Rgb]:
    text, name = decoded(read_bytes(file)).rstrip("\0\x1a"), shown_path(file)
    if re.search(r"[\0-\x08\x0e-\x1f]", text):
        raise _binary(file)
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1)]
    kind, codes = text.lstrip().lower(), list[str]()
    is_gimp, has_alpha = kind.startswith("gimp"), re.search(r"channels\s*:\s*rgba", kind)
    if kind.startswith("jasc-pal"):  # then its version and its count
        lines = [entry for entry in lines if entry[1]][3:]
    for number, line in lines:
        if not line or re.fullmatch(HEADER, line) or (is_gimp and line.startswith("#")):
            continue
        match, words = re.fullmatch(NUMBERS, line), re.findall(r"[^\s,;\"'\[\]]+", line)
        if match and max(channels := [*map(int, match.groups()[:3])]) < 256:
            if not (has_alpha and match[4] == "0"):  # Aseprite's transparent entry
                codes.append(bytes(channels).hex())
        elif all(re.fullmatch(HEX, word) for word in words):
            codes += [word.lower().removeprefix("0x") for word in words]
        else:
            raise InputError(
                f"{name}, line {number}: {quoted(line)} is not a colour. "
                "Write ff7f1a, or three numbers from 0 to 255."
            )
    is_alpha_first = "paint.net" in kind or _is_alpha_first(codes, name)
    for code in codes:
        digits = code[2:] + code[:2] if len(code) == 8 and is_alpha_first else code.lstrip("#")
        red, green, blue, *alpha = bytes.fromhex(
            re.sub("(.)", r"\1\1", digits) if len(digits) == 3 else digits
        )
        if min(alpha, default=OPAQUE) >= OPAQUE:
            yield red, green, blue


def _is_alpha_first(codes: list[str], name: str) -> bool:
    """Tells AARRGGBB from RRGGBBAA: alpha is at the end that is always ff or 00."""
    bare = [code for code in codes if len(code) == 8]
    ends = [{code[at : at + 2] for code in bare} for at in (0, 6)]
    first, last = (end == {"ff"} if {"ff"} in ends else end == {"ff", "00"} for end in ends)
    if first == last and {*bare} - {"ffffffff"}:
        raise InputError(f"{name} may hold AARRGGBB or RRGGBBAA. Write six digits a colour.")
    return first


def _pictured(file: Path) -> Iterator[Rgb]:
    image = images.open_rgba(file)
    if not (counts := image.getcolors(2 * MOST_COLORS)):
        raise _too_many(file)
    pixels = image.tobytes()
    colors = sorted((bytes(color) for _, color in counts), key=pixels.find)  # type: ignore[arg-type]
    return ((red, green, blue) for red, green, blue, alpha in colors if alpha >= OPAQUE)


def _too_many(file: Path) -> InputError:
    return InputError(
        f"{shown_path(file)} has more than {MOST_COLORS} colours. Use a palette's own file, "
        "or a PNG of flat swatches."
    )


def _binary(file: Path) -> InputError:
    return InputError(f"{shown_path(file)} is a binary palette. Save it as .gpl, .hex or PNG.")
