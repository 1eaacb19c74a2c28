"""Tests `firesim burn` on small drawn pictures, by reading back what it writes."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from firesim import load, render

QUICK = "--quality draft --threads 1"
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")


@pytest.fixture
def wall(firesim):
    pixels = np.random.default_rng(1).integers(110, 170, (64, 96, 3), np.uint8)
    Image.fromarray(pixels).save("wall.png")
    Image.fromarray(255 - pixels[::-1] // 2).save("other.png")
    return pixels


@pytest.fixture
def logo(firesim):
    down, right = np.mgrid[-32:32, -48:48]
    alpha = (255 * (24 - np.hypot(down, right)) / 4).clip(0, 255)
    pixels = np.dstack([right + 148, down + 90, down * 0 + 201, alpha]).astype(np.uint8)
    Image.fromarray(pixels).save("logo.png")
    return pixels


def frames(firesim, folder):
    return [firesim.read(file) for file in sorted(Path(folder).glob("???.png"))]


def is_flame(pixels):
    return (pixels[..., 0] > 200) & (pixels[..., 2] < 90)


@pytest.mark.parametrize("options", ["", "--horizon 40%", "--fuel trees", "--away"])
def test_every_fuel_shows_flames_with_no_tuning(firesim, wall, options):
    assert 0.005 < is_flame(firesim.picture(f"burn wall.png {options} {QUICK}")).mean() < 0.3


@pytest.mark.parametrize("more", ["--fps 3", "--fuel building --ignite 4 --fps 0.5"])
def test_a_logo_starts_as_it_is_and_ends_empty(firesim, logo, more):
    firesim.ok(f"burn logo.png --away {more} -o f/%03d.png {QUICK}")
    first, *burning, last = frames(firesim, "f")
    shows = logo[..., 3] > 0
    assert (first[shows] == logo[shows]).all()
    assert not first[~shows][:, 3].any()
    assert any(is_flame(frame).any() for frame in burning)
    assert not last[..., 3].any()


@pytest.mark.parametrize("seconds", [0.6, 1.5])
def test_a_short_wipe_uses_half_its_clip_or_more_and_ends_empty(firesim, wall, seconds):
    firesim.ok(f"burn wall.png --away --fps 20 --duration {seconds} -o f/%03d.png {QUICK}")
    left = [frame[..., 3].mean() / 255 for frame in frames(firesim, "f")]
    assert left[len(left) // 3] > 0.1
    assert left[-1] == 0


def test_a_hole_has_a_scorched_rim(firesim, wall):
    line = "burn wall.png --into other.png --region '30,20 66,44' --set burn.snap=0 --metres 0.01"
    picture = firesim.picture(f"{line} --at 9")
    assert picture[22:42, 29].mean() < 0.7 * wall.mean()
    assert (picture[:, :10] == wall[:, :10]).all()


@pytest.mark.parametrize("paper", [(255, 255, 255, 255), (0, 0, 0, 0)])
def test_a_logo_that_is_set_alight_keeps_its_colour_and_its_paper(firesim, paper):
    card = np.full((90, 120, 4), paper, np.uint8)
    card[30:70, 30:90] = 30, 170, 60, 255
    Image.fromarray(card).save("card.png")
    picture = firesim.picture(f"burn card.png {QUICK}")
    red, green = np.median(picture[50:70, 30:90, :2], axis=(0, 1))
    assert green > red + 50
    assert picture[:30, 30:90, 0].max() > 200
    assert picture[84:, :, -1].astype(int) == pytest.approx(paper[3], abs=12)


def test_with_no_region_the_fire_is_where_it_is_lit(firesim, wall):
    firesim.ok(f"burn wall.png --ignite 20,44:1 --pass burn -o a.png {QUICK}")
    rows, columns = np.nonzero(firesim.read("a.burn.png") > 127)
    assert (columns.mean(), rows.mean()) == pytest.approx((20, 44), abs=4)


def test_ground_that_a_pan_reveals_does_not_burn(firesim, wall):
    Path("t.csv").write_text("frame,x,y\n0,80,40\n25,30,40\n")
    line = "burn wall.png --horizon 10% --ignite 0 --track t.csv --at 1 --set plate.veil=0"
    firesim.ok(f"{line} --set adjust.smoke=0 --set plate.light=0 --pass burn -o a.png {QUICK}")
    matte = firesim.read("a.burn.png")
    assert matte[20:, :44].all()
    assert not matte[:, 60:].any()
    assert np.abs(firesim.read("a.png")[:, 75:].astype(int) - wall[:, 75:]).max() <= 2


def test_without_alpha_it_burns_through_to_the_background(firesim, logo):
    gone = "burn logo.png --away --at 9"
    assert (firesim.picture(f"{gone} --background '#204080'") == (32, 64, 128)).all()
    firesim.ok(f"{gone} -o gone.jpg")
    assert not firesim.read("gone.jpg").any()


@pytest.mark.parametrize("more", ["", "--duration 2", "--ignite top:0"])
def test_one_picture_burns_into_another_exactly(firesim, wall, more):
    firesim.ok(f"burn wall.png --into other.png --start 0.5 --fps 4 {more} -o f/%03d.png {QUICK}")
    clip = frames(firesim, "f")
    assert all((frame == wall).all() for frame in clip[:3])
    assert (clip[3] != wall).any()
    assert (clip[-1] == firesim.read("other.png")).all()


def test_a_picture_burns_into_a_logo_with_its_alpha(firesim, wall, logo):
    assert (firesim.picture("burn wall.png --into logo.png --at 9")[..., 3] == logo[..., 3]).all()


def test_a_region_may_be_a_list_of_points(firesim, wall):
    line = "burn wall.png --away --at 9"
    listed = firesim.picture(f"{line} --set 'burn.region=[[10, 10], [\"50%\", 40]]'")
    assert (listed == firesim.picture(f"{line} --region '10,10 50%,40'")).all()


def test_a_fuel_can_be_checked_alone_and_a_batch_records_its_name(firesim, wall):
    assert b"ok, as a fuel" in firesim.ok("check grass").out
    firesim.ok(f"batch --plate wall.png --away --manifest m.jsonl -j 1 {QUICK}")
    assert json.loads(Path("m.jsonl").read_text())["preset"] == "paper"


def test_sixteen_bits_come_through_a_burn_of_eight(firesim, wall):
    Image.fromarray(deep := np.arange(64 * 96, dtype=np.uint16).reshape(64, 96) * 9).save(
        "deep.png"
    )
    settings = {"plate.file": "wall.png", "burn.into": "deep.png", "time.at": 9}
    assert (render(load("paper", settings), bits=16) == deep[..., None]).all()


def test_a_frame_is_the_still_of_its_time_on_any_threads(firesim, wall):
    common = "burn wall.png --horizon 40% --ignite 2 --quality draft"
    firesim.ok(f"{common} --fps 2 --duration 2 --threads 3 -o f/%03d.png")
    assert (frames(firesim, "f")[3] == firesim.picture(f"{common} --at 1.5 --threads 1")).all()


def test_the_matte_follows_the_front_and_far_pixels_keep_their_values(firesim, wall):
    firesim.ok(
        "burn wall.png --fuel grass --metres 200 --region '0,0 48,64' --ignite left:2 --at 1 "
        f"--pass burn -o a.png {QUICK}"
    )
    matte, picture = firesim.read("a.burn.png"), firesim.read("a.png")
    assert (matte[:, :16] == 255).all()
    assert not matte[:, 32:].any()
    assert np.median(picture[40:, :10]) < 0.7 * np.median(wall)
    assert (picture[:, 70:] == wall[:, 70:]).all()


def test_what_stands_in_front_does_not_burn(firesim, wall):
    holdout = np.zeros((64, 96), np.uint8)
    holdout[:, 30:60] = 255
    Image.fromarray(holdout).save("front.png")
    picture = firesim.picture("burn wall.png --into other.png --holdout front.png --at 9")
    assert (picture == np.where(holdout[..., None], wall, firesim.read("other.png"))).all()


def test_the_char_and_the_flames_follow_a_track(firesim, wall):
    Path("t.csv").write_text("frame,x,y,scale\n0,20,40,1\n25,60,30,1.5\n")
    common = f"burn wall.png --region '14,34 26,46' --ignite 0 --track t.csv --at 1 {QUICK}"
    firesim.ok(f"{common} --pass burn -o a.png")
    rows, columns = np.nonzero(firesim.read("a.burn.png") > 127)
    assert (columns.mean(), rows.mean()) == pytest.approx((59.5, 29.5), abs=1)
    assert len(rows) == pytest.approx(18 * 18, rel=0.15)
    assert np.nonzero(is_flame(firesim.read("a.png")))[1].mean() == pytest.approx(60, abs=5)


def test_render_batch_and_python_agree_with_burn(firesim, wall):
    expected = firesim.picture("burn wall.png --into other.png --at 1")
    Path("wipe.toml").write_text(
        'extends = "paper"\nplate.file = "wall.png"\nburn.into = "other.png"\ntime.at = 1'
    )
    assert (firesim.picture("render wipe.toml") == expected).all()
    assert (render("wipe.toml") == expected).all()
    Path("photos").mkdir()
    shutil.copy("wall.png", "photos")
    firesim.ok("batch --plates photos --into other.png --at 1 -j 1 -o 'out/{plate}.png'")
    assert (firesim.read("out/wall.png") == expected).all()


@needs_ffmpeg
def test_a_clip_burns_into_a_clip_and_their_sound_fades_across(firesim):
    def ffmpeg(line):
        return subprocess.check_output(["ffmpeg", "-v", "error", *line.split()])

    for name, color, hertz in (("a", "blue", 300), ("b", "green", 1200)):
        sources = f"-f lavfi -i color={color}:s=64x48:r=5:d=3 -f lavfi -i sine={hertz}:d=3"
        ffmpeg(f"{sources} {name}.mp4")
    report = firesim.ok(
        f"burn a.mp4 --into b.mp4 --ignite left:1 --start 1 -o c.mp4 --json {QUICK}"
    )
    assert json.loads(report.out)["outputs"][0]["frames"] == 20
    sound = np.frombuffer(ffmpeg("-i c.mp4 -ac 1 -ar 8000 -f f32le -"), np.float32)

    def tones(seconds):
        return np.abs(np.fft.rfft(sound[int(seconds * 8000) :][:800]))[[30, 120]] / 50

    assert tones(0.5) == pytest.approx([1, 0], abs=0.1)
    assert tones(1.55) == pytest.approx([0.7, 0.7], abs=0.15)
    assert tones(3.7) == pytest.approx([0, 1], abs=0.1)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("burn wall.png --loop", "cannot loop"),
        ("burn wall.png --style toon", "cannot take a style"),
        ("burn wall.png --fuel campfire", "is no fuel"),
        ("burn wall.png --into missing.png", "missing.png"),
        ("burn wall.png --region other.png -o other.png", "other.png"),
        ("burn wall.png --into other.png -o other.png", "other.png"),
        ("render grass", "--plate"),
        ("sheet grass", "cannot be a sheet"),
        ("burn wall.png --region 10,10,50,50", "needs a space"),
        ("render campfire --pass burn -o a.png", "[burn]"),
    ],
)
def test_what_cannot_work_is_refused_in_one_line(firesim, wall, line, words):
    outcome = firesim(line)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert words in outcome.err


@pytest.mark.parametrize(("outer", "inner"), [("building", "torch"), ("torch", "building")])
def test_a_burn_and_placed_effects_do_not_mix(firesim, wall, outer, inner):
    Path("both.toml").write_text(f'extends = "{outer}"\neffect.a.preset = "{inner}"')
    outcome = firesim("render both.toml --plate wall.png -o a.png")
    assert outcome.status == 2
    assert "cannot be placed, or hold effects" in outcome.err
