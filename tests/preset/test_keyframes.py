import operator

import pytest

from firesim.preset.values import Color, Span, Vector, combined
from firesim.scene import resolve
from firesim.scene.loader import parse

DOT = "emitter.a.rate = 10\n"


def track(keys, text="", **overrides):
    return resolve(parse(f"{DOT}camera.tilt = {keys}\n{text}", overrides=overrides))


def tilts(scene, times):
    return [scene.at(time).camera.tilt for time in times]


@pytest.mark.parametrize(
    ("easing", "values"),
    [
        ("linear", [10, 10, 14, 18, 26, 26]),
        ("smooth", [10, 10, 12.5, 18, 26, 26]),
        ("hold", [10, 10, 10, 10, 26, 26]),
    ],
)
def test_an_easing_says_how_its_key_is_reached(easing, values):
    scene = track(f'[[1, 10], [3, 26, "{easing}"]]')
    assert tilts(scene, [0, 1, 1.5, 2, 0.1 * 30, 9]) == pytest.approx(values)


def test_vectors_colours_and_ranges_blend_part_by_part():
    preset = parse("""
        camera.target = [[0, { x = 2 }], [2, { y = 4 }]]
        light.sun.color = [[0, "red"], [2, "blue"]]
        emitter.a.size = [[0, [2, 4]], [2, 8]]""")
    assert preset.camera.at_time(1).target == Vector(1, 2, 0)
    assert preset.lights["sun"].at_time(1).color == Color(0.5, 0, 0.5, 1)
    assert preset.emitters["a"].at_time(1).size.start == Span(5, 6)


def test_keyframes_that_never_change_are_a_plain_value():
    assert parse("camera.scale = [[0, 2], [1, 2]]") == parse("camera.scale = 2")


def test_a_product_keeps_the_jumps_and_curves_of_both():
    camera = parse("""[camera]
        tilt = [[0, 1], [1, 3, "hold"]]
        turn = [[0.5, 0], [2.5, 8, "smooth"]]""").camera
    tilt, turn = camera.keyframes.values()
    product = combined(operator.mul, tilt, turn)
    for time in (0, 0.7, 0.999, 1, 1.3, 2.5, 4):
        assert product.at(time) == pytest.approx(tilt.at(time) * turn.at(time), abs=0.01)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("camera.scale = [[2, 1], [1, 2]]", "has the time 1 after 2. Put the times in order"),
        ("camera.scale = [[1, 1], [1, 2]]", "two keyframes at 1 s"),
        ('camera.scale = [[0, 1], [1, 2, "smoth"]]', 'Did you mean "smooth"'),
        ("camera.scale = [[0, 1], [1]]", "Write each as [seconds, value]"),
        ("camera.scale = [[0, 1], [1, -2]]", "has a value that must be from"),
        ("image.bloom = [[0, 0], [1, 1]]", 'takes no keyframes. Those here that do: "exposure"'),
        ("emitter.a.alpha = [[0, 0], [1, 1]]", "alpha_over_life changes it"),
        ("emitter.a.size_end = [[0, 0], [1, 1]]", "size_end takes no keyframes"),
        ("emitter.a.position = [[0, {}], [1, { x = 1 }]]", '"move"'),
        ("emitter.a = { rate = [[0, 1], [1, 2]], capacity = 3 }", "needs a steady rate"),
    ],
)
def test_mistakes_say_what_to_write(line, expected, refusal):
    assert expected in refusal(line)


def test_a_setting_reaches_into_keyframes():
    text = "camera.target = [[0, { x = 1 }], [2, { x = 3 }]]"
    lifted = parse(text, overrides={"camera.target.y": 5}).camera
    assert lifted.at_time(1).target == Vector(2, 5, 0)
    later = parse(text, overrides={"camera.target.1.0": 4}).camera
    assert later.at_time(2).target == Vector(2, 0, 0)


def test_adjustments_scale_every_keyframe():
    scene = resolve(parse("emitter.a.speed = [[0, 10], [2, 30]]\nadjust.height = 2"))
    assert scene.preset.emitters["a"].at_time(1).speed.start == Span(40, 40)


@pytest.mark.parametrize(
    ("keys", "values", "note"),
    [
        ("[[0, 0], [1, 8], [2, 0]]", [8, 4, 0, 4], None),
        ("[[0, 0], [3, 0], [4, 8], [5, 0]]", [0, 4, 8, 4], None),
        ("[[0, 0], [2, 8], [4, 0]]", [8, 4, 0, 4], "runs its keyframes in 2 s, not 4"),
        ("[[3, 0], [5, 8]]", [0, 2, 4, 6], "keeps the loop open"),
        ("[[0, 0], [1, 8]]", [8, 8, 8, 8], "keeps its last value"),
    ],
)
def test_a_loop_closes_or_names_the_key(keys, values, note):
    scene = track(keys, "time = { loop = true, warmup = 3, duration = 2 }")
    for start in (3, 5, 1003):
        assert tilts(scene, [start + step / 2 for step in range(4)]) == values
    assert [f"camera.tilt {note}" in text for text in scene.notes] == [True] * bool(note)


def test_an_effect_that_is_keyed_out_comes_to_an_end():
    assert resolve(parse("emitter.a.rate = [[0, 9], [2, 0]]")).last_death == 3
    assert resolve(parse(DOT + "adjust.strength = [[0, 1], [4, 0]]")).last_death == 5
