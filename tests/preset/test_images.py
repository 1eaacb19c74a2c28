"""Tests the image reader on colour profiles, and on pictures that it cannot read."""

import io
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from firesim.errors import InputError
from firesim.media import images

D50 = 0.9642, 1.0, 0.8249
# Display P3's red, green and blue in XYZ, adapted to D50.
P3 = (0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)


def fixed(*numbers):
    return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)


def profile(space, tags):
    """A display's ICC profile."""
    tags = {b"wtpt": b"XYZ \0\0\0\0" + fixed(*D50), **tags}
    table, bodies, start = b"", b"", 132 + 12 * len(tags)
    for name, body in tags.items():
        table += struct.pack(">4s2I", name, start + len(bodies), len(body))
        bodies += body
    head = struct.pack(">I4xI", start + len(bodies), 4 << 24) + b"mntr" + space + b"XYZ "
    head = (head.ljust(36, b"\0") + b"acsp").ljust(68, b"\0") + fixed(*D50)
    return head.ljust(128, b"\0") + struct.pack(">I", len(tags)) + table + bodies


SRGB_CURVE = b"para\0\0\0\0\0\3\0\0" + fixed(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
DISPLAY_P3 = profile(
    b"RGB ",
    {bytes([c]) + b"XYZ": b"XYZ \0\0\0\0" + fixed(*xyz) for c, xyz in zip(b"rgb", P3, strict=True)}
    | {bytes([c]) + b"TRC": SRGB_CURVE for c in b"rgb"},
)
LINEAR_GREY = profile(b"GRAY", {b"kTRC": b"para" + bytes(8) + fixed(1)})


def saved(image, kind="PNG", **options):
    image.save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("mode", "kind", "alpha"),
    [("RGB", "JPEG", 255), ("RGB", "TIFF", 255), ("RGBA", "PNG", 90), ("P", "PNG", 90)],
)
def test_a_phones_colours_become_srgb(mode, kind, alpha):
    image = Image.new("RGBA", (8, 8), (200, 110, 60, alpha))
    image = image.quantize() if mode == "P" else image.convert(mode)
    seen = images.open_rgba(saved(image, kind, icc_profile=DISPLAY_P3))
    assert_allclose(seen.getpixel((3, 3)), (214, 104, 45, alpha), atol=2)
    assert "icc_profile" not in seen.info


@pytest.mark.parametrize("level", [np.uint8(55), np.uint16(55 * 257)])
def test_a_grey_profile_counts_too(level):
    data = saved(Image.fromarray(np.full((2, 2), level)), icc_profile=LINEAR_GREY)
    assert_allclose(images.open_rgba(data).getpixel((0, 0)), (128, 128, 128, 255), atol=1)


@pytest.mark.parametrize("embedded", [DISPLAY_P3[:150], LINEAR_GREY], ids=["cut", "grey"])
def test_a_useless_profile_leaves_the_colours(embedded):
    data = saved(Image.new("RGB", (2, 2), (200, 110, 60)), icc_profile=embedded)
    with images.opened(data) as image:
        assert "profile that cannot be used" in next(images.notes(image))
        assert images.as_seen(image).getpixel((0, 0)) == (200, 110, 60, 255)


@pytest.mark.parametrize(
    ("start", "cure"),
    [
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC.*heif-convert"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "EPS.*inkscape"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_another_kind_of_picture_is_named_with_its_converter(start, cure):
    with pytest.raises(InputError, match=cure):
        images.open_rgba(start)
