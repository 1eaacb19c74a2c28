"""Goes from an empty page to a finished file in a real browser, as a newcomer would."""

from pathlib import Path

import av
import numpy as np
import pytest
from pages import on_canvas, showing
from PIL import Image

from firesim.job.request import Size
from firesim.media.fonts import default_font


@pytest.fixture
def studio(visit, start):
    """As `firesim preview` starts, but small and short. The user's pictures lie elsewhere."""
    Path("photos").mkdir()
    Image.new("RGB", (96, 72), "#304828").save("photos/yard.png")
    preview = start("campfire", size=Size(96, 72), duration=0.2)
    page = visit(preview)
    page.carry_out = preview.carry_out
    return page


def assert_exact(page, *words):
    """The command with these words gives the picture that is shown."""
    command = showing(page, *words)
    page.until(lambda: page.text("#status") == "Up to date")
    shown = on_canvas(page)
    with page.carry_out(showing(page, command.partition(" --at")[0])) as still:
        # A canvas keeps its pixels premultiplied.
        assert np.array_equal(
            still.convert("RGBA").convert("RGBa"), Image.fromarray(shown).convert("RGBa")
        )
    return shown


def saved(page, kind, name):
    page.click("#to-save")
    page.click(f"#kinds [value={kind}]")
    page.click("#save")
    page.until((file := Path("downloads", name)).exists)
    return file


def test_pick_an_effect_and_save_a_gif(studio):
    studio.until(lambda: studio.value("document.querySelector('.loaded')?.naturalWidth"))
    studio.click(".gallery [value=torch]")
    assert_exact(studio, "render torch")
    with Image.open(saved(studio, "gif", "torch.gif")) as gif:
        assert (gif.size, gif.n_frames) == ((96, 72), 5)
        assert np.asarray(gif.convert("RGB"))[..., 0].max() > 200


def test_place_a_fire_in_a_photograph_and_save_a_still(studio):
    studio.click("[data-tab=place]")
    assert "Up to 2 GB" in studio.text(".invitation[data-opens=place]")
    studio.pick(".invitation[data-opens=place]", "photos/yard.png")
    showing(studio, "--plate")
    studio.drag("#picture", (0.25, 0.75))
    showing(studio, "--place 25%,75% ")
    studio.drag("#picture", (0.25, 0.35), (0.25, 0.25))
    good = assert_exact(studio, "--height 50% ")

    Path(bad := "<i>bad.png").write_text("no picture")
    studio.pick("#open", bad)
    studio.until(lambda: "bad.png" in studio.text("#refusal"))
    assert np.array_equal(on_canvas(studio), good)

    with Image.open(saved(studio, "png", "yard-campfire.png")) as still:
        rows, columns = np.nonzero(np.asarray(still)[..., 0] > 200)
    assert (columns.mean(), rows.max()) == pytest.approx((24, 54), abs=5)


def test_type_a_title_and_save_it_with_alpha(studio):
    studio.click("[data-tab=title]")
    studio.type("<b>\nHi")
    assert_exact(studio, "render title", r"--text '<b>\nHi'")
    with av.open(saved(studio, "webm", "title.webm")) as clip:
        decoder = av.CodecContext.create("libvpx-vp9", "r")
        frames = [frame for packet in clip.demux(video=0) for frame in decoder.decode(packet)]
    assert (frames[0].width, frames[0].format.name) == (96, "yuva420p")


def test_drop_a_photograph_outline_it_and_save_a_clip(studio):
    studio.drop("photos/yard.png", 420, 260)
    showing(studio, "firesim burn", "--fuel building")
    for corner in (0.25, 0.5), (0.75, 0.5), (0.5, 0.9), (0.25, 0.5):
        studio.drag("#picture", corner)
    showing(studio, "--region '25%,50% 75%,50% 50%,90%' ")
    studio.drag("#picture", (0.5, 0.9), (0.4, 0.95))
    studio.click("[value=horizon]")
    studio.drag("#picture", (0.5, 0.25))
    showing(studio, "40%,95%' ", "--horizon 25% ", "--fuel grass")
    studio.click("[value=ignite]")
    studio.drag("#picture", (0.5, 0.75))
    studio.click("[value=trees]")
    assert_exact(studio, "--ignite 50%,75%:", "--fuel trees")
    with av.open(saved(studio, "mp4", "yard-burn.mp4")) as clip:
        frames = [frame.to_ndarray(format="rgb24").astype(int) for frame in clip.decode(video=0)]
    assert len(frames) == 5
    assert frames[0][5, 5] == pytest.approx((0x30, 0x48, 0x28), abs=4)


def test_outline_with_the_keyboard_and_burn_it_away(studio):
    studio.click("[data-tab=burn]")
    studio.pick(".invitation[data-opens=burn]", "photos/yard.png")
    showing(studio, "firesim burn")
    for key in ("d", " ", *["ArrowRight"] * 4, *["ArrowDown"] * 6, " ", "Enter"):
        studio.press(key, shift=key.startswith("Arrow"))
    studio.click("[data-choice=away]")
    assert_exact(studio, "--region '50%,50% 70%,80%' ", "--away", "--fuel paper")
    studio.click("[data-tab=place]")
    showing(studio, "render campfire", "--plate", without="--region")


def test_follow_a_clip(studio):
    pytest.importorskip("cv2")
    wall = np.random.default_rng(1).integers(0, 200, (24, 40, 3), np.uint8)
    wall = Image.fromarray(wall).resize((320, 192), Image.Resampling.BICUBIC)
    first, *rest = (wall.crop((4 * step, 0, 256 + 4 * step, 192)) for step in range(6))
    first.save("photos/pan.png", save_all=True, append_images=rest, duration=40)
    studio.drop("photos/pan.png", 100, 260)
    showing(studio, "render campfire", "pan.png")
    studio.click("[data-panel=place] [data-choice=track]")
    studio.press("End")
    assert_exact(studio, "--track auto", "--at 0.16")
    anchor = studio.value("import('/studio.js').then(({ player }) => player.drawn.anchor)")
    assert anchor[0] == pytest.approx(50 - 100 * 16 / 256, abs=0.5)


def test_a_long_save_shows_its_progress_and_can_be_cancelled(visit, start):
    page = visit(preview := start(duration=3000))
    page.click("#to-save")
    page.click("#save")
    page.until(lambda: page.value("document.querySelector('#progress').value") > 0)
    page.click("#cancel")
    page.until(lambda: page.value("document.querySelector('#save').checkVisibility()"))
    page.until(lambda: not any(preview.stage.uploads.folder.iterdir()))
    assert not Path("downloads").exists()


def test_a_bad_font_or_a_preset_is_refused_at_once_and_by_its_own_name(studio):
    for name, reason in (("bad.ttf", "is damaged"), ("mine.toml", "is a preset")):
        Path("photos", name).write_text("seed = 1")
        studio.drop(f"photos/{name}", 100, 260)
        studio.until(lambda words=f"{name} {reason}": words in studio.text("#refusal"))
    showing(studio, "render campfire")


def test_text_that_was_refused_is_tried_again_with_a_new_font(studio):
    studio.click("[data-tab=title]")
    showing(studio, "render title")
    studio.type("日")
    studio.until(lambda: "The default font has no 日" in studio.text("#refusal"))
    studio.pick("[data-file=font] button", default_font())
    studio.until(lambda: f"{default_font().name} has no 日" in studio.text("#refusal"))
    assert studio.value("document.querySelector('#text').value") == "日"


def test_an_outline_that_is_left_open_still_burns(studio):
    studio.drop("photos/yard.png", 420, 260)
    showing(studio, "firesim burn")
    for corner in (0.25, 0.5), (0.75, 0.5), (0.5, 0.9):
        studio.drag("#picture", corner)
    studio.click("#to-save")
    showing(studio, "--region '25%,50% 75%,50% 50%,90%' ")


def test_an_upright_picture_is_sized_by_its_shorter_side_and_capped_in_megabytes(visit, start):
    Image.new("RGB", (1200, 1600), "#304828").save("tall.png")
    page = visit(start(plate="tall.png", duration=0.1))
    page.click("#to-save")
    assert page.value("[width.value, height.value]") == ["1080", "1440"]
    page.click("#kinds [value=gif]")
    page.click("#cap")
    page.type("0.5")
    with Image.open(saved(page, "gif", "tall-my_fire.gif")) as gif:
        assert gif.size == (480, 640)
    assert "--max-bytes 500000 " in page.text("#rendering")


def test_without_the_video_extra_a_gif_is_on_offer_first(visit, preview, monkeypatch):
    monkeypatch.setattr("firesim.preview.stage.HAS_VIDEO", False)
    assert visit(preview).text("#save") == "Save GIF"


def test_on_a_phone_save_and_its_failure_are_in_view(visit, preview):
    def is_in_view(part):
        foot = "document.querySelector('footer').offsetTop"
        return page.value(
            f"document.querySelector({part!r}).getBoundingClientRect().bottom < {foot}"
        )

    page = visit(preview)
    page.resize(360, 640)
    page.click("#to-save")
    assert is_in_view("#save")
    page.value("cap.value = 'lots'")
    page.click("#save")
    page.until(lambda: page.text("#unsaved") and is_in_view("#unsaved"))
