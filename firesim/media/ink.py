"""Finds how far each pixel of a logo is ink, with a note of whatever had to be guessed.

Transparency says what is ink. In a picture without any, or on a plain card or badge, the ink is
what differs from the paper. On a badge of many colours, the design is cut out of the badge.
"""

from functools import cached_property, lru_cache, reduce
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, cast

from PIL import ImageChops, ImageFilter
from PIL.Image import Image, Resampling, frombytes, new

from firesim.errors import InputError
from firesim.media import images
from firesim.paths import stamp
from firesim.preset.values import Bitmap

LONGEST_SIDE = 768  # pixels; a larger file is scaled down first
# Differences of colour, in levels of the channel that differs most.
ALIKE = 24  # up to this, two colours are one
GRAIN = 80  # up to this, what lies along the rim is the paper's own texture
FLAT = 2  # between neighbours within one stroke
RIM = 0.03  # of the shorter side; wider than a hairline frame
WHITE_BIAS = 0.15  # where ink runs off the edge, white is the likelier paper
CARD = 0.8  # of its rim has one colour
CONVEX = 2.1  # edges to a row or column, at most, on average
MINOR_INK = 0.04  # a paler colour counts from this share of the ink
DESIGN_COLORS, LEAST_DESIGN = 12, 0.02  # those that are tried on a badge; the least share of it
HINT = "A transparent background would leave no doubt."


class Measures(NamedTuple):
    width: float
    height: float
    area: float
    outline: float  # counted along the pixels' sides

    @property
    def stroke(self) -> float:
        """The mean width of its strokes."""
        return 2 * self.area / self.outline

    def scaled(self, by: float) -> "Measures":
        return Measures(self.width * by, self.height * by, self.area * by**2, self.outline * by)


class Ink:
    def __init__(self, cover: Image, width: float, note: str = "") -> None:
        self.cover = cover  # in mode L; above half of its highest level is ink
        self.width = width  # of the file, in its own pixels
        self.note = note  # follows the file's name

    @cached_property
    def _solid(self) -> Image:
        return _above(self.cover, _highest(self.cover) / 2)

    @property
    def box(self) -> tuple[int, int, int, int]:
        return _box(self._solid)

    @cached_property
    def measures(self) -> Measures:
        """Measures the ink in the pixels of `cover`."""
        left, top, right, bottom = self.box
        return Measures(right - left, bottom - top, _count(self._solid), sum(_edges(self._solid)))


def ink(file: images.ImageFile | Bitmap) -> Ink:
    """Finds a picture's ink. The last few answers are kept, since each emitter asks."""
    return _ink(file, stamp(file))


@lru_cache(maxsize=8)
def _ink(file: images.ImageFile | Bitmap, _stamp: object) -> Ink:
    if isinstance(file, Bitmap):
        return Ink(frombytes("L", *file), file.size[0])
    with images.opened(file) as image:
        picture = images.as_seen(image)
        width = image.info.get("firesim.own_width", picture.width)
    if isinstance(file, Path):
        picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    alpha = picture.getchannel("A")
    if not (strongest := _highest(alpha)):
        name = images.shown_image(file)
        raise InputError(f"{name} is wholly transparent, so it has nothing to emit from.")
    sheet = _above(alpha, strongest / 2)
    if not _is_convex(sheet):
        return Ink(alpha, width)
    is_cut_out = _count(sheet) < 0.99 * picture.width * picture.height
    colors, rim = picture.convert("RGB"), _rim(sheet)
    paper, name = _paper(colors, sheet, rim)
    contrast = ImageChops.darker(_difference(colors, paper), sheet)
    is_card = _share(contrast, rim, ALIKE) >= CARD and _share(contrast, sheet, ALIKE) >= 1 / 3
    if is_cut_out and not is_card:
        return _emblem(colors, alpha, sheet, width)
    if not (cover := _cover(contrast, rim)):
        return Ink(alpha, width, "" if is_cut_out else "is all one colour, so all of it is ink.")
    share = _count(_above(cover, 127)) / _count(sheet)
    kind = "is a design on a solid shape" if is_cut_out else "has no transparent background"
    note = f"{kind}, so the {share:.0%} that differs from {name} is taken for ink. {HINT}"
    return Ink(cover, width, note)


def _emblem(colors: Image, alpha: Image, sheet: Image, width: float) -> Ink:
    """Cuts out of a many-coloured shape the crisp design that lies within it, if there is one."""
    rim, designs = _rim(sheet), []
    for color in _commonest(colors, sheet, DESIGN_COLORS):
        contrast = _difference(colors, new("RGB", colors.size, tuple(color)))
        design = ImageChops.subtract(sheet, _above(contrast, ALIKE))
        around = ImageChops.subtract(_above(design.filter(ImageFilter.BoxBlur(3)), 0), design)
        is_crisp = _share(contrast, around, 2 * ALIKE) < 0.3  # as shading and highlights are not
        share, is_white = _share(contrast, sheet, ALIKE), min(color) > 255 - ALIKE
        if is_crisp and share > LEAST_DESIGN and _share(contrast, rim, ALIKE) < LEAST_DESIGN:
            designs.append((share + is_white * WHITE_BIAS, color, contrast))
    if not designs:
        is_patterned = (
            _share(_slope(colors.convert("L")), ImageChops.subtract(sheet, rim), ALIKE) < 0.99
        )
        note = "is a solid shape, so its colours are lost. Make the gaps in it transparent."
        return Ink(alpha, width, note * is_patterned)
    _, color, contrast = max(designs, key=lambda design: design[:2])
    kept = contrast.point(lambda level: 255 * (level - ALIKE) // ALIKE)
    note = f"is a design on a solid shape, so what is #{color.hex()} is cut out of it. {HINT}"
    return Ink(ImageChops.darker(alpha, kept), width, note)


def _commonest(colors: Image, sheet: Image, count: int) -> list[bytes]:
    common = colors.resize((64, 64), Resampling.NEAREST)
    within = sheet.resize(common.size, Resampling.NEAREST).tobytes()
    levels = common.tobytes()
    bins: dict[bytes, list[bytes]] = {}
    for index, is_within in enumerate(within):
        color = levels[3 * index : 3 * index + 3]
        bins.setdefault(bytes(level // 32 for level in color), []).extend([color] * (is_within > 0))
    fullest = filter(None, sorted(bins.values(), key=len)[-count:])
    return [sorted(alike)[len(alike) // 2] for alike in fullest]


def _paper(colors: Image, sheet: Image, rim: Image) -> tuple[Image, str]:
    """Picks the common colour, or the gradient between the corners, that best matches the rim."""
    papers = []
    for color in _commonest(colors, sheet, 3):
        bias = WHITE_BIAS if min(color) > 255 - ALIKE else 0
        papers.append((new("RGB", colors.size, tuple(color)), f"#{color.hex()}", bias))
    papers.append((_gradient(colors), "the gradient behind it", -WHITE_BIAS / 3))

    def likelihood(candidate: tuple[Image, str, float]) -> float:
        paper, _, bias = candidate
        contrast = _difference(colors, paper)
        return (2 * _share(contrast, rim, ALIKE) + _share(contrast, sheet, ALIKE)) / 3 + bias

    return max(papers, key=likelihood)[:2]


def _gradient(colors: Image) -> Image:
    corners = new("RGB", (2, 2))
    for x, y in ((0, 0), (1, 0), (0, 1), (1, 1)):
        color = colors.getpixel((x * (colors.width - 1), y * (colors.height - 1)))
        corners.putpixel((x, y), cast(tuple[int, ...], color))
    return corners.resize(colors.size, Resampling.BILINEAR, (0.5, 0.5, 1.5, 1.5))


def _cover(contrast: Image, rim: Image) -> Image | None:
    """Scales contrast so that the paper's grain is 0, and the palest real ink is full."""
    along_rim = contrast.histogram(rim)
    above = list(accumulate(reversed(along_rim[: GRAIN + 1])))[::-1]
    grain = max((level for level, n in enumerate(above) if n > sum(along_rim) / 20), default=0)
    if (full := _highest(contrast)) <= grain + ALIKE:
        return None
    strokes = ImageChops.subtract(_above(contrast, grain + ALIKE), _above(_slope(contrast), FLAT))
    # Soft shadows and the edges of strokes are not flat, so they do not count as colours of ink.
    least = MINOR_INK * _count(_above(contrast, grain + ALIKE))
    sums = accumulate(contrast.histogram(strokes))
    full = next((level for level, so_far in enumerate(sums) if so_far > least), full)
    return contrast.point(lambda level: round(255 * (level - grain) / (full - grain)))


def _slope(levels: Image) -> Image:
    highest, lowest = ImageFilter.MaxFilter(3), ImageFilter.MinFilter(3)
    return ImageChops.subtract(levels.filter(highest), levels.filter(lowest))


def _is_convex(sheet: Image) -> bool:
    """Whether it is one solid shape, such as a rectangle or a disc, and so may be only paper."""
    (left, top, right, bottom), (across, down) = _box(sheet), _edges(sheet)
    return across <= CONVEX * (bottom - top) and down <= CONVEX * (right - left)


def _edges(mask: Image) -> list[int]:
    """Counts the edges that are crossed along all its rows, and along all its columns."""
    framed = mask.crop((-1, -1, *mask.size))
    shifted = (ImageChops.offset(framed, *step) for step in ((1, 0), (0, 1)))
    return [_count(ImageChops.difference(framed, other)) for other in shifted]


def _box(mask: Image) -> tuple[int, int, int, int]:
    return mask.getbbox() or (0, 0, 0, 0)


def _rim(sheet: Image) -> Image:
    reach, (width, height) = max(round(RIM * min(sheet.size)), 1), sheet.size
    shifts = (reach, 0), (-reach, 0), (0, reach), (0, -reach)
    inner = reduce(
        ImageChops.darker, (sheet.crop((x, y, x + width, y + height)) for x, y in shifts)
    )
    return ImageChops.subtract(sheet, inner)


def _difference(colors: Image, paper: Image) -> Image:
    return reduce(ImageChops.lighter, ImageChops.difference(colors, paper).split())


def _share(levels: Image, mask: Image, most: int) -> float:
    """Returns the share of the pixels within a mask whose level is at most `most`."""
    counts = levels.histogram(mask)
    return sum(counts[: most + 1]) / max(sum(counts), 1)


def _above(levels: Image, threshold: float) -> Image:
    return levels.point(lambda level: 255 * (level > threshold))


def _count(mask: Image) -> int:
    return mask.histogram()[255]


def _highest(levels: Image) -> int:
    return cast(int, levels.getextrema()[1])
