"""Tests what `[effect.NAME]` tables load and resolve to, and their error messages."""

import pickle
from pathlib import Path

import pytest
from PIL import Image

from firesim import limits
from firesim.batch import provenance
from firesim.errors import InputError
from firesim.job.plan import make_plan
from firesim.job.request import Request
from firesim.preset.values import Span, Vector
from firesim.scene import resolve
from firesim.scene.inputs import input_files
from firesim.scene.loader import load, parse

FIRE = """
time.steps_per_second = 90
adjust.turbulence = 2
flow.air.rise = 50
light.sky.intensity = 0.1
light.glow.emitter = "flame"
emitter.flame = { rate = 10, flow = "air", speed = 4 }
emitter.ash = { parent = "flame", on = "death", burst = 1 }
"""
TWO = 'effect.left.preset = "fire.toml"\neffect.right.preset = "fire.toml"\n'


@pytest.fixture(autouse=True)
def fire(write):
    return write("fire.toml", FIRE)


def scene(text, **overrides):
    return resolve(parse(text, overrides={k.replace("__", "."): v for k, v in overrides.items()}))


def seeds(text, **overrides):
    return [part.preset.seed for part in scene(text, **overrides).parts[1:]]


def test_tables_come_under_the_effects_name_and_refer_to_their_own():
    preset = scene(TWO + "emitter.own.rate = 1").preset
    assert list(preset.emitters) == ["own", "left.flame", "left.ash", "right.flame", "right.ash"]
    assert preset.emitters["right.flame"].flow == "right.air"
    assert preset.emitters["right.ash"].parent == ("right.flame",)
    assert preset.lights["right.glow"].emitter == "right.flame"


def test_other_lights_count_once_and_only_if_the_outer_preset_has_none():
    assert list(scene(TWO).preset.lights) == ["left.sky", "left.glow", "right.glow"]
    lit = TWO + 'light.mine.emitter = "left.ash"\n'
    assert list(scene(lit).preset.lights) == ["mine", "left.glow", "right.glow"]
    assert list(scene(lit, effect__left__enabled=False).preset.lights) == ["right.glow"]
    assert list(scene(lit, emitter__left__flame__enabled=False).preset.lights) == ["right.glow"]


def test_seeds_follow_the_name_and_the_outer_seed_unless_given():
    left, right = seeds(TWO)
    assert left != right
    assert seeds('effect.right.preset = "fire.toml"') == [right]
    assert {left, right}.isdisjoint(seeds(TWO, seed=1))
    assert seeds(TWO + "effect.left.seed = 7", seed=1)[0] == 7


def test_adjustments_lie_over_its_own_and_the_outer_ones_come_on_top():
    text = TWO + "effect.left.adjust = { height = 2, strength = 0.5 }\nadjust.height = 3"
    _, left, right = scene(text, adjust__strength=0.5).parts
    assert [part.preset.flows["air"].rise for part in (left, right)] == [300, 150]
    assert (left.strength, right.strength) == (0.25, 0.5)
    assert left.preset.time.steps_per_second == 90


@pytest.mark.parametrize(
    ("line", "overrides"),
    [
        ('effect.left.set = { "emitter.flame.rate" = 300 }', {}),
        ("effect.left.set.emitter.flame.rate = 300", {}),
        ("", {"effect.left.set.emitter.flame.rate": 300}),
        ("", {"effect.left.emitter.flame.rate": 300}),
        ('effect.left.set = { "emitter.flame.rate" = 1 }', {"emitter.left.flame.rate": 300}),
    ],
)
def test_set_changes_one_effect_alone(line, overrides):
    emitters = resolve(parse(TWO + line, overrides=overrides)).preset.emitters
    assert (emitters["left.flame"].rate, emitters["right.flame"].rate) == (300, 10)


def test_poses_and_starts_add_up_through_effects_within_effects(write):
    write(
        "parts/pair.toml",
        """[effect.a]
        preset = "../fire.toml"
        start = 1
        position = [[0, {}], [2, { x = 10 }]]""",
    )
    text = """[effect.pair]
        preset = "parts/pair.toml"
        position = { y = 5 }
        rotation = 90
        scale = 2
        start = 3
        stop = 9"""
    whole = scene(text)
    part = next(part for part in whole.parts if part.prefix == "pair.a.")
    assert part.start == 4
    assert part.placement.at(4).position == pytest.approx(Vector(0, 15, 0))
    assert part.placement.at(4).point(Vector(x=1)) == pytest.approx(Vector(0, 17, 0))
    assert whole.last_death == 9.5 + 2


def test_keyframes_count_from_the_start_of_the_file_that_has_them():
    keyed = """effect.left.start = 2
        effect.left.adjust.strength = [[2, 0], [4, 1]]
        effect.left.set = { "emitter.flame.speed" = [[2, 0], [4, 8]] }"""
    part = scene(TWO + keyed).parts[1]
    assert part.strength.at(1) == 0.5
    assert part.preset.emitters["flame"].at_time(1).speed.start == Span(4, 4)


def test_a_scene_names_every_file_that_it_reads(write, fire):
    for name in ("art/dot.png", "art/sky.png", "mine.png"):
        Image.new("L", (2, 2)).save(write(name, ""), "PNG")
    inner = write(
        "art/inner.toml",
        """extends = "../fire.toml"
        image.background = "sky.png"
        emitter.ash.sprite = "dot.png"
        emitter.spark.rate = 1""",
    )
    outer = write(
        "outer.toml",
        '[effect.a]\npreset = "art/inner.toml"\nset = { "emitter.spark.sprite" = "mine.png" }',
    )
    preset, images = load(outer), {Path(name).absolute() for name in ("art/dot.png", "mine.png")}
    assert {file.resolve() for file in input_files(preset)} == {outer, inner, fire, *images}
    assert set(provenance.assets(preset)) == images
    before = provenance.text_digests(preset)
    write("fire.toml", FIRE + "# edited")
    assert provenance.text_digests(load(outer)) != before
    assert resolve(pickle.loads(pickle.dumps(preset))).preset == resolve(preset).preset


@pytest.mark.parametrize(
    ("inner", "outer", "expected"),
    [
        ("\nemitter.a.lifetme = 1", "", 'bad.toml:2: emitter.a has no key "lifetme"'),
        ('\nemitter.a.sprite = "no.png"', "", "bad.toml:2: emitter.a.sprite: no.png does not"),
        ("\nemitter.a.rate = 6e7", "", "bad.toml:2: emitter.x.a brings the live particles"),
        ('\nemitter.a.lifetime = "forever"', "time.loop = true", "bad.toml:2: a loop cannot hold"),
        ('\neffect.y.preset = "bad.toml"', "", "bad.toml:2: effect.y: effects go round in a circ"),
    ],
)
def test_a_mistake_in_a_placed_preset_names_both_files(inner, outer, expected, write, refusal):
    write("bad.toml", inner)
    message = refusal(f'effect.x.preset = "bad.toml"\n{outer}')
    assert message.startswith("fire.toml:1: effect.x cannot be placed:")
    assert expected in message


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('effect.x.preset = "candel"', 'Did you mean "candle"'),
        ("effect.left.emitter.flame.rate = 2", "use set = {"),
        ("effect.x.scale = 2", "effect.x needs preset"),
        ('effect."a.b".preset = "candle"', "cannot be named"),
        ("effect.left.start = 2\neffect.left.stop = 1", "before it starts"),
        ('effect.left.set = { "emitter.flam.rate" = 1 }', 'Did you mean "flame"'),
        ('light.a.emitter = "left.flam"', 'names the emitter "left.flam"'),
        ('emitter."left.flame".rate = 1', "kept for effect.left"),
    ],
)
def test_a_mistake_in_the_table_is_shown_at_its_line(line, expected, refusal):
    message = refusal(TWO + line)
    assert expected in message
    assert message.startswith("fire.toml:")


def test_a_mistake_is_told_once_however_often_it_is_placed(write, refusal):
    write("fire.toml", "emitter.a.rate = -1")
    assert refusal(TWO).count("must be from") == 1


def test_depth_is_limited(write):
    for level in range(9):
        write(f"{level}.toml", f'effect.a.preset = "{level - 1 if level else "fire"}.toml"')
    assert len(resolve(load("7.toml")).parts) == limits.MAX_EFFECT_DEPTH + 1
    with pytest.raises(InputError, match="deeper than the limit of 8"):
        load("8.toml")


def test_the_count_is_limited_before_it_is_expanded(write):
    for level in range(7):
        below = f"{level - 1 if level else 'fire'}.toml"
        write(f"{level}.toml", "".join(f'effect.e{n}.preset = "{below}"\n' for n in range(30)))
    with pytest.raises(InputError, match="limit of 1024 effects"):
        load("6.toml")


def test_the_particles_of_all_effects_count_together(refusal):
    text = TWO + 'effect.left.set = { "emitter.flame.rate" = 2e7 }\n'
    parse(text)
    assert "live particles" in refusal(text, {"emitter.right.flame.rate": 2e7})


def test_a_setting_that_the_outer_preset_decides_gets_a_note():
    note, _ = scene(TWO + 'effect.left.set = { "camera.scale" = 2 }').notes
    assert note.startswith("camera.scale has no effect in effect.left.set")


def test_what_happens_outside_the_clip_gets_a_note():
    assert "after the clip ends at 5 s" in scene(TWO + "effect.left.start = 6").notes[0]
    swung = TWO + "effect.left.rotation = [[0, 0], [2, 9]]"
    assert "effect.left.rotation end by 2 s, within the warm-up" in scene(swung).notes[0]
    assert not scene(swung, time__warmup=1).notes


def test_masks_are_named_as_reports_name_the_emitters():
    preset = parse('effect.left.preset = "fire.toml"\nemitter."my.own".rate = 1')
    (still,) = make_plan(Request(preset, ("a.png",), passes=("mask",))).products
    labels = [target.name[2:-4] for target in still.targets[1:]]
    assert labels == ["mask-my_own", "mask-left.flame", "mask-left.ash"]
