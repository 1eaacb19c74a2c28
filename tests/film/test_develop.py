"""Tests the conversion from light to levels: exposure, tone, background and sRGB."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scenes import EVERYTHING, exposure, film, from_srgb, to_srgb

RAMP = 'burst = 1; size = 400; position = { x = -100 }; color = "#fc8"; intensity = 2'
WIDE = {"size": (203, 40)}


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("size", [(1, 1), (21, 3), (37, 5), (96, 64)])
def test_the_equation(size, bits):
    light = film(EVERYTHING, 1.3, size=size).astype(float)
    shot = exposure(EVERYTHING, 1.3, size=size, image__exposure=1.7, image__background="#3060c0")
    behind = from_srgb(np.array([0x30, 0x60, 0xC0]) / 255)
    wanted = 1.7 * light[..., :3] + (1 - light[..., 3:]) * behind
    assert_allclose(shot.linear(transparent=False), wanted, rtol=1e-5, atol=1e-7)
    assert_allclose(shot.picture(bits=bits), to_srgb(wanted.clip(0, 1)) * (2**bits - 1), atol=1.1)


@pytest.mark.parametrize("space", ["linear", "display"])
def test_the_background_is_never_exposed_bloomed_or_toned(space):
    image = {"exposure": 9, "bloom": 1, "tone": "filmic", "blend_space": space}
    options = {f"image__{key}": value for key, value in image.items()}
    for level in range(0, 256, 5):
        colour = bytes([level, 255 - level, level // 3])
        picture = exposure("rate = 0", image__background=f"#{colour.hex()}", **options).picture()
        assert (picture == list(colour)).all()


def test_a_dim_glow_has_no_bands_and_its_dither_stands_still():
    text = "burst = 1; lifetime = 9; size = 9000; intensity = 0.002; position = { x = -1800 }"
    shot = exposure(text, size=(600, 128))
    wanted = to_srgb(shot.linear(transparent=False)[..., 0].astype(float)).mean(axis=0) * 255
    assert 1 < np.ptp(wanted) < 3
    assert_allclose(shot.picture()[..., 0].mean(axis=0), wanted, atol=0.06)
    assert_array_equal(exposure(text, 1, size=(600, 128)).picture(), shot.picture())


def test_the_filmic_curve_takes_fire_from_red_through_orange_to_cream():
    def toned(intensity, tone="filmic"):
        text = f'burst = 1; color = "1800K"; intensity = {intensity}'
        return exposure(text, size=(1, 1), image__tone=tone).picture(bits=16)[0, 0] / 65535

    red, green, blue = levels = np.transpose([toned(2.0**stops) for stops in range(-7, 6)])
    assert np.diff(levels).min() >= 0
    assert (red[:-2] > green[:-2]).all()
    assert (green > blue).all()
    assert toned(4)[1] < 0.9 * toned(4)[0]
    assert toned(4)[0] < toned(4, "none")[0] == 1
    assert toned(1e6).min() > 0.99
    assert not toned(0).any()


@pytest.mark.parametrize(
    "image",
    [{}, {"tone": "filmic", "bloom": 0.4, "exposure": 3}, {"blend_space": "display"}],
    ids=str,
)
def test_both_kinds_of_alpha_are_the_render_over_black(image):
    options = {f"image__{key}": value for key, value in image.items()}
    black = exposure(EVERYTHING, 1.3, size=(97, 63), **options).picture()
    shot = exposure(EVERYTHING, 1.3, size=(97, 63), image__background="teal", **options)
    straight, premultiplied = shot.picture("straight"), shot.picture("premultiplied")
    over_black = Image.alpha_composite(
        Image.new("RGBA", (97, 63), "black"), Image.fromarray(straight)
    )
    assert_array_equal(np.asarray(over_black)[..., :3], black)
    assert_array_equal(premultiplied[..., :3], black)
    coverage = shot.linear(transparent=True)[..., 3]
    most = coverage if "blend_space" in image else to_srgb(coverage)
    assert (premultiplied[..., 3] >= coverage * 255 - 0.501).all()
    assert (premultiplied[..., 3] <= most * 255 + 0.501).all()
    assert (straight[..., 3] >= premultiplied[..., 3]).all()
    deep = shot.picture("straight", 16) / 65535
    assert_allclose(deep[..., :3] * deep[..., 3:] * 255, black, atol=1)


@pytest.mark.parametrize("grey", [0, 20, 60, 128, 176, 255])
def test_smoke_vanishes_over_its_own_grey(grey):
    text = f'burst = 1; size = 70; blend = "alpha"; color = "#{bytes([grey] * 3).hex()}"'
    shot = exposure(text)
    straight, premultiplied = (shot.picture(kind) / 255 for kind in ("straight", "premultiplied"))
    straight[..., :3] *= straight[..., 3:]
    for pixels in (straight, premultiplied):
        assert_allclose(pixels[..., :3] * 255 + (1 - pixels[..., 3:]) * grey, grey, atol=6)
    if not grey:
        assert_allclose(straight[..., 3], shot.linear(transparent=True)[..., 3], atol=0.002)


@pytest.mark.parametrize("bits", [8, 16])
def test_clear_pixels_take_the_colour_beside_them(tmp_path, bits):
    Image.new("RGB", (4, 4), (255, 0, 255)).save(file := tmp_path / "chip.png")
    text = f"""burst = 1; size = 4; blend = "alpha"; sprite = '{file}'"""
    pixels = exposure(text, size=(8, 4)).picture("straight", bits) / (2**bits - 1)
    assert_allclose(pixels[:, 1:7, :3] - [1, 0, 1], 0, atol=1e-4)
    assert_allclose(pixels[..., 3] - [0, 0, 1, 1, 1, 1, 0, 0], 0, atol=1e-4)


def test_a_vignette_darkens_light_and_background_towards_the_corners():
    text, options = RAMP.replace("= 2", "= 0.5"), {"image__background": "#468", **WIDE}
    plain, shot = (exposure(text, image__vignette=share, **options) for share in (0, 0.6))
    light = shot.linear(transparent=False)
    passed = light / plain.linear(transparent=False)
    assert_allclose(passed[[20, 0, -1], [101, 0, -1], 0], [1, 0.4, 0.4], atol=0.01)
    assert_allclose(shot.picture(bits=16), to_srgb(light.astype(float)) * 65535, atol=1.1)
    assert_array_equal(shot.picture("straight"), plain.picture("straight"))


def test_glow_leaves_no_dark_fringe_over_white():
    shot = exposure(RAMP, image__bloom=0.3, **WIDE)
    straight = Image.fromarray(shot.picture("straight"))
    assert len(straight.getchannel("A").getcolors()) > 200
    over_white = Image.alpha_composite(Image.new("RGBA", straight.size, "white"), straight)
    assert (np.asarray(over_white)[..., :3].max(axis=2) == 255).all()
    assert not shot.picture("premultiplied")[..., 3].any()


def test_linear_light_keeps_its_full_range():
    found = film(
        "burst = 1; intensity = 5000", size=(1, 1), image__exposure=3, image__tone="filmic"
    )
    assert_allclose(found[0, 0], [15_000] * 3 + [0], rtol=1e-5)


def test_every_flat_grey_keeps_its_level():
    for level in range(256):
        shot = exposure(
            "burst = 1; alpha = 0", size=(32, 8), image__background="#" + f"{level:02x}" * 3
        )
        assert (shot.picture() == level).all()
