"""Tests the forms that a particle file may take, and those that are refused."""

import plistlib
from pathlib import Path
from random import Random

import numpy as np
import pytest

import firesim
from firesim.designer import translated
from firesim.errors import InputError
from firesim.scene.loader import load, parse

MOVING = {"angle": 70.5, "angleVariance": 9, "speed": 80, "gravityy": -12.5, "yCoordFlipped": 1}


def notes(contents, **options):
    return "\n".join(translated(contents, "a.pex", Path(), **options).notes)


def refused(contents):
    with pytest.raises(InputError) as caught:
        translated(contents, "a.pex", Path())
    return str(caught.value)


@pytest.mark.parametrize("name", ["b.pex", "b.bplist", "b.json"])
def test_every_form_gives_the_same_preset(editor, name):
    keys = editor.effect(**MOVING)
    assert load(editor.save(name, keys)).emitters == load(editor.save("a.plist", keys)).emitters


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: f'<?xml version="1.0" encoding="UTF-8"?>\r\n{text}'.encode("utf-16"),
        lambda text: f'\n\n<?xml version="1.0" encoding="UTF-16"?>{text}<!-- é -->'.encode(
            "cp1252"
        ),
        lambda text: (
            text.replace("finishP", "FinishP").replace("speed value", "SPEED Value").encode()
        ),
        lambda text: text.replace('"70.5"', '" 70,5 "').replace('"80"', '"8e1"').encode(),
        lambda text: text.replace('"9"', '"-9"').encode(),
    ],
    ids=["mark", "utf-16", "cp1252", "case", "numbers", "negative variance"],
)
def test_spelling_changes_nothing_and_nor_does_the_extension(editor, write, saved):
    keys = editor.effect(**MOVING)
    clean = load(editor.save("a.pex", keys))
    assert load(write("b.xml", saved(editor.pex(keys)))).emitters == clean.emitters


@pytest.mark.parametrize(
    ("name", "flag", "is_up"),
    [("a.plist", None, True), ("a.plist", -1, False), ("a.pex", None, False), ("a.pex", 1, True)],
)
@pytest.mark.parametrize("flip_y", [False, True])
def test_which_way_is_up(editor, name, flag, is_up, flip_y):
    editor.save(name, editor.effect(angle=90, speed=10, yCoordFlipped=flag))
    effect = translated(Path(name).read_bytes(), name, Path(), flip_y)
    word, y = ("up", 1) if is_up != flip_y else ("down", -1)
    assert effect.axis.endswith(word)
    assert parse(effect.text()).emitters["particles"].direction.y == y


def test_cocos_keys_that_few_files_have(editor):
    keys = editor.effect(emitterType=1, maxRadius=50.9, configName="x", emissionRate=0.25)
    keys = {key: value for key, value in keys.items() if not key.startswith("blend")}
    emitter = load(editor.save("a.plist", keys | {"blendAdditive": False})).emitters["particles"]
    assert (emitter.distance.high, emitter.rate, emitter.blend) == (50, 0.25, "alpha")


def test_all_that_is_dropped_assumed_or_approximated_is_listed(editor):
    keys = editor.effect(
        wobble=3, angle="", maxParticles=None, blendFuncDestination=774, startColorVarianceRed=1
    )
    said = notes(editor.pex(keys))
    for words in (
        'unknown: "wobble"',
        "maxParticles = 100",
        "angle = 0",
        "770/774",
        "held within 0 to 1",
    ):
        assert words in said
    assert not notes(editor.pex(editor.effect(sourcePositionx=5, absolutePosition=1)))


def test_all_bad_values_are_reported_with_their_lines(editor):
    text = editor.pex(editor.effect(emitterType=7, maxParticles="1,000", speed="nan"))
    lines = refused(text).splitlines()
    assert lines[0] == 'a.pex:2: emitterType must be 0 for gravity or 1 for radial, not "7".'
    assert lines[1].startswith("a.pex:3: maxParticles must be a number")
    assert "speed must be a number" in lines[2]


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (b"", "is empty"),
        (b"<particleEmitterConfig>\n<speed val", "a.pex:2: ends too soon"),
        (b"<particleEmitterConfig><a></b>", "not valid XML"),
        (b"<svg/>", 'XML of another kind, "svg"'),
        (plistlib.dumps({"frames": {}}), "describes no particles"),
        (plistlib.dumps([1]), "no dictionary"),
        (b"<plist><dict><key>a</key></dict></plist>", "do not pair"),
        (plistlib.dumps({"maxParticles": 1}, fmt=plistlib.FMT_BINARY)[:-9], "damaged binary"),
        (b'{"maxParticles": 1,', "not valid JSON"),
        (b'// mine\n{"maxParticles": 1}', "not valid JSON"),
        (b"\x89PNG\r\n\x1a\n\0\0", "neither text nor"),
        (b"rate = 5", "is not XML"),
    ],
)
def test_other_files_are_refused(contents, words):
    assert words in refused(contents)


@pytest.mark.parametrize("entity", ['"5"', 'SYSTEM "number.txt"'])
def test_entities_are_not_expanded(write, entity):
    write("number.txt", "5")
    body = "<particleEmitterConfig><maxParticles>&n;</maxParticles></particleEmitterConfig>"
    assert "entities are not expanded" in refused(f"<!DOCTYPE a [<!ENTITY n {entity}>]>{body}")


def test_any_numbers_give_a_sound_preset(editor):
    draws, values = Random(0), [0, 0, 1, -1, 0.5, 1e-30, 1e-4, 45, -700, 3e4, 1e8, -1e8]
    varied = "particleLifespan angle speed maxRadius minRadius rotatePerSecond rotationStart"
    varied += " rotationEnd startParticleSize finishParticleSize"
    names = [name + end for name in varied.split() for end in ("", "Variance")]
    names += ["duration", "gravityx", "gravityy", "sourcePositionVariancex", "radialAcceleration"]
    names += ["radialAccelVariance", "startColorAlpha", "finishColorVarianceRed", "emissionRate"]
    for _ in range(40):
        keys = editor.effect(**{name: draws.choice(values) for name in names})
        keys["emitterType"], keys["rotationIsDir"] = draws.randrange(2), draws.randrange(2)
        keys["maxParticles"] = draws.choice([0, 1, 300, 1e8])
        keys["blendFuncSource"] = draws.choice([0, 1, 772, 775])
        keys["blendFuncDestination"] = draws.choice([0, 1, 771])
        load(editor.save(draws.choice(["a.pex", "a.plist"]), keys))


def assert_framed(file):
    """The effect is well inside the picture, and spans much of one side."""
    with pytest.warns(UserWarning, match="."):
        pixels = firesim.render(file, size=(200, 150)).astype(int)
    lit = np.abs(pixels - np.median(pixels[[0, -1]], (0, 1))).max(2) > 12
    assert lit[1:-1, 1:-1].sum() > 0.995 * lit.sum()
    assert max(np.ptp(np.nonzero(lit), axis=1) / lit.shape) > 0.4


@pytest.mark.parametrize(
    "changes",
    [
        {"speed": 3000, "angle": 200, "angleVariance": 9, "startParticleSize": 300},
        {"speed": 90, "angleVariance": 180, "duration": 0.1},
        {"emitterType": 1, "maxRadius": 900, "angleVariance": 90, "startParticleSize": 99},
        {"speed": 200, "blendFuncDestination": 771}
        | {f"{when}Color{c}": 0 for when in ("start", "finish") for c in ("Red", "Green", "Blue")},
    ],
    ids=["far", "one shot", "orbit", "black smoke"],
)
def test_the_effect_is_framed(editor, changes):
    assert_framed(editor.save("a.plist", editor.effect(maxParticles=200, **changes)))


def test_a_few_that_fall_far_do_not_shrink_the_rest_to_nothing(editor):
    drips = {"angle": 90, "speed": 90, "gravityy": -350, "particleLifespanVariance": 7}
    with pytest.warns(UserWarning, match="y was taken|holds the nearest") as said:
        pixels = firesim.render(editor.save("a.plist", editor.effect(maxParticles=80, **drips)))
    assert any("holds the nearest" in str(note.message) for note in said)
    assert (pixels.max(2) > 128).sum() > 300
