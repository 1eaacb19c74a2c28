import math

import pytest
from PIL import ImageColor

from firesim.preset.color import COLOR_NAMES
from firesim.preset.values import Color, ColorSpan, Span, Vector, VectorSpan
from firesim.scene.loader import parse

ZERO = Span(0, 0)
RED, BLUE = Color(1, 0, 0), Color(0, 0, 1)


def emitter(line):
    return parse(f"[emitter.a]\n{line}").emitters["a"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("burst = 1e3", Span(1000, 1000)),
        ("aspect = [6, 3]", Span(3, 6)),
        ('lifetime = "Forever"', Span(math.inf, math.inf)),
        ("lifetime = 0", ZERO),
        ('blend = "ALPHA"', "alpha"),
        ("position = { x = [-30, 30] }", VectorSpan(Span(-30, 30), ZERO, ZERO)),
        ("direction = { x = 3, y = -4 }", Vector(0.6, -0.8, 0)),
        ('direction = "Left"', Vector(-1, 0, 0)),
        ("path = [{ x = 1 }, { z = 2 }]\nshape = 'path'", (Vector(x=1), Vector(z=2))),
        ("move = [[0, { x = -1 }], [2, {}]]", ((0, Vector(x=-1)), (2, Vector()))),
        ("sway_over_life = [0, 1, -1]", ((0, 0), (0.5, 1), (1, -1))),
        ("sway_over_life = [[0, 0], [0.1, 1]]", ((0, 0), (0.1, 1))),
        ("stop = false", None),
        ('ramp = "BlackBody"', "blackbody"),
        ('ramp = "red"', (RED,)),
        ('ramp = ["#f00", "#0000FF"]', (RED, BLUE)),
    ],
)
def test_values_resolve(line, expected):
    assert getattr(emitter(line), line.split()[0]) == expected


def test_whole_numbers_are_exact_ints():
    preset = parse(f"seed = {2**63 - 1}\n[image]\nwidth = 60.0")
    assert preset.seed == 2**63 - 1
    assert type(preset.image.width) is int


def test_one_range_serves_every_axis_of_turbulence():
    assert emitter("turbulence = [1, 2]").turbulence.start == VectorSpan(*[Span(1, 2)] * 3)


def test_palettes_and_ramps():
    color = emitter(
        'color = ["#00f8", { red = [0.5, 1], green = 0.3 }]\ncolor_over_life = ["red", "blue"]'
    ).color
    translucent = Color(0, 0, 1, 0x88 / 255)
    assert color.start == (
        ColorSpan(translucent, translucent),
        ColorSpan(Color(0.5, 0.3, 0), Color(1, 0.3, 0)),
    )
    assert color.over_life == ((0, RED), (1, BLUE))


@pytest.mark.parametrize("name", ["gas", "magic"])
def test_named_ramps_brighten_with_heat(name):
    ramp = emitter(f'ramp = "{name}"').ramp
    assert sum(ramp[0]) < sum(ramp[-1])


def test_colour_names_agree_with_pillow():
    assert COLOR_NAMES.keys() - {"transparent"} == ImageColor.colormap.keys()
    for name in ImageColor.colormap:
        assert tuple(bytes.fromhex(COLOR_NAMES[name])) == ImageColor.getrgb(name)


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("rate = nan", "finite"),
        ("rate = 1e999", "finite"),
        ("rate = -1", "from 0 to 1,000,000,000, not -1"),
        ("rate = true", "not true"),
        ("rate = 0x" + "f" * 5000, "a huge number"),
        ("rate = 1979-05-27", "must be a number"),
        ('rate = "50"', "Write: rate = 50"),
        ("lifetime = inf", 'Write: lifetime = "forever"'),
        ("burst = 1.5", "whole number"),
        ("size = [1, 2, 3]", "number or range"),
        ("lit = 1", "Write: lit = true"),
        ('shape = "dsic"', 'Did you mean "disc"?'),
        ("position = [0, -220]", "Write: position = { x = 0, y = -220 }"),
        ("position = { w = 1 }", 'no axis "w"'),
        ("path = [[0, 0], [1, 2]]", "Write: path = [{ x = 0, y = 0 }, { x = 1, y = 2 }]"),
        ("direction = {}", "points nowhere"),
        ('color = "ornge"', 'Did you mean "orange"?'),
        ('color = "ff8800"', 'Did you mean "#ff8800"?'),
        ("color = [255, 136, 0]", 'Write: color = "#ff8800"'),
        ('color = "5K"', "from 500K"),
        ("color = []", "a colour or a list"),
        ("color = { red = 255 }", "from 0 to 1"),
        ('ramp = "gaz"', 'Did you mean "gas"?'),
        ("size_over_life = [1, -1]", "from 0 to"),
        ("size_over_life = [[1, 0], [0, 1]]", "in order"),
        (f"size_over_life = {[1] * 33}", "the limit is 32"),
        ("move = [[1, {}], [1, {}]]", "two keyframes"),
        (r'sprite = "c:\temp\new.png"', "Write / between folders"),
        ("sheet = { pionts = 3 }", 'Did you mean "points"?'),
        ("seed = 3", "It belongs at the top"),
        ("bloom = 1", "It belongs under [image]"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_value_gets_its_line_and_cure(line, cure, refusal):
    message = refusal(f"[emitter.a]\n{line}")
    assert any(row.startswith("fire.toml:2: ") and cure in row for row in message.splitlines())
