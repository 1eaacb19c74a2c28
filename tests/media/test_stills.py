"""EXR, SVG and tagged pictures, wherever a still image is read."""

import base64
import gzip
import io
import struct
import zlib
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from PIL import Image

from firesim.effect.look import atlas
from firesim.errors import InputError
from firesim.media.footage import Reel, matte_reading, mattes
from firesim.media.ink import ink
from firesim.media.reader import examined, still
from firesim.renderer.film.develop import backdrop
from firesim.scene.loader import parse


def exr(*parts, **header):
    """Each part gives its channels' values."""
    header |= {"type": OpenEXR.scanlineimage}
    planes = [{key: np.full((4, 6), value, "f") for key, value in part.items()} for part in parts]
    stored = [OpenEXR.Part(dict(header), part, f"part{n}") for n, part in enumerate(planes)]
    OpenEXR.File(stored).write("a.exr")
    return Path("a.exr").absolute()


def layer(name, values=(0.5, 0.25, 4), channels="RGB"):
    return {f"{name}{last}": value for last, value in zip(channels, values, strict=True)}


OTHER = layer("View.Emit.", (9, 9, 9))


@pytest.mark.parametrize(
    "parts",
    [
        [layer("") | OTHER],
        [layer("View.Combined.") | OTHER | {"View.Depth.Z": 7}],
        [layer("Composite.Combined.") | layer("View.Combined.", (9, 9, 9))],
        [OTHER, layer("View.Combined.")],
        [layer("final.", channels=("red", "green", "blue")) | {"depth.Z": 7}],
        [layer("", channels="rgb")],
    ],
)
def test_the_picture_is_found_among_an_exrs_layers(parts):
    assert still(exr(*parts))[0, 0].tolist() == [0.5, 0.25, 4, 1]


@pytest.mark.parametrize("channels", [{"Y": 0.5}, {"A": 0.5}, {"mask.V": 0.5}, {"Y": 0.5, "Z": 9}])
def test_a_lone_channel_is_grey(channels):
    assert still(exr(channels))[0, 0].tolist() == [0.5, 0.5, 0.5, 1]


@pytest.mark.parametrize(
    ("channels", "words"),
    [
        (layer("left.Combined.") | layer("right.Combined."), "left.Combined, right.Combined"),
        (layer("N.", channels="UVW"), "holds N"),
    ],
)
def test_an_exr_with_no_plain_picture_is_refused_with_its_layers(channels, words):
    with pytest.raises(InputError, match=words):
        examined(exr(channels))


def test_an_exr_is_a_background_a_sprite_and_a_logo():
    cover = np.zeros((4, 6))
    cover[:, [0, 3]] = 1
    file = exr({"R": cover / 2, "G": cover / 4, "B": np.where(cover, 0, np.nan), "A": cover})
    assert backdrop(file, 6, 4, False)[:3, 0].tolist() == [0.5, 0.25, 0]
    assert backdrop(file, 6, 4, True)[0, 0] == pytest.approx(0.7354, abs=1e-4)
    sprite = parse("emitter.a = { rate = 1, sprite = 'a.exr' }").emitters["a"].sprite
    assert atlas(sprite, False)[0, 0, :2].tolist() == [[0.5, 0.25, 0, 1], [0, 0, 0, 0]]
    assert np.array_equal(ink(file).cover, 255 * cover)


def tagged(kind, color, primaries, transfer):
    Image.new("RGBA", (16, 16), color).save(stream := io.BytesIO(), kind, quality=100)
    data = stream.getvalue()
    if kind == "PNG":
        chunk = b"cICP" + bytes([primaries, transfer, 0, 1])
        data = data[:33] + b"\0\0\0\4" + chunk + struct.pack(">I", zlib.crc32(chunk)) + data[33:]
    else:
        at = data.index(b"nclx") + 4
        data = data[:at] + struct.pack(">2H", primaries, transfer) + data[at + 4 :]
    (file := Path(f"a.{kind.lower()}")).write_bytes(data)
    return file


@pytest.mark.parametrize("kind", ["PNG", "AVIF"])
def test_colour_tags_are_obeyed(kind):
    p3 = still(tagged(kind, (200, 110, 60, 90), 12, 13))
    assert p3[0, 0].tolist() == pytest.approx([214, 104, 45, 90], abs=3)
    grey_card = examined(tagged(kind, (97, 97, 97, 255), 9, 16))
    assert next(grey_card.read(0, 1))[0, 0, :3].tolist() == pytest.approx([115] * 3, abs=6)
    assert "is HDR (PQ)" in grey_card.notes[0]


HALF = '<rect width="10" height="10" fill="red"/>'  # of a drawing that is 20 by 10


def svg(attributes='viewBox="0 0 20 10"', body=HALF, name="a.svg", saved=str.encode):
    space = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    Path(name).write_bytes(saved(f"<svg {space} {attributes}>{body}</svg>"))
    return Path(name).absolute()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"attributes": 'width="20" height="10"'},
        {"attributes": 'width="100%" height="100%" viewBox="0,0,20,10"'},
        {"attributes": 'width="40mm" viewBox="0 0 20 10"'},
        {"attributes": 'width="2e5" height="1e5" viewBox="0 0 20 10"'},
        {"name": "a.svgz", "saved": lambda text: gzip.compress(text.encode())},
        {"name": "download", "saved": lambda text: f'\n<?xml version="1.0"?>{text}'.encode()},
        {"saved": lambda text: text.encode("utf-16")},
        {"saved": lambda text: text.replace("xmlns=", "id=").encode()},
    ],
)
def test_an_svg_is_drawn_sharp_at_the_size_that_is_asked_for(options):
    footage = examined(svg(**options))
    assert footage.width == pytest.approx(2 * footage.height, abs=1)
    assert 512 <= footage.width <= 4096
    row = Reel(footage, 1).at(0, (6000, 2))[0]
    assert row.tolist() == [[255, 0, 0, 255]] * 3000 + [[0, 0, 0, 0]] * 3000


def test_an_svg_logo_is_fine_but_keeps_its_own_units():
    found = ink(svg(body='<path d="M0 0h4v10h-4zM8 0h4v10h-4z"/>'))
    assert (found.cover.width, found.width, found.note) == (768, 20, "")


@pytest.mark.parametrize("attribute", ["href", "xlink:href"])
def test_an_svg_shows_embedded_images_and_never_linked_ones(attribute):
    def image(link):
        return f'<image {attribute}="{link}" width="20" height="10"/>'

    def embedded(kind, file):
        return image(f"data:image/{kind};base64,{base64.b64encode(file.read_bytes()).decode()}")

    Image.new("RGB", (2, 1), "lime").save(photo := Path("photo.png").absolute())
    assert still(svg(body=embedded("png", photo)))[9, 9].tolist() == [0, 255, 0, 255]
    for link in (photo.name, photo):
        with pytest.raises(InputError, match=r"photo|never fetched"):
            still(inner := svg(body=image(link)))
    assert not still(svg(body=embedded("svg+xml", inner))).any()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"body": "<g>"}, "damaged"),
        ({"attributes": ""}, "no size"),
        ({"saved": lambda text: f'<?xml version="1.0" encoding="x"?>{text}'.encode()}, "damaged"),
        ({"saved": lambda text: gzip.compress(text.encode())[:10] + b"\xff" * 20}, "damaged"),
    ],
)
def test_a_faulty_svg_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        examined(svg(**options))


def test_a_gif_that_is_cut_short_anywhere_is_read_or_refused():
    first, *rest = (Image.new("RGB", (4, 4), color) for color in ("red", "lime", "blue"))
    first.save("whole.gif", save_all=True, append_images=rest)
    whole, refusals = Path("whole.gif").read_bytes(), 0
    for length in range(len(whole)):
        (cut := Path(f"{length}.gif")).write_bytes(whole[:length])
        try:
            assert examined(cut).length <= 3
        except InputError as error:
            refusals += cut.name in str(error)
    assert refusals > len(whole) / 2


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr("firesim.media.svg.find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"firesim\[svg\]"):
        examined(svg())


@pytest.mark.parametrize(
    ("levels", "shares", "words"),
    [
        (np.uint8([0, 51, 255]), [0, 0.2, 1], None),
        (np.uint8([0, 1, 1]), [0, 1, 1], "labels"),
        (np.uint8([0, 3, 20]), [0, 1, 1], "labels"),
        (np.uint16([0, 1, 255]), [0, 1, 1], "labels"),
        (np.uint8([0, 0, 102]), [0, 0, 0.4], "at most 40% white"),
        (np.uint8([0, 0, 0]), [0, 0, 0], "at most 0% white"),
    ],
)
def test_a_matte_of_labels_selects_and_a_dim_one_is_noted(levels, shares, words):
    Image.fromarray(levels[None]).save("matte.png")
    footage = examined(Path("matte.png"))
    assert mattes(footage, 1).at(0, (3, 1))[0].tolist() == pytest.approx(shares)
    notes = matte_reading(footage).notes
    assert words in notes[0] if words else not notes
