"""Finds the picture among an EXR's parts and layers, and reads it as premultiplied linear light."""

from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from firesim.errors import InputError, amount, printable
from firesim.limits import MAX_PIXELS
from firesim.paths import shown_path
from firesim.preset.color import to_srgb

if TYPE_CHECKING:
    from PIL.Image import Image

MARK = b"v/1\x01"
BRIGHTEST = 65504  # the largest half float, which stands in for infinity
FINISHED = "", "composite.combined", "rgba", "rgb", "beauty", "combined"  # layers, the best first
SRGB = 0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329  # x and y of red, green, blue and white


class Layout(NamedTuple):
    size: tuple[int, int]  # of the display window
    part: int
    channels: tuple[str, ...]  # red, green, blue and alpha; "" where there is none
    notes: tuple[str, ...]


def layout(file: Path) -> Layout:
    """Reads only the headers."""
    name, headers = shown_path(file), [part.header for part in _parts(file, header_only=True)]
    layers: dict[tuple[int, str], dict[str, str]] = {}
    for part, header in enumerate(headers):
        for channel in header["channels"]:
            layer, _, last = channel.name.rpartition(".")
            last = {"red": "r", "green": "g", "blue": "b", "alpha": "a"}.get(last.lower(), last)
            layers.setdefault((part, layer), {})[last.upper()] = channel.name
    part, layer = _chosen(layers, name)
    header, found = headers[part], layers[part, layer]
    if "deep" in str(header.get("type")) or "RY" in found:
        raise InputError(f"{name} holds deep or luminance-chroma pixels. Save it as flat RGB.")
    (left, top), (right, bottom) = (corner.tolist() for corner in header["displayWindow"])
    if (right + 1 - left) * (bottom + 1 - top) > MAX_PIXELS:
        raise InputError(f"{name} is over the limit of {amount(MAX_PIXELS)} pixels.")
    notes = [f"has layers, of which {printable(layer)} is used."] * bool(layer and len(layers) > 1)
    primaries = zip(header.get("chromaticities", SRGB), SRGB, strict=True)
    if any(abs(stated - usual) > 0.005 for stated, usual in primaries):
        notes.append("states other primaries than sRGB's, and its colours are not converted.")
    if not found.keys() & set("RGB"):  # a lone channel is shown as grey
        grey = found.pop(max(found, key=lambda last: {"A": 1, "Z": 0}.get(last, 2)))
        found |= dict.fromkeys("RGB", grey)
    channels = tuple(found.get(last, "") for last in "RGBA")
    return Layout((right + 1 - left, bottom + 1 - top), part, channels, tuple(notes))


def _chosen(layers: dict[tuple[int, str], dict[str, str]], name: str) -> tuple[int, str]:
    """Picks the layer that is named as a finished picture, or else the only possible one."""
    colored = [key for key, found in layers.items() if found.keys() & set("RGB")]
    greys = [
        key for key, found in layers.items() if len(found.keys() - {"A", "Z", "RY", "BY"}) <= 1
    ]
    pictures = colored or greys
    for wanted in FINISHED:
        named = [key for key in pictures if f".{key[1].lower()}".endswith(f".{wanted}")]
        if len(named) == 1 or (named and not wanted):
            return named[0]
    if len(pictures) == 1:
        return pictures[0]
    listed = printable(", ".join(layer or ", ".join(found) for (_, layer), found in layers.items()))
    raise InputError(f"{name} holds {listed}, and none is plainly the picture. Save one as RGB.")


def planes(file: Path, brightest: float = BRIGHTEST) -> list["Image"]:
    """Reads red, green, blue and alpha, cropped or padded to the display window."""
    from PIL import Image

    (width, height), number, names, _ = layout(file)
    part = _parts(file, separate_channels=True)[number]
    left, top = (part.header["displayWindow"][0] - part.header["dataWindow"][0]).tolist()
    result = []
    for name, missing in zip(names, (0, 0, 0, 1), strict=True):
        if name:
            values = part.channels[name].pixels.astype("f").clip(-brightest, brightest)
            values[values != values] = 0  # NaN
            result.append(Image.fromarray(values).crop((left, top, left + width, top + height)))
        else:
            result.append(Image.new("F", (width, height), missing))
    return result


def as_image(file: Path) -> "Image":
    """Converts it to 8-bit sRGB. Light that covers nothing gets enough alpha to show."""
    from PIL import Image, ImageChops

    *light, coverage = planes(file, 1)
    curve = [round(255 * to_srgb(level / 65535)) for level in range(65536)]
    colors = [plane.point(lambda x: x * 65535).convert("I").point(curve, "L") for plane in light]
    alpha = coverage.point(lambda x: x * 255 + 0.5).convert("L")
    for color in colors:
        alpha = ImageChops.lighter(alpha, color)
    image = Image.merge("RGBa", [*colors, alpha]).convert("RGBA")
    image.info["firesim.notes"] = layout(file).notes
    return image


def _parts(file: Path, **options: bool) -> Any:
    if find_spec("OpenEXR") is None:
        raise InputError(f'{shown_path(file)} needs the exr extra: pip install "firesim[exr]"')
    import OpenEXR

    with suppress(RuntimeError, ValueError):
        if parts := OpenEXR.File(str(file), **options).parts:
            return parts
    raise InputError(f"{shown_path(file)} is damaged. Save it again.")
