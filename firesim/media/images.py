"""Opens any still image, and gives its pixels as a viewer shows them: upright, in sRGB.

A fault is an `InputError` that names the file. Presets are checked with this, so it has no numpy.
"""

import io
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from firesim.errors import InputError, amount, printable
from firesim.limits import MAX_PIXELS
from firesim.paths import shown_path
from firesim.preset.color import to_srgb

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageCms import ImageCmsTransform

ImageFile = Path | bytes  # bytes are the contents of a data URL

ORIENTATION_TAG = 0x0112
QUARTER_TURNS = (5, 6, 7, 8)  # the EXIF orientations that swap width and height
ANIMATED = "GIF", "PNG", "WEBP", "AVIF"  # the further frames of a JPEG or a TIFF are no animation
HEAD_BYTES = 4096
SVG_START = rb"(\xef\xbb\xbf)?\s*(<[?!].*)?<svg"
BITMAP_START = rb"\x89PNG|\xff\xd8|GIF8|RIFF"  # downloads are often misnamed
# Where AVIF and PNG state their primaries and transfer curve, by the numbers that video uses.
COLOR_TAGS = {"AVIF": rb"colrnclx\0(.)\0(.)", "PNG": rb"\0\0\0\x04cICP(.)(.)"}
HDR = {16: "PQ", 18: "HLG"}  # transfer curves
# How the kinds of picture begin that Pillow does not read, and what turns each into one it does.
FOREIGN = {
    rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1(?!.{0,32}avif))": "is a HEIC photograph. Export it as "
    "JPEG, or convert it with `heif-convert IN.heic OUT.jpg` or, on a Mac, "
    "`sips -s format jpeg IN.heic --out OUT.jpg`.",
    rb"%PDF|%!PS|\xc5\xd0\xd3\xc6": "is a PDF, EPS or Illustrator drawing. Export it as PNG, or "
    "convert it with `inkscape -w 2000 IN.pdf -o OUT.png`.",
    rb"version https://git-lfs": "is a Git LFS pointer. Fetch the image with `git lfs pull`.",
}
# A profile's colour space, and the mode in which Pillow holds such pixels.
PROFILE_MODES = {"RGB ": "RGB", "GRAY": "L", "CMYK": "CMYK"}
# What decoders raise for a file that is cut short or garbled.
DAMAGE: tuple[type[Exception], ...]
DAMAGE = OSError, ValueError, SyntaxError, EOFError, TypeError, RuntimeError, LookupError

EXR_MARK = b"v/1\x01"
BRIGHTEST = 65504  # the largest half float, which stands in for infinity
FINISHED_LAYERS = (
    "",
    "composite.combined",
    "rgba",
    "rgb",
    "beauty",
    "combined",
)  # layers, the best first
SRGB = 0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329  # x and y of red, green, blue and white


DAMAGE += struct.error, zlib.error


def open_rgba(file: ImageFile) -> "Image":
    """Reads the first frame, with eight bits a channel."""
    with opened(file) as image:
        return as_seen(image)


@contextmanager
def opened(file: ImageFile, size: tuple[int, int] | None = None) -> Iterator["Image"]:
    """Reads only a bitmap's header at first. What fails within the block is blamed on the file.

    A vector drawing is drawn to cover `size`, if one is given.
    """
    from PIL import Image, UnidentifiedImageError

    label = shown_image(file)
    too_large = f"{label} is over the limit of {amount(MAX_PIXELS)} pixels. Scale it down."
    try:
        # Given a path Pillow would map the file, and scramble a turned TIFF.
        with file.open("rb") if isinstance(file, Path) else io.BytesIO(file) as source:
            head = source.read(HEAD_BYTES)
            for start, hint in FOREIGN.items():
                if re.match(start, head, re.DOTALL):
                    raise InputError(f"{label} {hint}")
            with _converted(file, head, size) or Image.open(source) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise InputError(too_large)
                tags = re.search(COLOR_TAGS.get(str(image.format), b"(?!)"), head, re.DOTALL)
                if tags and (image.format == "PNG" or not image.info.get("icc_profile")):
                    image.info["firesim.color_tags"] = ord(tags[1]), ord(tags[2])
                    image.info.pop("icc_profile", None)  # in a PNG the tags come first
                yield image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(too_large) from None
    except UnidentifiedImageError:
        hint = "Save it as PNG or JPEG."
        raise InputError(f"{label} is not an image that can be read. {hint}") from None
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"{label} cannot be read: {str(error.strerror).lower()}.") from None
    except DAMAGE as error:
        raise InputError(f"{label} is damaged ({error}). Save it again.") from None


def _converted(file: ImageFile, head: bytes, size: tuple[int, int] | None) -> "Image | None":
    """Reads an EXR or an SVG, which Pillow cannot. Returns None for any other kind."""
    if not isinstance(file, Path):
        return None
    if head.startswith(EXR_MARK):
        return _exr_image(file)
    is_named = file.suffix.lower() in (".svg", ".svgz") and not re.match(BITMAP_START, head)
    if is_named or re.match(SVG_START, head, re.DOTALL):
        from firesim.media import svg

        return svg.drawn(file, size)
    return None


def as_seen(image: "Image") -> "Image":
    """Converts the current frame of an `opened` image to upright RGBA in sRGB."""
    from PIL import ImageOps

    upright = ImageOps.exif_transpose(image)
    shallow = _eight_bits(upright) if upright.mode[0] in "IF" else upright
    pixels = shallow.convert("RGBA")
    if transform := _to_srgb(image):
        alpha = pixels.getchannel("A")
        stored = shallow if shallow.mode == "CMYK" else pixels
        pixels = transform.apply(stored.convert(transform.input_mode))
        pixels.putalpha(alpha)
    pixels.info = {}  # its profile and orientation no longer hold
    return pixels


def upright_size(image: "Image") -> tuple[int, int]:
    """Returns the size at which an `opened` image is seen, without decoding it."""
    # `getexif` would decode a whole PNG in search of a late chunk.
    is_turned = "exif" in image.info and image.getexif().get(ORIENTATION_TAG) in QUARTER_TURNS
    return (image.height, image.width) if is_turned else image.size


def is_animation(image: "Image") -> bool:
    return image.format in ANIMATED and getattr(image, "is_animated", False)


def notes(image: "Image") -> Iterator[str]:
    """Says what was guessed about an `opened` image. Each note follows the file's name."""
    yield from image.info.get("firesim.notes", ())
    if image.info.get("icc_profile") and _to_srgb(image) is None:
        yield "has a colour profile that cannot be used, so it is taken for sRGB."
    if curve := HDR.get(image.info.get("firesim.color_tags", (0, 0))[1]):
        yield f"is HDR ({curve}), and is tone-mapped to standard range."


def shown_image(file: ImageFile) -> str:
    return shown_path(file) if isinstance(file, Path) else "the data URL"


def _eight_bits(deep: "Image") -> "Image":
    """Pillow's own conversion clips 16-bit and floating-point greys, and does not scale them."""
    from PIL import ImageMath

    scale, values = 255 if deep.mode == "F" else 1 / 257, deep.convert("F")
    grey = values.point(lambda value: value * scale + 0.5).convert("L")
    if (clear := deep.info.get("transparency")) is not None:
        mask = ImageMath.lambda_eval(lambda given: (given["grey"] != clear) * 255, grey=values)
        grey.putalpha(mask.convert("L"))
    return grey


def _to_srgb(image: "Image") -> "ImageCmsTransform | None":
    """Returns None if the profile is missing, damaged or made for other pixels."""
    if not (embedded := image.info.get("icc_profile")):
        return None

    from PIL import ImageCms

    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(embedded))
        mode = PROFILE_MODES[profile.profile.xcolor_space]
        is_grey = image.mode[0] in "1LIFP"
        if (mode == "CMYK") != (image.mode == "CMYK") or (mode == "L" and not is_grey):
            return None
        return ImageCms.buildTransform(profile, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, KeyError, ImageCms.PyCMSError):
        return None


class ExrLayout(NamedTuple):
    size: tuple[int, int]  # of the display window
    part: int
    channels: tuple[str, ...]  # red, green, blue and alpha; "" where there is none
    notes: tuple[str, ...]


def exr_layout(file: Path) -> ExrLayout:
    """Reads only the headers."""
    name, headers = shown_path(file), [part.header for part in _exr_parts(file, header_only=True)]
    layers: dict[tuple[int, str], dict[str, str]] = {}
    for part, header in enumerate(headers):
        for channel in header["channels"]:
            layer, _, last = channel.name.rpartition(".")
            last = {"red": "r", "green": "g", "blue": "b", "alpha": "a"}.get(last.lower(), last)
            layers.setdefault((part, layer), {})[last.upper()] = channel.name
    part, layer = _chosen_layer(layers, name)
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
    return ExrLayout((right + 1 - left, bottom + 1 - top), part, channels, tuple(notes))


def _chosen_layer(layers: dict[tuple[int, str], dict[str, str]], name: str) -> tuple[int, str]:
    """Picks the layer that is named as a finished picture, or else the only possible one."""
    colored = [key for key, found in layers.items() if found.keys() & set("RGB")]
    greys = [
        key for key, found in layers.items() if len(found.keys() - {"A", "Z", "RY", "BY"}) <= 1
    ]
    pictures = colored or greys
    for wanted in FINISHED_LAYERS:
        named = [key for key in pictures if f".{key[1].lower()}".endswith(f".{wanted}")]
        if len(named) == 1 or (named and not wanted):
            return named[0]
    if len(pictures) == 1:
        return pictures[0]
    listed = printable(", ".join(layer or ", ".join(found) for (_, layer), found in layers.items()))
    raise InputError(f"{name} holds {listed}, and none is plainly the picture. Save one as RGB.")


def exr_planes(file: Path, brightest: float = BRIGHTEST) -> list["Image"]:
    """Reads red, green, blue and alpha, cropped or padded to the display window."""
    from PIL import Image

    (width, height), number, names, _ = exr_layout(file)
    part = _exr_parts(file, separate_channels=True)[number]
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


def _exr_image(file: Path) -> "Image":
    """Converts it to 8-bit sRGB. Light that covers nothing gets enough alpha to show."""
    from PIL import Image, ImageChops

    *light, coverage = exr_planes(file, 1)
    curve = [round(255 * to_srgb(level / 65535)) for level in range(65536)]
    colors = [plane.point(lambda x: x * 65535).convert("I").point(curve, "L") for plane in light]
    alpha = coverage.point(lambda x: x * 255 + 0.5).convert("L")
    for color in colors:
        alpha = ImageChops.lighter(alpha, color)
    image = Image.merge("RGBa", [*colors, alpha]).convert("RGBA")
    image.info["firesim.notes"] = exr_layout(file).notes
    return image


def _exr_parts(file: Path, **options: bool) -> Any:
    if find_spec("OpenEXR") is None:
        raise InputError(f'{shown_path(file)} needs the exr extra: pip install "firesim[exr]"')
    import OpenEXR

    with suppress(RuntimeError, ValueError):
        if parts := OpenEXR.File(str(file), **options).parts:
            return parts
    raise InputError(f"{shown_path(file)} is damaged. Save it again.")
