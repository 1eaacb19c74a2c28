"""Draws image files, saved as people really save them, as sprites."""

import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scenes import exposure, film

from firesim.errors import InputError

GREY = (np.arange(48).reshape(6, 8) * 5).astype(np.uint8)
SOLID = np.full_like(GREY, 255)


def drawn(file, width, height):
    """Premultiplied sRGB levels."""
    text = f"""burst = 1; size = {width}; blend = "alpha"; sprite = '{file}'"""
    shot = exposure(text, size=(width, height), image__blend_space="display")
    return shot.picture("premultiplied")


def paletted():
    image = Image.fromarray(GREY // 5)
    image.putpalette(np.repeat(GREY.ravel(), 3).tolist())
    return image


@pytest.mark.parametrize(
    ("image", "name", "options", "grey", "alpha"),
    [
        (Image.fromarray(GREY), "grey.png", {}, GREY, SOLID),
        (Image.fromarray(GREY), "keyed.png", {"transparency": 100}, GREY, SOLID * (GREY != 100)),
        (Image.fromarray(GREY > 99), "bits.png", {}, SOLID * (GREY > 99), SOLID),
        (Image.fromarray(np.dstack([GREY, ~GREY])), "grey-alpha.png", {}, GREY, ~GREY),
        (paletted(), "palette.png", {"transparency": bytes(~GREY.ravel())}, GREY, ~GREY),
        (paletted(), "palette.gif", {"transparency": 20}, GREY, SOLID * (GREY != 100)),
        (Image.fromarray(GREY * np.uint16(257)), "deep.png", {}, GREY, SOLID),
        (Image.fromarray(GREY * np.uint16(257)), "deep.tif", {}, GREY, SOLID),
        (Image.fromarray(GREY / np.float32(255)), "floats.tif", {}, GREY, SOLID),
        (Image.fromarray(GREY).convert("CMYK"), "print.jpg", {"quality": 100}, GREY, SOLID),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_mode_gives_what_a_viewer_shows(tmp_path, image, name, options, grey, alpha):
    image.save(tmp_path / name, **options)
    wanted = np.dstack([grey / 255 * alpha] * 3 + [alpha])
    assert_allclose(drawn(tmp_path / name, 8, 6), wanted, atol=1.5)


def test_sixteen_bit_colour(tmp_path):
    """Pillow cannot write such a file."""

    def chunk(body):
        return (len(body) - 4).to_bytes(4) + body + zlib.crc32(body).to_bytes(4)

    levels = np.dstack([GREY, ~GREY, GREY[::-1], SOLID])
    rows = b"".join(b"\0" + row.repeat(2).tobytes() for row in levels)
    parts = b"IHDR" + struct.pack(">2I5B", 8, 6, 16, 6, 0, 0, 0), b"IDAT" + zlib.compress(rows)
    file = tmp_path / "deep.png"
    file.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (*parts, b"IEND"))))
    assert_allclose(drawn(file, 8, 6), levels)


@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(2, GREY[:, ::-1]), (3, GREY[::-1, ::-1]), (6, np.rot90(GREY)), (8, np.rot90(GREY, -1))],
    ids=["mirrored", "upside down", "turned left", "turned right"],
)
@pytest.mark.parametrize("name", ["photo.jpg", "scan.tif"])
def test_a_photograph_is_turned_upright(tmp_path, name, orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    options = {"quality": 100} if name.endswith("jpg") else {}
    Image.fromarray(stored).save(tmp_path / name, exif=exif, **options)
    assert_allclose(drawn(tmp_path / name, 8, 6)[..., 0], GREY, atol=2)


@pytest.mark.parametrize("keys", ["sprite", 'shape = "outline"; image'])
def test_an_image_that_is_cut_short_is_blamed_on_its_line(tmp_path, keys):
    noise = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    Image.fromarray(noise).save(file := tmp_path / "short.jpg")
    file.write_bytes(file.read_bytes()[:-900])
    with pytest.raises(InputError, match=r"(?s):[34]: emitter\.a\..*short\.jpg is damaged"):
        film(f"burst = 1; {keys} = '{file}'")


def test_a_clear_image_has_nothing_to_emit_from(tmp_path):
    Image.new("RGBA", (9, 9)).save(file := tmp_path / "clear.png")
    with pytest.raises(InputError, match="wholly transparent"):
        film(f"""burst = 1; shape = "image"; image = '{file}'""")
