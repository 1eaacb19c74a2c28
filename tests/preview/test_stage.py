"""Tests that saves and choices on the page lead to the right frames."""

import io
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from scenes import EVERYTHING

from firesim.job.request import Size
from firesim.preview import stage
from firesim.preview.choices import Choices
from firesim.preview.rendering import Cancelled, Rendering
from firesim.preview.subject import Subject
from firesim.scene.loader import load


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)))


@pytest.mark.parametrize(
    "choices",
    [
        {"seed": str(2**63 - 1), "background": "white", "hidden": ["green"], "playhead": 5},
        {"loop": True, "background": "chequered", "quality": "high", "hidden": ["red"]},
        {"adjust.height": 1.55, "adjust.wind": -1, "adjust.color": "gas"},
        {"style": "toon"},
    ],
)
def test_the_commands_give_exactly_the_frames(preview, choices):
    plain = preview.clip()
    before, _ = preview.frame(plain, 7)
    assert preview.choose(**choices).status == 200
    clip = preview.clip(after=plain)
    png, facts = preview.frame(clip, 7)
    assert png != before
    with preview.carry_out(facts["command"]) as still:
        assert np.array_equal(still, pixels(png))
    with preview.carry_out(clip["command"]) as animation:
        assert animation.n_frames == clip["count"] == 12
        for index in range(12):
            animation.seek(index)
            assert np.array_equal(animation, pixels(preview.frame(clip, index)[0]))


def rendering_of(source, given=None, **choices):
    chosen = Choices(source, {}).chosen(choices)
    return Rendering(Subject(source, given or {}).options(chosen), load(source), chosen, 1)


def first_frame(source, given=None, **choices):
    return next(rendering_of(source, given, **choices).render(0))[1]


def test_a_flame_shows_on_white(start):
    Path("a.toml").write_text('extends = "my fire.toml"\nemitter.red.temperature = 1800')
    assert pixels(first_frame("a.toml", background="white").png).min() < 200


def test_an_emitter_of_a_placed_effect_can_be_hidden(start):
    Path("a.toml").write_text('effect.left.preset = "my fire.toml"')
    assert pixels(first_frame("a.toml", hidden=["left.red"]).png).max((0, 1))[0] == 0
    assert pixels(first_frame("a.toml", hidden=["left.green"]).png).max((0, 1))[0] > 200


@pytest.mark.parametrize(
    ("keys", "size", "choices", "words"),
    [
        ("image = { width = 800, height = 600 }", None, {"style": "pixel"}, "133x100 --zoom 6"),
        ("", Size(320, 300), {"style": "pixel"}, "106x100 --zoom 3"),
        ("", None, {"style": "pixel", "pixel": 8}, "16x12 --zoom 4"),
        ("plate.file = 'tall.png'", None, {"style": "pixel"}, "--zoom 4"),
        ("plate.file = 'wide.png'", None, {"quality": "draft"}, "--size 960x20"),
    ],
)
def test_pixel_art_and_a_large_plate_are_drawn_smaller(preview, keys, size, choices, words):
    Image.new("RGB", (1920, 40), "navy").save("wide.png")
    Image.new("RGB", (40, 400), "navy").save("tall.png")
    Path("a.toml").write_text(f'extends = "my fire.toml"\n{keys}')
    frame = first_frame("a.toml", {"size": size}, **choices)
    assert set(words.split()) < set(frame.command.split())
    with preview.carry_out(frame.command) as still:
        assert np.array_equal(still.convert("RGB"), pixels(frame.png))


def test_every_kind_of_emitter_can_be_hidden_and_its_children_stay(start):
    Path("all.toml").write_text(f"image = {{ width = 96, height = 64 }}\n{EVERYTHING}")
    names = set(load("all.toml").emitters)
    assert not pixels(first_frame("all.toml", hidden=names).png).any()
    assert pixels(first_frame("all.toml", hidden=names - {"chip"}).png).any()


def test_on_a_plate_height_makes_it_taller_and_no_thinner(start):
    Image.new("RGB", (160, 200)).save("night.png")
    given = {"plate": "night.png", "height": "8%", "settings": (("plate.light", 0),)}

    def extent(**choices):
        is_lit = pixels(first_frame("fire-wall", given, quality="draft", **choices).png) > 128
        return np.ptp(np.nonzero(is_lit[..., 0]), axis=1)

    (height, width), (taller, wider) = extent(), extent(**{"adjust.height": 2})
    assert taller > 1.5 * height
    assert wider == pytest.approx(width, rel=0.25)


def test_a_plate_that_goes_away_is_a_mistake_like_any_other(start):
    Image.new("RGB", (32, 24)).save("yard.png")
    clip = (preview := start(plate="yard.png")).clip()
    Path("yard.png").rename("away.png")
    state = preview.until(lambda state: state["mistake"])
    assert "yard.png does not exist" in state["mistake"]
    assert state["clip"] == clip
    Path("away.png").rename("yard.png")
    preview.clip(after=clip)


def test_each_preset_keeps_its_tuning_and_an_edit_made_meanwhile_counts(start):
    preview = start(settings=(("emitter.red.rate", 9),), size=Size(16, 12), duration=0.1)
    preview.changed(seed="5", **{"adjust.wind": 1})
    command = preview.changed(preset="classic", style="toon")["command"]
    assert command.startswith("firesim render classic --size 16x12 --duration 0.1 --quality draft")
    preview.edit("description", "seed = 6\ndescription")
    command = preview.changed(preset=None)["command"]
    assert "--set emitter.red.rate=9 --set adjust.wind=1 --quality draft -o" in command
    assert "--style toon" in preview.changed(preset="classic")["command"]


@pytest.mark.parametrize("in_place", [False, True])
def test_a_save_of_a_base_is_seen(start, in_place):
    Path("child.toml").write_text('extends = "my fire.toml"')
    preview = start("child.toml")
    clip = preview.clip()
    for old, new in (("first", "other"), ("other", "third")):  # the size stays the same
        if in_place:
            Path("my fire.toml").write_text(Path("my fire.toml").read_text().replace(old, new))
        else:
            preview.edit(old, new)
        assert (clip := preview.clip(after=clip))["description"] == new


@pytest.mark.parametrize(
    "keys",
    [
        'image.background = "art.png"',
        'emitter.red.sprite = "art.png"',
        'emitter.red = { shape = "image", image = "art.png", extent = { x = 40 } }',
    ],
)
def test_a_named_image_is_awaited_and_then_watched(start, keys):
    Path("child.toml").write_text(f'extends = "my fire.toml"\n{keys}')
    preview, clip, seen = start("child.toml"), None, set()
    assert "art.png does not exist" in preview.until(lambda state: state["mistake"])["mistake"]
    for corner in (0, 4):
        art = Image.new("RGBA", (8, 8))
        art.paste("white", (corner, corner, corner + 4, corner + 4))
        art.save("draft.png")
        Path("draft.png").replace("art.png")
        seen.add(preview.frame(clip := preview.clip(after=clip), 0)[0])
    assert len(seen) == 2


def test_a_newer_save_overtakes_a_render_that_would_take_hours(preview):
    clip = preview.clip()
    slow = "rate = 1e6\nlifetime = 'forever'\nstop = 0.2\nturbulence = 9\nsteps_per_second = 2000"
    preview.edit("warmup = 1", "warmup = 4000")
    preview.edit("rate = 20", slow)
    preview.until(lambda _: preview.stage._wanted.preset.emitters["red"].stop)
    preview.edit(slow, "rate = 5")
    preview.edit("first", "other")
    while clip["description"] != "other":
        clip = preview.clip(after=clip)


def test_a_cancelled_rendering_stops_at_once(start):
    rendering = rendering_of("my fire.toml")
    frames = rendering.render(0)
    next(frames)
    rendering.cancel()
    with pytest.raises(Cancelled):
        next(frames)


def test_the_paused_frame_is_rendered_first(start):
    rendering = rendering_of("my fire.toml")
    rendering.frames |= rendering.render(rendering.next_missing(9))
    assert rendering.described(str)["ready"] == [[9, 12]]
    assert rendering.next_missing(9) == 0


def test_a_file_that_goes_away_leaves_its_picture_until_it_is_back(preview):
    clip = preview.clip()
    Path("my fire.toml").rename("away")
    state = preview.until(lambda state: state["mistake"])
    assert "there is no file" in state["mistake"]
    assert state["clip"] == clip
    Path("away").rename("my fire.toml")
    preview.clip(after=clip)


@pytest.mark.parametrize(("seed", "quality"), [(9, "high"), (42, "normal")], ids=["", "defaults"])
def test_an_edit_outranks_the_same_choice_on_the_page(preview, seed, quality):
    clip = preview.clip()
    preview.choose(seed="5", background="white")
    clip = preview.clip(after=clip)
    preview.edit("description", f"seed = {seed}\nquality = '{quality}'\ndescription")
    preview.clip(after=clip)
    view = preview.until(bool)["view"]
    assert (view["seed"], view["quality"], view["background"]) == (str(seed), quality, "white")


def test_a_save_undoes_only_the_choice_that_it_cannot_take(preview):
    preview.clip()
    preview.choose(seed="5", loop=True)
    preview.edit("rate = 20", "burst = 1\nlifetime = 'forever'")
    state = preview.until(lambda state: state["refusal"])
    assert (state["view"]["seed"], state["view"]["loop"], state["mistake"]) == ("5", False, "")


@pytest.mark.parametrize("apart", ["title", "border"])
def test_fires_share_a_place_and_a_title_or_border_keeps_its_own(apart):
    choices = Choices("campfire").chosen({"place": "9%,80%", "plate": "yard.png"})
    choices = choices.chosen({"preset": apart, "height": "20%"})
    assert choices.now == {"quality": "draft", "plate": "yard.png", "height": "20%"}
    assert choices.chosen({"preset": "torch"}).now.keys() == {"quality", "plate", "place"}


def test_a_mistake_shows_soon_however_long_the_files_take_to_read(preview, monkeypatch):
    preview.clip()
    monkeypatch.setattr(stage, "time", SimpleNamespace(monotonic=count(0, 3600).__next__))
    preview.edit("rate = 20", "rat = 20")
    assert "rat" in preview.until(lambda state: state["mistake"])["mistake"]
