from pathlib import Path

import pytest
from PIL import Image

from firesim.errors import InputError
from firesim.preset import parse_setting
from firesim.preset.values import Span, Vector
from firesim.scene.loader import load, parse

TEXT = """
flow.air.eddies = [{ size = 1 }, { size = 2, speed = 3 }]
[emitter.fire]
position = { x = 1, y = 2 }
turbulence = 5
"""


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("5", 5),
        ("007", 7),
        ("-.5", -0.5),
        ("1e3", 1000),
        ("True", True),
        ("orange", "orange"),
        ("#ff8800", "#ff8800"),
        ("1850K", "1850K"),
        ('"5"', "5"),
        ("", ""),
        (r"C:\new art\a=b.png", r"C:\new art\a=b.png"),
        ("2024-01-01", "2024-01-01"),
        ("[1,2]", [1, 2]),
        ("[red, #4cf, 'a b']", ["red", "#4cf", "a b"]),
        ("{x=[-1,1], y = .5}", {"x": [-1, 1], "y": 0.5}),
    ],
)
def test_settings_need_no_quotes(text, value):
    assert parse_setting(f"a.b = {text}") == ("a.b", value)


@pytest.mark.parametrize("setting", ["seed", "=1", "a=[1", "a=" + "[" * 999 + "]" * 999])
def test_malformed_settings_are_refused(setting):
    with pytest.raises(InputError):
        parse_setting(setting)


def test_part_of_a_vector_or_list_keeps_the_rest():
    overrides = {
        "emitter.fire.position.y": 9,
        "emitter.fire.position.z": 4,
        "emitter.fire.turbulence.y": 0,
        "emitter.fire.size": (1, 2),
        "collider": {"box": {}},
        "collider.box.size.x": 1,
        "flow.air.eddies.1.size": 7,
    }
    preset = parse(TEXT, overrides=overrides)
    fire = preset.emitters["fire"]
    assert fire.position.middle == Vector(1, 9, 4)
    assert fire.turbulence.start.middle == Vector(5, 0, 5)
    assert fire.size.start == Span(1, 2)
    assert preset.colliders["box"].size == Vector(1, 100, 100)
    assert [(e.size, e.speed) for e in preset.flows["air"].eddies] == [(1, 50), (7, 3)]


def test_an_image_is_found_from_the_working_folder(write):
    Image.new("RGB", (2, 2)).save("sky.png")
    preset = load(write("deep/a.toml", TEXT), {"image.background": "sky.png"})
    assert preset.image.background == Path("sky.png").absolute()


@pytest.mark.parametrize(
    ("key", "value", "cure"),
    [
        ("emitter.fier.rate", 1, 'has no emitter "fier". Did you mean "fire"?'),
        ("emitter.fire.rat", 1, 'Did you mean "rate"?'),
        ("emitter.fire.rate", -1, "from 0 to"),
        ("emitter.fire.die_down", 1, "never stops"),
        ("emitter.fire.position.w", 1, "no axis"),
        ("flow.air.eddies.2.size", 1, 'no entry "2"'),
        ("image.width.x", 1, "whole number"),
        ("extends", 1, "only in a file"),
    ],
)
def test_errors_name_the_override(key, value, cure, refusal):
    message = refusal(TEXT, {key: value})
    assert message.startswith(f"override {key}={value}: ")
    assert cure in message


def test_a_name_may_hold_dots():
    text = 'emitter.a.rate = 1\nemitter."a.b".rate = 2'
    emitters = parse(text, overrides={"emitter.a.b.rate": 4, "emitter.a.rate": 3}).emitters
    assert {name: emitter.rate for name, emitter in emitters.items()} == {"a": 3, "a.b": 4}
