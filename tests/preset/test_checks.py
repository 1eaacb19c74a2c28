import pytest

from firesim.scene.loader import parse

SHEET = 'rate = 9\nshape = "ring"\nsheet = {}\n'


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ('parent = "rokcet"', 'Did you mean "rocket"?'),
        ('flow = "air"', "Add a table [flow.air]"),
        ('[light.glow]\nemitter = "b"', 'names the emitter "b"'),
        ('burst = 1\non = "death"', "no parent"),
        ('parent = "rocket"\non = "death"', "no burst"),
        ('parent = "rocket"\non = "death"\nrate = 1', "no rate"),
        ('parent = "rocket"\nburst = 1\non = "hit"', "never collides"),
        ('parent = "a"', "generations"),
        ('parent = "rocket"\nsteps_per_second = 9', "steps with its parent"),
        ("start = 2\nstop = 1", "before it starts"),
        ("die_down = 1", "never stops"),
        ('shape = "path"\npath = [{}]', "two or more points"),
        ('shape = "outline"', "Add image"),
        ("puff = {}\ntrail = 1", "a puff and a trail"),
        ("radius = 40", 'Add shape = "disc"'),
        ("extent = { x = 40 }", 'Add shape = "box"'),
        ("sprite = { rows = 2 }", "needs image"),
        ("lit = true", 'blend = "alpha"'),
        ("rate = 9\nsheet = {}", "no line to start from"),
        ('shape = "ring"\nsheet = {}', "rows a second"),
        (SHEET + "burst = 1", "the rate or the burst"),
        (SHEET + 'lifetime = "forever"', "cannot live forever"),
        (SHEET + 'collide = "die"', "cannot collide"),
        (SHEET + '[emitter.b]\nparent = "a"', "cannot be a parent"),
        ('lifetime = "forever"\n[time]\nloop = true', "--no-loop"),
        ("[camera]\ntarget = { x = 1 }\nposition = { x = 1 }", "looks at itself"),
        ("".join(f"\n[light.l{n}]" for n in range(9)), "9 lights, and the limit is 8"),
    ],
)
def test_each_contradiction_is_one_error_at_the_last_line(lines, expected, refusal):
    text = f"[emitter.rocket]\n[emitter.a]\n{lines}"
    message, _ = refusal(text).splitlines()
    assert message.startswith(f"fire.toml:{len(text.splitlines())}: ")
    assert expected in message


def test_a_key_that_could_not_be_read_has_no_echo(refusal):
    assert refusal("[emitter.a]\ndie_down = 1\nstpo = 3").count("fire.toml:") == 1


def test_a_disabled_emitter_may_be_unfinished():
    assert not parse('[emitter.a]\nenabled = false\nlit = true\nsprite = "gone.png"').emitters


def test_an_endless_life_may_have_curves():
    preset = parse('[emitter.a]\nburst = 1\nlifetime = "forever"\nsize_over_life = [1, 0]')
    assert preset.emitters["a"].size.over_life == ((0, 1), (1, 0))
