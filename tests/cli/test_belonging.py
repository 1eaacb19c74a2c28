"""What a plate's sun, air and ground do to an effect, and several effects on one plate."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter

import firesim as library
from firesim.renderer.plate.sun import estimated

GRASS = 80, 140, 60
DAY = "--plate plate.png --place 50%,70% --height 22% --quality draft"


@pytest.fixture(autouse=True)
def meadow(firesim):
    Image.new("RGB", (200, 150), GRASS).save("plate.png")


def sky(left, right, ground=0.1):
    shares = np.linspace(0, 1, 128)[None, :, None]
    light = np.broadcast_to(
        np.array(left) * (1 - shares) + np.array(right) * shares, (96, 128, 3)
    ).copy()
    light[48:] = ground
    return light


def test_a_sun_in_the_picture_is_found_where_it_is():
    light = sky((0.3, 0.3, 0.35), (0.3, 0.3, 0.35))
    light[8:17, 92:101] = 1
    sun = estimated(light)
    assert sun.strength == 1
    assert sun.around == pytest.approx(np.degrees(np.arctan(32 / (0.9 * 128))), abs=1)
    assert sun.up == pytest.approx(np.degrees(np.arctan((0.45 * 96 - 12) / (0.9 * 128))), abs=1)


def test_a_blue_sky_has_a_sun_on_its_paler_side_and_a_grey_or_dark_one_has_none():
    deep, pale = (0.1, 0.25, 0.7), (0.35, 0.5, 0.9)
    assert estimated(sky(deep, pale)).around > 0 > estimated(sky(pale, deep)).around
    assert estimated(sky(deep, pale)).strength > 0.9
    assert estimated(sky((0.7, 0.7, 0.72), (0.8, 0.8, 0.8))).strength == 0
    assert estimated(sky((0.01, 0.02, 0.08), (0.01, 0.03, 0.1))).strength == 0


@pytest.mark.parametrize("preset", ["fire-pit", "smoke-plume"])
def test_the_shadow_falls_away_from_the_sun(firesim, preset):
    def ground(sun):
        green = firesim.picture(
            f"render {preset} {DAY} --set plate.scorch=0 --set plate.sun={sun}"
        )[100:112, :, 1]
        return green[:, 45:78].mean(), green[:, 122:155].mean()

    (left, right), (lit_left, shaded_right) = ground("90,20"), ground("-90,20")
    assert left < lit_left - 3
    assert shaded_right < right - 3


def test_thin_smoke_and_softness_keep_a_tall_picture_within_a_level_or_two():
    plate = Image.effect_mandelbrot((640, 904), (-2, -1, 1, 1), 9).convert("RGB")
    plate.point(lambda level: 90 + level // 2).filter(ImageFilter.GaussianBlur(1)).save("tall.png")
    preset = library.load("campfire", {"plate.file": "tall.png", "plate.height": "40%"})
    rough, exact = library.render(preset), library.render(preset, bits=16) / 257
    assert np.abs(rough - exact).max() < 2.5


def test_no_shadow_falls_on_the_sky_above_a_low_horizon(firesim):
    shore = np.full((140, 200, 3), (205, 215, 235), np.uint8)
    shore[103:] = 200, 185, 150
    Image.fromarray(shore).save("shore.png")
    line = "render smoke-plume --plate shore.png --place 50%,105 --height 50 --set plate.sun=120,20"
    assert (firesim.picture(line)[85:100, :70] == shore[85:100, :70]).all()


def test_a_fluid_shades_the_ground_under_a_grey_sky(firesim):
    field = np.full((140, 200, 3), 200, np.uint8)
    field[60:] = GRASS
    Image.fromarray(field).save("grey.png")
    line = "render blast --plate grey.png --place 80,115 --height 50 --set fluid.cells=32"
    shaded, plain = (firesim.picture(line + more)[..., 1] for more in ("", " --set plate.sun=0"))
    assert (shaded[95:115, 110:140] < plain[95:115, 110:140] - 8).mean() > 0.1


def test_the_ground_is_dried_beyond_the_char_and_untouched_further_off(firesim):
    options = f"render campfire {DAY} --set plate.veil=0 --set plate.light=0 --set plate.haze=0"
    burnt, plain = (
        firesim.picture(f"{options} --set plate.scorch={key}").astype(int) for key in (2, 0)
    )
    changed = burnt[(burnt != plain).any(axis=2)]
    assert (changed.max(axis=1) < 80).sum() > 20
    assert (changed[:, 0] > GRASS[0] + 20).sum() > 20
    assert (burnt[:80] == plain[:80]).all()


def test_a_fire_shows_thin_smoke_by_day_only_and_a_loop_of_it_closes(firesim):
    def alpha(more=""):
        return firesim.picture(f"render campfire {DAY} --transparent --loop --duration 1 {more}")[
            ..., 3
        ].astype(int)

    assert alpha()[20:65].sum() > alpha("--set plate.veil=0")[20:65].sum() + 2000
    assert np.array_equal(alpha("--at 0.2"), alpha("--at 1.2"))
    Image.new("RGB", (200, 150), (12, 12, 14)).save("plate.png")
    assert np.abs(alpha() - alpha("--set plate.veil=0"))[20:55].max() <= 1


def test_the_effect_is_as_soft_as_the_plate(firesim):
    squares = Image.fromarray((np.indices((150, 200)) // 25).sum(0).astype(np.uint8) % 2 * 30 + 4)
    Path("dot.toml").write_text(
        "[emitter.a]\nburst = 30\nlifetime = 9\nsize = 4\nposition = { y = [0, 300] }"
    )

    def steepest(blur):
        squares.filter(ImageFilter.GaussianBlur(blur)).save("plate.png")
        alpha = firesim.picture(f"render dot.toml {DAY} --transparent")[..., 3]
        return np.abs(np.diff(alpha.astype(int), axis=1)).max()

    assert steepest(1.5) < 0.7 * steepest(0)


@pytest.mark.parametrize(
    "camera", ["", "camera = { fov = 40, tilt = 20, roll = 15, target = { y = 80 } }"]
)
def test_each_effect_stands_at_its_place_and_height(firesim, camera):
    Image.new("RGB", (400, 200)).save("plate.png")
    Path("ball.toml").write_text(
        "[emitter.a]\nburst = 1\nlifetime = 'forever'\nsize = 90\ncolor = 'orange'"
    )
    Path("two.toml").write_text(f"""{camera}
        effect.a = {{ preset = "ball.toml", place = "25%,60%", height = 80 }}
        effect.b = {{ preset = "ball.toml", place = [320, 50], height = "20%" }}""")
    options = "--plate plate.png --transparent"
    both = firesim.picture(f"render two.toml {options}")[..., 3].astype(int)
    each = [
        firesim.picture(f"render ball.toml {options} --place {place} --height {height}")[..., 3]
        for place, height in (("100,120", 80), ("320,50", 40))
    ]
    assert np.abs(both - np.maximum(*each)).max() < 25 < both.max()


def test_a_placed_effect_may_have_no_emitter(firesim):
    Path("wood.toml").write_text("prop.a.shape = 'logs'")
    Path("scene.toml").write_text("effect.a.preset = 'wood.toml'")
    assert firesim.picture(f"render scene.toml {DAY} --size 40x30").shape[:2] == (30, 40)
