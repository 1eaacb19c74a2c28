"""Tests text and logos in place of a preset's image."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, features

from firesim.media import fonts
from firesim.media.fonts import lettered
from firesim.media.ink import ink
from firesim.preset.values import Bitmap, Font
from firesim.scene import resolve
from firesim.scene.inputs import input_files
from firesim.scene.loader import load, parse

BAR = """
[emitter.fill]
rate = 1000
shape = "image"
image = "bar.png"
extent = { x = 100 }
[emitter.edge]
rate = 10
shape = "outline"
image = "bar.png"
extent = { x = 100 }
sheet = { points = 200 }
"""


def bars(name, count, zoom=1):
    """Each is 10 by 50, on a clear picture that is 100 wide."""
    picture = Image.new("RGBA", (100 * zoom, 100 * zoom))
    for left in range(5, 5 + 20 * count, 20):
        picture.paste("white", tuple(zoom * edge for edge in (left, 25, left + 10, 75)))
    picture.save(name)
    return name


@pytest.fixture(autouse=True)
def own_image(in_empty_folder):
    bars("bar.png", 1)


def drawn(text, font=None):
    cover = lettered(text, font)
    return np.asarray(cover.crop(cover.getbbox())) > 127


@pytest.mark.parametrize("zoom", [1, 3])
def test_a_logo_keeps_the_strokes_and_the_density_of_the_presets_own(zoom):
    scene = resolve(parse(BAR, overrides={"adjust.logo": bars("logo.png", 3, zoom)}))
    fill, edge = scene.preset.emitters.values()
    assert (fill.rate, edge.rate, edge.sheet.points) == pytest.approx((3000, 10, 600), abs=1)
    assert fill.extent.x == pytest.approx(50)  # cropped to its ink
    assert scene.is_fitted


def test_a_long_text_is_set_smaller_to_bound_the_work():
    edge = resolve(parse(BAR, overrides={"adjust.text": "long " * 99})).preset.emitters["edge"]
    assert edge.sheet.points == pytest.approx(4 * 200, abs=1)


def test_an_accent_is_the_same_however_it_was_typed():
    assert np.array_equal(drawn("e\u0301"), drawn("\u00e9"))


@pytest.mark.skipif(not features.check("raqm"), reason="needs FriBiDi")
def test_letters_are_kerned_and_joined():
    assert drawn("HAVAH").shape[1] < drawn("HAAVH").shape[1]  # two kerned pairs, and one
    if not (font := [one for one in fonts.installed() if one.name == "DejaVu Sans"][:1]):
        pytest.skip("needs a font with Arabic")
    assert drawn("\u0633\u0644\u0645", font).any(axis=0)[2:-2].all()


def test_a_script_that_cannot_be_shaped_is_refused_and_not_garbled(refusal, monkeypatch):
    monkeypatch.setattr(features, "check", lambda _: False)
    assert "FriBiDi" in refusal(BAR, {"adjust.text": "\u0633\u0644"})


@pytest.mark.parametrize("text", ["I\nHHH", r"I\nHHH", "I \r\nHHH\n"])
def test_lines_are_centred(text):
    scene = resolve(parse(BAR, overrides={"adjust.text": text}))
    cover = np.asarray(ink(scene.preset.emitters["fill"].image).cover)
    first = np.flatnonzero(cover[: len(cover) // 3].any(axis=0))
    assert np.ptp(first) < cover.shape[1] / 4
    assert first.mean() == pytest.approx(cover.shape[1] / 2, abs=2)


def test_a_font_is_found_by_name_and_is_among_the_presets_files(monkeypatch):
    Path("fonts/deep").mkdir(parents=True)
    file = Path(shutil.copy(fonts.default_font(), "fonts/deep/rs.otf")).absolute()
    monkeypatch.setattr(fonts.system, "font_folders", lambda: [Path("fonts").absolute()])
    for name in ("roboto slab bold", "RS.otf", "fonts/deep/rs.otf"):
        preset = parse(BAR, overrides={"adjust.text": "a", "adjust.font": name})
        assert file in input_files(preset)


def test_a_comma_in_a_files_name_does_not_part_it():
    for name in ("Slab[wdth,wght].otf", "a, b.otf"):
        shutil.copy(fonts.default_font(), name)
    for names, count in (("a, b.otf", 1), ("Slab[wdth,wght].otf,Roboto Slab", 2)):
        assert len(parse(BAR, overrides={"adjust.font": names}).adjust.font) == count


def test_a_later_font_supplies_only_what_earlier_ones_lack():
    slab = Font("slab", fonts.default_font())
    if not (others := [one for one in fonts.installed() if one.name == "DejaVu Sans"][:1]):
        pytest.skip("needs a font with Georgian")
    both, letter = [slab, *others], drawn("\u10d0", others)
    assert np.array_equal(drawn("Fire", both), drawn("Fire"))
    mixed = drawn("Fire \u10d0", both)
    assert mixed.sum() == pytest.approx(drawn("Fire").sum() + letter.sum(), rel=0.01)
    assert mixed[:, -letter.shape[1] :].sum() == pytest.approx(letter.sum(), rel=0.03)


def test_a_variable_fonts_instances_answer_to_their_names(monkeypatch):
    monkeypatch.setattr(fonts.system, "font_folders", list)
    monkeypatch.setattr(fonts.FreeTypeFont, "get_variation_names", lambda _: [b"Regular", b"Black"])
    wanted = tuple(
        Font(f"Roboto Slab{style}", Path("none")) for style in (" black", "-Regular", "")
    )
    assert [font.instance for font in fonts.found(wanted)] == ["Black", "Regular", ""]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"text": "a\u706b"}, "default font has no \u706b (U+706B cjk unified ideograph-706b)"),
        ({"text": " "}, "is blank"),
        ({"text": "\u200b"}, "no outlines"),
        ({"text": "a" * 501}, "the limit is 500"),
        ({"text": "a", "font": "cutt.ttf"}, 'no installed font. Did you mean "cut.ttf"?'),
        ({"text": "\u706b", "font": "Roboto Slab, Nosuch"}, '"Nosuch" is no file'),
        ({"text": "\u706b", "font": "a\tb.ttf"}, "backslash"),
        ({"text": "\u706b", "font": "Roboto Slab"}, "Roboto Slab has no \u706b"),
        ({"text": "a", "font": "cut.ttf"}, "cut.ttf is damaged"),
        ({"text": "a", "font": "bar.png"}, "not a font"),
        ({"logo": "none.png"}, "none.png"),
    ],
)
def test_mistakes_name_their_cause(refusal, keys, words):
    Path("cut.ttf").write_bytes(fonts.default_font().read_bytes()[:200])
    assert words in refusal(BAR, {f"adjust.{key}": value for key, value in keys.items()})


def test_text_reaches_placed_effects_and_is_noted_where_it_has_nothing_to_replace():
    Path("bar.toml").write_text(BAR)
    scene = resolve(parse("adjust.text = 2025\neffect.a.preset = 'bar.toml'"))
    assert isinstance(scene.preset.emitters["a.fill"].image, Bitmap)
    assert not scene.notes
    scene = resolve(load("torch", {"adjust.text": "a"}))
    assert "adjust.text has no effect" in scene.notes[0]
    assert not scene.is_fitted


def test_a_camera_key_that_fitting_overrules_or_needs_is_noted():
    def notes(**camera):
        return " ".join(resolve(load("title", {f"camera.{k}": v for k, v in camera.items()})).notes)

    assert not notes() and not notes(fit=False) and not notes(scale=2, fit=False)
    assert "camera.scale has no effect" in notes(scale=2)
    assert "camera.margin has no effect" in notes(fit=False, margin=0.2)
