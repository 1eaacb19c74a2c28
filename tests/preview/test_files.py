"""Tests the files that come into the preview, and those that go out of it."""

import io
import shlex
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from firesim.cli.main import run
from firesim.preview import gallery, uploads


def photograph(color="#304828"):
    Image.new("RGB", (64, 48), color).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def copies(preview):
    return [file.name for file in preview.stage.uploads.folder.glob("*/*")]


@pytest.mark.parametrize(
    ("name", "kept"),
    [("../../up.png", "_._.._up.png"), ("-é '<b>' %04d.png", "-é '_b_' %04d.png"), ("", "_")],
)
def test_an_upload_stays_in_its_folder_whatever_its_name(preview, name, kept):
    assert preview.open("plate", name, photograph()).status == 200
    assert copies(preview) == [kept]
    png, facts = preview.frame(preview.clip(), 3)
    with preview.carry_out(facts["command"]) as still:
        assert np.array_equal(still, Image.open(io.BytesIO(png)))
    preview.stop()
    assert not preview.stage.uploads.folder.exists()


def test_a_file_of_the_working_folder_goes_by_its_own_name_and_is_never_touched(preview):
    Path("yard.png").write_bytes(photograph())
    preview.open("plate", "yard.png", photograph())
    assert ("--plate yard.png " in preview.clip()["command"], copies(preview)) == (True, [])
    preview.open("plate", "yard.png", photograph("red"))
    assert "--plate yard.png " not in preview.clip()["command"]
    assert "--plate" not in preview.changed(plate=False)["command"]
    assert (Path("yard.png").read_bytes(), copies(preview)) == (photograph(), [])


def test_a_bad_or_large_upload_is_refused_by_its_name_and_changes_nothing(preview, monkeypatch):
    clip = preview.clip()
    for role, data in (("plate", b""), ("plate", b"text"), ("logo", photograph()[:60])):
        response = preview.open(role, "bad.png", data, preset="title")
        assert (response.status, b"bad.png" in response.data) == (400, True)
        assert preview.stage.uploads.folder.name.encode() not in response.data
    monkeypatch.setattr(uploads, "MOST_BYTES", 10)
    assert b"up to" in preview.open("plate", "large.png", photograph()).data
    assert (preview.clip(), copies(preview)) == (clip, [])


@pytest.mark.parametrize(
    ("order", "size", "frames"),
    [
        ({"kind": "png", "at": 0.5, "size": "32x24"}, (32, 24), 1),
        ({"kind": "jpg", "max_bytes": "1.5k"}, (64, 48), 1),
        ({"kind": "gif", "max_bytes": "9k"}, (64, 48), 12),
        ({"kind": "webp"}, (64, 48), 12),
        ({"kind": "sheet", "grid": "3x2", "cell": "16x16"}, (48, 32), 1),
    ],
)
def test_a_download_is_what_its_command_writes_at_full_quality(preview, order, size, frames):
    preview.changed(seed="5", background="black")
    file, saving = preview.save(**order)
    assert "--seed 5" in saving["command"]
    assert "draft" not in saving["command"]
    with preview.carry_out(saving["command"]), Image.open(file) as picture:
        assert (picture.size, getattr(picture, "n_frames", 1)) == (size, frames)
        assert (picture.mode == "RGBA") == (order["kind"] == "sheet")
    assert file.read_bytes() == Path(file.name).read_bytes()
    assert file.stat().st_size <= 1000 * float(order.get("max_bytes", "99k")[:-1])


def test_a_transparent_picture_can_be_saved_as_an_mp4(preview):
    preview.changed(background="chequered")
    with av.open(preview.save(kind="mp4")[0]) as clip:
        assert len(list(clip.decode(video=0))) == 12


def test_a_cap_that_cannot_be_met_says_so_and_leaves_no_file(preview):
    preview.clip()
    assert b"number of bytes" in preview.post("/save", kind="gif", max_bytes="lots").data
    preview.post("/save", kind="gif", max_bytes="20")
    saving = preview.until(lambda state: state["saving"]["failure"])["saving"]
    assert "my_fire.gif" in saving["failure"]
    assert preview.ask("GET", f"/saved/{saving['id']}").status == 404


@pytest.mark.parametrize(
    "choices",
    [
        {"seed": "5", "hidden": ["green"], "adjust.color": "[#102030,#ffffff]", "loop": True},
        {"style": "pixel", "pixel": 8, "place": "30%,70%"},
        {"preset": "title", "text": 'a"\\\\\\nb', "duration": 0.2, "sweep": False},
        {"preset": "any fuel", "region": ["9%,50% 90%,90%"], "ignite": "50%,70%:", "duration": 0.2},
    ],
)
def test_a_saved_preset_gives_the_picture_from_any_folder(preview, monkeypatch, choices):
    assert preview.open("plate", "yard.png", photograph(), **choices).status == 200
    clip = preview.clip()
    still, _ = preview.save(kind="png", at=(clip["count"] - 1) / clip["fps"])
    file, saving = preview.save(kind="preset")
    assert saving["notes"] == ["keep yard.png in the same folder as this preset."]
    text = file.read_text()
    assert len(text.splitlines()) < 20
    preview.stop()
    monkeypatch.chdir("saved")
    Path("yard.png").write_bytes(photograph())
    words = shlex.split(text.splitlines()[0].removeprefix("# firesim"))
    assert run([*words, "--at", str((clip["count"] - 1) / clip["fps"]), "-o", "again.png"]) == 0
    assert Path("again.png").read_bytes() == Path(still.name).read_bytes()


def test_a_thumbnail_is_rendered_once_and_kept(preview, monkeypatch):
    first = preview.ask("GET", "/gallery/classic").data
    assert np.asarray(Image.open(io.BytesIO(first))).max() > 200
    gallery.thumbnail.cache_clear()
    monkeypatch.delattr(gallery.api, "render")
    assert preview.ask("GET", "/gallery/classic").data == first


def test_a_background_counts_in_a_burn_only_while_it_burns_away(preview):
    choices = {"preset": "any fuel", "duration": 0.1, "away": True, "background": "white"}
    preview.open("plate", "yard.png", photograph(), **choices)
    assert "--background white" in preview.clip()["command"]
    assert "--background" not in preview.changed(away=False)["command"]


@pytest.mark.parametrize("role", ["plate", "into", "holdout"])
def test_a_picture_that_is_cut_short_is_refused_and_spoils_no_later_one(preview, role):
    preset = "any fuel" if role == "into" else None
    preview.open("plate", "yard.png", photograph(), preset=preset, duration=0.1)
    clip = preview.clip()
    Image.effect_noise((64, 48), 60).save(file := io.BytesIO(), "JPEG")
    response = preview.open(role, "half.jpg", file.getvalue()[:900])
    assert (response.status, response.data[:19]) == (400, b"half.jpg is damaged")
    assert (preview.clip(), copies(preview)) == (clip, ["yard.png"])
