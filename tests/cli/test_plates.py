"""Tests where an effect stands in a photograph, and which pixels it changes."""

import json
from pathlib import Path

import av
import numpy as np
import OpenEXR
import pytest
from PIL import Image

import firesim as api
from firesim.output import png
from firesim.output.stills import Still

FLAME = """
    [image]
    width = 64
    height = 64
    tone = "filmic"
    [time]
    warmup = 1
    duration = 0.4
    fps = 10
    [camera]
    target = { x = 5, y = 12 }
    [emitter.flame]
    rate = 150
    lifetime = 0.5
    position = { x = [-3, 3] }
    velocity = { y = 60 }
    size = 8
    color = "#ff7018"
    flicker = 0.5
"""
SMOKE = (
    "--set emitter.flame.blend=alpha --set emitter.flame.lit=true --set emitter.flame.color=white"
)
BARE = " ".join(f"--set plate.{key}=0" for key in ("light", "haze", "match", "opacity"))


@pytest.fixture
def shoot(firesim):
    """The effect on a plate of these pixels, or of this colour."""
    Path("flame.toml").write_text(FLAME)

    def shoot(plate, options=""):
        Image.fromarray(plate if np.ndim(plate) == 3 else flat(plate)).save("plate.png")
        return firesim.picture(f"render flame.toml --plate plate.png {options}").astype(int)

    return shoot


def flat(color, width=200, height=100):
    return np.full((height, width, 3), color, np.uint8)


def noise(width=301, height=100, dtype=np.uint8):
    return np.random.default_rng(3).integers(0, np.iinfo(dtype).max + 1, (height, width, 3), dtype)


def box(picture):
    """Left, top, right and bottom of what is bright."""
    return Image.fromarray(picture[..., 0] > 128).getbbox()


@pytest.mark.parametrize("options", ["--place 50,80 --height 40", "--place 25%,80% --height 40%"])
def test_it_stands_where_it_is_put_at_that_height(shoot, options):
    left, top, right, bottom = box(shoot(0, f"{BARE} {options}"))
    assert (left + right) / 2 == pytest.approx(50, abs=2)
    assert bottom == pytest.approx(80, abs=4)
    assert bottom - top == pytest.approx(40, abs=4)


def test_size_scales_the_plate_and_the_place(shoot):
    whole = box(shoot(0, f"{BARE} --place 50,80"))
    doubled = box(shoot(0, f"{BARE} --place 50,80 --size 400x200"))
    assert doubled == pytest.approx(np.multiply(whole, 2), abs=2)


def test_a_large_plate_gets_an_enlarged_picture_in_the_same_place(shoot, monkeypatch):
    direct = shoot(40)
    monkeypatch.setattr("firesim.renderer.plate.placement.MOST_PIXELS", 10_000)
    enlarged = shoot(40)
    assert box(enlarged) == pytest.approx(box(direct), abs=1)
    assert 0 < np.abs(enlarged - direct).mean() < 0.5


def test_beyond_its_reach_the_plate_is_unchanged(shoot):
    plate = noise()
    shot = shoot(plate, "--place 40,80 --set plate.ground=true")
    assert np.array_equal(shot[:, 160:], plate[:, 160:])
    assert not np.array_equal(shot[:, 60:100], plate[:, 60:100])


def test_deep_plates_keep_their_values(shoot, firesim):
    plate = noise(dtype=np.uint16)
    with Path("deep.png").open("wb") as file:
        png.write(file, Still(plate))
    firesim.ok("render flame.toml --plate deep.png --place 40,80 --bits 16 -o shot.png")
    with av.open("shot.png") as container:
        shot = next(container.decode()).to_ndarray(format="rgb48le")
    assert np.array_equal(shot[:, 160:], plate[:, 160:])
    light = (plate / 9000).astype(np.float32)  # well above white
    OpenEXR.File({}, {"RGB": light}).write("deep.exr")
    firesim.ok("render flame.toml --plate deep.exr --place 40,80 -o shot.exr")
    shot = OpenEXR.File("shot.exr").channels()["RGB"].pixels
    assert np.array_equal(shot[:, 160:], light[:, 160:])
    assert not np.array_equal(shot, light)


def test_eight_and_sixteen_bits_show_the_same(shoot):
    shot = shoot(noise() // 4, "--set plate.ground=true --set emitter.flame.alpha=1")
    keys = {"plate.file": "plate.png", "plate.ground": True}
    deep = api.render(api.load("flame.toml", keys), bits=16)
    assert np.abs(deep / 257 - shot).max() < 2.5


@pytest.mark.parametrize("tilt", [0, 25])
def test_fuel_shades_the_ground_and_follows_a_track(shoot, firesim, tilt):
    block = '[plate]\nground = true\n[prop.block]\nshape = "sphere"\nradius = 6\ncolor = "blue"'
    Path("flame.toml").write_text(FLAME + block)
    options = "--quality draft --set plate.haze=0 --set emitter.flame.position.y=14"
    options += f" --set camera.tilt={tilt} --set plate.blur=0"
    plain = shoot(170, f"{options} --place 60,80")
    assert plain[80, 60, 2] > plain[80, 60, 0] + 30
    assert np.array_equal(plain[:, 170:], flat(170)[:, 170:])
    unlit = shoot(170, f"{options} --place 60,80 --set plate.light=0")
    assert (unlit - plain)[78:].max() > 15
    Path("t.csv").write_text("0,60,80\n3,120,70")
    firesim.ok(f"render flame.toml --plate plate.png {options} --track t.csv -o %d.png")
    assert np.abs(firesim.read("0.png") - plain).mean() < 0.3
    assert np.abs(firesim.read("3.png")[68:74, 117:123] - plain[78:84, 57:63]).mean() < 12


def test_an_exr_of_a_photograph_is_its_linear_light(shoot, firesim):
    plate = shoot(noise())[:, :20] / 255
    firesim.ok("render flame.toml --plate plate.png -o shot.exr")
    expected = np.where(plate <= 0.04045, plate / 12.92, ((plate + 0.055) / 1.055) ** 2.4)
    shot = OpenEXR.File("shot.exr").channels()["RGB"].pixels
    assert shot[:, :20] == pytest.approx(expected, rel=1e-4)


def test_a_white_holdout_without_light_gives_back_the_plate(shoot):
    plate = noise()
    Image.new("L", (301, 100), 255).save("matte.png")
    options = "--holdout matte.png --set plate.light=0 --set plate.ground=true"
    assert np.array_equal(shoot(plate, options), plate)


@pytest.mark.parametrize("mode", ["L", "RGBA"])
def test_a_holdout_hides_only_what_is_behind_its_white(shoot, mode):
    matte = Image.new(mode, (400, 200))  # of the plate's shape, at twice its size
    matte.paste("white" if mode == "L" else "black", (0, 140, 400, 200))
    matte.save("matte.png")
    whole, held = shoot(0, BARE), shoot(0, f"{BARE} --holdout matte.png")
    assert np.array_equal(held[:67], whole[:67])
    assert whole[73:].any()
    assert not held[73:].any()
    element = shoot(0, f"{BARE} --holdout matte.png --transparent")
    assert element[:67, :, 3].any()
    assert not element[73:, :, 3].any()


@pytest.mark.parametrize("sky", [255, (110, 160, 230)])
def test_flame_stays_orange_on_white_and_on_sky(shoot, sky):
    core = shoot(0, BARE)[..., 0] > 200
    red, green, blue = shoot(sky)[core].mean(axis=0)
    assert red > green + 30 > blue + 80
    assert shoot(sky, "--set plate.opacity=0")[core][:, 2].min() >= np.max(sky) - 1


def test_it_lights_dim_ground_and_hardly_bright_ground(shoot):
    def gained(color):
        beside = shoot(color, "--set plate.ground=true")[84:88, 120:130]
        return beside.mean(axis=(0, 1)) - color

    dusk, day = gained((30, 32, 44)), gained((170, 170, 150))
    assert dusk[0] > 25
    assert dusk[0] > 2 * dusk[2]
    assert day[0] < 3


def test_the_cast_light_flickers(shoot, firesim):
    shoot(35)
    firesim.ok("render flame.toml --plate plate.png --set plate.ground=true -o %d.png")
    assert len({int(firesim.read(f"{frame}.png")[85, 115:130].sum()) for frame in range(4)}) == 4


def test_the_ground_is_scorched_only_if_it_stands_on_it(shoot):
    assert shoot(170, "--set plate.ground=true")[85, 93:96].min() < 140
    assert shoot(170)[85, 93:96, 0].min() >= 170


def test_heat_bends_the_view_above_the_flame_and_not_below(shoot):
    stripes = np.tile(flat([[0], [255]], 2, 300), (1, 150, 1))
    options = f"{BARE} --place 150,250 --height 120"
    bent = np.abs(shoot(stripes, f"{options} --set plate.haze=1") - shoot(stripes, options))
    assert bent[90:120].max() > 20
    assert not bent[275:].any()


def test_smoke_takes_the_plates_light(shoot):
    middle = slice(55, 75), slice(98, 102)
    dim, bright, red = (shoot(color, SMOKE)[middle] for color in (40, 200, (200, 120, 120)))
    assert bright.mean() > dim.mean() + 60
    assert red[..., 0].mean() > red[..., 2].mean() + 20
    unmatched = [shoot(color, f"{SMOKE} --set plate.match=0")[middle].mean() for color in (40, 200)]
    assert abs(unmatched[0] - unmatched[1]) < 25


def test_the_effect_gets_the_plates_grain(shoot):
    grainy = np.random.default_rng(1).normal(128, 5, (300, 300, 1)).repeat(3, 2).astype(np.uint8)
    options = f"{SMOKE} --height 200 --set emitter.flame.rate=900"
    added = (shoot(grainy, options) - shoot(flat(127, 300, 300), options))[110:200, 145:155]
    assert added.std() == pytest.approx(5, rel=0.2)


def test_a_track_moves_and_scales_the_whole_effect(shoot, firesim):
    shoot(0)
    Path("t.csv").write_text("frame,x,y,scale\n0,40,90,1\n3,130,60,0.5\n")
    common = f"render flame.toml --plate plate.png {BARE} --set plate.blur=0"
    firesim.ok(f"{common} --track t.csv -o %d.png")
    placed = firesim.picture(f"{common} --place 130,60 --height 20 --at 0.3")
    assert np.abs(firesim.read("3.png") - placed.astype(int)).max() <= 1
    moved = firesim.picture(f"{common} --track t.csv --place 60,90 --at 0.3")
    assert box(moved)[0] == box(placed)[0] + 20


def test_threads_python_and_a_job_file_give_the_same_pixels(shoot, firesim):
    shot = shoot(noise(), "--place 40,80 --height 30 --threads 1")
    keys = {"plate.file": "plate.png", "plate.place": [40, 80], "plate.height": 30}
    assert np.array_equal(api.render(api.load("flame.toml", keys), threads=3), shot)
    job = {"plate": "plate.png", "place": [40, 80], "height": 30, "output": "{plate}-job.png"}
    Path("jobs.jsonl").write_text(json.dumps(job | {"preset": "flame.toml"}))
    firesim.ok("batch --from jobs.jsonl --jobs 1")
    assert np.array_equal(firesim.read("plate-job.png"), shot)


def test_a_photograph_is_turned_upright(shoot, firesim):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(noise()).save("turned.png", exif=exif)
    shot = firesim.picture("render flame.toml --plate turned.png --height 20")
    assert np.array_equal(shot[:100], np.rot90(noise(), -1)[:100])


@pytest.mark.parametrize(
    "options, words",
    [
        ("--plate plate.png -o plate.png", "would be overwritten"),
        ("--plate plate.png --holdout tall.png -o tall.png", "plate's shape"),
        ("--plate plate.png --track short.csv -o a.gif", "ends after 2 frames, and 4 are needed"),
        ("--plate plate.png --place 5 -o a.png", "x and y in pixels"),
        ("--plate plate.png --height 0 -o a.png", "above 0"),
        ("--plate plat.png -o a.png", "does not exist"),
        ("--plate f%04d.png -o a.png", "no file is named"),
        ("--plate file:///plate.png -o a.png", "only local files"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(shoot, firesim, options, words):
    shoot(0)
    Image.new("L", (50, 100)).save("tall.png")
    Path("short.csv").write_text("0,5,5\n1,6,6")
    before = firesim.written()
    outcome = firesim(f"render flame.toml {options}")
    assert (outcome.status, firesim.written()) == (2, before)
    assert words in outcome.err


def test_keys_that_cannot_work_get_a_note(shoot, firesim):
    shoot(0)
    assert "no effect without a plate" in firesim.ok("render flame.toml --height 9 -o a.png").err
    line = "sheet flame.toml --set plate.file=plate.png --grid 1x1 --cell 16x16 -o a.png"
    assert "leave the plate out" in firesim.ok(line).err


def test_opacity_keeps_flame_on_a_white_background_and_its_lack_is_noted(shoot, firesim):
    white = "render flame.toml --background white"
    assert "image.opacity = 1" in firesim.ok(f"{white} -o a.png").err
    assert firesim.read("a.png").min() == 255
    assert not firesim.ok(f"{white} --set image.opacity=1 -o a.png").err
    assert firesim.read("a.png")[32, 27, 2] < 150


def test_a_flame_that_cannot_be_seen_has_no_box(shoot, firesim):
    line = "batch flame.toml --background white --vary image.opacity=0,1 --manifest - --jobs 1"
    boxes = [json.loads(line)["boxes"]["flame"] for line in firesim.ok(line).out.splitlines()]
    assert [bool(box) for box in boxes] == [False, True]


def test_opacity_gives_premultiplied_flame_an_alpha(shoot, firesim):
    line = "render flame.toml --alpha premultiplied"
    added, opaque = firesim.picture(line), firesim.picture(f"{line} --set image.opacity=1")
    assert not added[..., 3].any()
    assert np.array_equal(opaque[..., :3], added[..., :3])
    assert np.abs(opaque[..., 3] - opaque[..., :3].max(axis=2).astype(int)).max() <= 1


@pytest.mark.parametrize("lamp", [(230, 0, 0), (0, 230, 0), (0, 0, 230)])
@pytest.mark.parametrize("wash", [0, 0.2])
def test_an_orange_flame_casts_warm_light_whatever_else_lights_the_plate(firesim, lamp, wash):
    plate = Image.new("RGB", (64, 64), tuple(round(wash * level) for level in lamp))
    plate.paste(lamp, (54, 2, 62, 10))
    plate.save("night.png")
    line = "render glow.toml --plate night.png --set plate.haze=0"
    cast = firesim.picture(line).astype(int) - firesim.picture(f"{line} --set plate.light=0")
    red, green, blue = cast.sum(axis=(0, 1))
    assert red > 1.2 * green > 0
    assert red > 1.2 * blue


def test_a_transparent_preset_says_that_it_leaves_its_plate_out(firesim):
    Image.new("RGB", (64, 36)).save("under.png")
    line = "render border --plate under.png --quality draft -o a.png"
    assert "--no-transparent" in firesim.ok(line).err
    assert "--no-transparent" not in firesim.ok(f"{line} --transparent").err
