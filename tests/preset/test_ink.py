"""Tests that one design is found in each of the ways that people save a logo."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from firesim.media.ink import ink
from firesim.scene import resolve
from firesim.scene.loader import parse

SIZE = 240, 160
RING, BARS = Image.new("L", SIZE), Image.new("L", SIZE)
ImageDraw.Draw(RING).ellipse((40, 45, 110, 115), outline=255, width=16)
for left in (125, 152, 179):
    ImageDraw.Draw(BARS).rectangle((left, 45, left + 19, 115), 255)
DESIGN = Image.fromarray(np.maximum(RING, BARS))
Y, X = np.indices(SIZE[::-1])
CLEAR = 0, 0, 0, 0


def logo(paper="white", ring="black", bars=None):
    if isinstance(paper, np.ndarray):
        paper = Image.fromarray(paper.clip(0, 255).astype(np.uint8))
    picture = paper.convert("RGBA") if hasattr(paper, "mode") else Image.new("RGBA", SIZE, paper)
    picture.paste(ring, mask=RING)
    picture.paste(bars or ring, mask=BARS)
    return picture


def drawn(paper, shape, *arguments, **options):
    picture = Image.new("RGBA", SIZE, paper)
    getattr(ImageDraw.Draw(picture), shape)(*arguments, **options)
    return picture


def jpeg(picture):
    picture.convert("RGB").save(stream := io.BytesIO(), "JPEG", quality=30)
    return Image.open(stream)


WHOLE = 0, 0, 239, 159
SHADOW = np.roll(DESIGN.filter(ImageFilter.GaussianBlur(4)), (5, 5), (0, 1))
LOGOS = {
    "transparent": (logo(CLEAR, "red", "white"), None),
    "faint": (logo(CLEAR, (0, 0, 0, 60)), None),
    "on white": (logo(), "#ffffff"),
    "on black": (logo("black", "white"), "#000000"),
    "on a colour": (logo("#c02030", "white", "black"), "#c02030"),
    "a speck of alpha": (logo(drawn("white", "point", (0, 0), (255, 255, 255, 254))), "#ffffff"),
    "a clear pixel": (logo(drawn("white", "point", (90, 9), CLEAR)), "#ffffff"),
    "half clear paper": (logo((255, 255, 255, 200)), "#ffffff"),
    "pale and dark": (logo("white", "#c8c8c8", "black"), "#ffffff"),
    "pale alone": (logo("white", "#dde0ee"), "#ffffff"),
    "jpeg": (jpeg(logo("white", "orange", "navy")), "#f"),
    "rounded card": (logo(drawn(CLEAR, "rounded_rectangle", WHOLE, 30, "white")), "#ffffff"),
    "badge": (logo(drawn(CLEAR, "ellipse", WHOLE, "#0050c0"), "white"), "#0050c0"),
    "hairline frame": (logo(drawn("white", "rectangle", WHOLE, outline="black")), "#ffffff"),
    "chequers": (logo(255 - 51 * ((X // 8 + Y // 8) % 2)), "#"),
    "gradient": (logo(np.dstack([X, 0 * X + 40, 250 - Y]), "white"), "gradient"),
    "scan": (logo(np.random.default_rng(0).normal(225 - X / 8, 6), "#333"), " "),
    "drop shadow": (logo(255 - 0.4 * SHADOW), "#ffffff"),
}


def found(picture):
    picture.save("logo.png")
    notes = resolve(parse('emitter.a = { rate = 1, shape = "image", image = "logo.png" }')).notes
    cover = np.asarray(ink(Path("logo.png").absolute()).cover)
    return cover > cover.max() / 2, " ".join(notes)


@pytest.mark.parametrize("name", LOGOS)
def test_the_design_is_found_and_a_guess_is_told(name):
    picture, paper = LOGOS[name]
    inked, said = found(picture)
    wanted = np.asarray(DESIGN) > 0
    assert (inked != wanted)[1:-1, 1:-1].sum() < 0.06 * wanted.sum()
    assert ("logo.png" in said and paper in said) if paper else not said


@pytest.mark.parametrize("colors", [("white", "black"), ("black", "white")])
def test_ink_may_run_off_every_edge(colors):
    box = (40, 45, 199, 116) if colors[0] == "white" else (30, 45, 209, 126)
    inked, _ = found(logo(*colors).crop(box))
    assert np.array_equal(inked, np.asarray(DESIGN.crop(box)) > 0)


def test_a_shaded_shape_keeps_its_silhouette():
    disc = drawn(CLEAR, "ellipse", WHOLE, "white").getchannel("A")
    picture = Image.fromarray(np.dstack([X, Y, Y, disc]).astype(np.uint8))
    inked, said = found(picture)
    assert np.array_equal(inked, np.asarray(disc) > 0)
    assert not said


WHEEL = np.arctan2(Y - 80, X - 120)


@pytest.mark.parametrize("design", ["white", "black"])
@pytest.mark.parametrize("angle", [WHEEL, np.floor(WHEEL)], ids=["smooth", "wedges"])
def test_a_design_is_cut_out_of_a_badge_of_many_colours(angle, design):
    disc = drawn(CLEAR, "ellipse", WHOLE, "white").getchannel("A")
    hues = [128 + 120 * np.cos(angle + phase) for phase in (0, 2.1, 4.2)]
    inked, said = found(logo(np.dstack([*hues, disc]), design))
    assert np.array_equal(inked, np.asarray(disc) > np.asarray(DESIGN))
    assert "cut out" in said


def test_a_badge_whose_colours_all_reach_its_edge_is_noted():
    disc = drawn(CLEAR, "ellipse", WHOLE, "white").getchannel("A")
    wedges = 255 * (np.floor(WHEEL * 3 / np.pi) % 2)
    inked, said = found(Image.fromarray(np.dstack([wedges, wedges, Y, disc]).astype(np.uint8)))
    assert np.array_equal(inked, np.asarray(disc) > 0)
    assert "its colours are lost" in said
