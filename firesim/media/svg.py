"""Draws an SVG at any size, through resvg. No file or address that it links to is ever opened."""

import gzip
import io
import math
import re
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image

from firesim.errors import InputError, amount, quoted
from firesim.media.fonts import default_font
from firesim.paths import shown_path

MOST_BYTES = 30_000_000
SMALL, USUAL, LARGE = 512, 1024, 4096  # pixels along the longer side
PIXELS = {
    "": 1,
    "px": 1,
    "em": 16,
    "pt": 4 / 3,
    "pc": 16,
    "in": 96,
    "cm": 96 / 2.54,
    "mm": 96 / 25.4,
}


def drawn(file: Path, size: tuple[int, int] | None = None) -> Image.Image:
    """Draws it to cover `size`, or else at its own size, which is enlarged for an icon."""
    if find_spec("resvg_py") is None:
        raise InputError(f'{shown_path(file)} needs the svg extra: pip install "firesim[svg]"')
    from resvg_py import svg_to_bytes

    root = _parsed(file)
    width, height = _own_size(root, file)
    longer = max(width, height)
    scale = math.ceil(USUAL / longer) if longer < SMALL else min(LARGE / longer, 1)
    across, down = size or (max(round(width * scale), 1), max(round(height * scale), 1))
    root.attrib |= {"x": "0", "y": "0", "width": str(width), "height": str(height)}
    has_text = root.find(".//{*}text") is not None
    png = svg_to_bytes(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{across}" height="{down}" '
        f'viewBox="0 0 {width} {height}" preserveAspectRatio="xMidYMid slice">'
        f"{ElementTree.tostring(root, 'unicode')}</svg>",
        dpi=PIXELS["in"],
        resources_dir=str(file.absolute()),  # which is no folder, so nothing is found in it
        skip_system_fonts=not has_text,
        font_files=[str(default_font())],
        serif_family="Roboto Slab",  # which also stands in for any font that is missing
    )
    image = Image.open(io.BytesIO(png))
    note = "holds text, whose look depends on the installed fonts. Convert it to outlines."
    image.info |= {"firesim.notes": (note,) * has_text, "firesim.own_width": width}
    return image


def _parsed(file: Path) -> ElementTree.Element:
    with file.open("rb") as stream:
        source = gzip.open(stream) if stream.peek(2).startswith(b"\x1f\x8b") else stream  # noqa: SIM115
        data = source.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise InputError(f"{shown_path(file)} is over the limit of {amount(MOST_BYTES)} bytes.")
    root = ElementTree.fromstring(data.lstrip())
    if not root.tag.endswith("svg"):
        raise ValueError("it is XML of another kind than SVG")
    for image in (*root.iterfind(".//{*}image"), *root.iterfind(".//{*}feImage")):
        for key, link in image.items():
            if key.endswith("href") and link and not link.startswith(("data:", "#")):
                raise InputError(
                    f"{shown_path(file)} links to {quoted(link)}, and outside files are never "
                    "fetched. Embed the image in it."
                )
    return root


def _own_size(root: ElementTree.Element, file: Path) -> tuple[float, float]:
    """Returns its size in pixels. The `viewBox` gives a side that is missing or in per cent."""
    stated = (
        re.fullmatch(r"(.*\d)([a-z]*)", root.get(side, "").strip()) for side in ("width", "height")
    )
    width, height = (float(side[1]) * PIXELS.get(side[2], 0) if side else 0 for side in stated)
    box = [float(number) for number in root.get("viewBox", "").replace(",", " ").split()[2:]]
    if len(box) == 2 and min(box) > 0:
        width = width or (height * box[0] / box[1] if height else box[0])
        height = height or width * box[1] / box[0]
    if not (0 < width < math.inf and 0 < height < math.inf):
        raise InputError(f"{shown_path(file)} states no size. Give it a viewBox.")
    return width, height
