import pytest

from firesim.errors import InputError
from firesim.job.plan import make_plan
from firesim.job.request import Request
from firesim.preset import bundled
from firesim.scene import resolve
from firesim.scene.loader import load, parse
from firesim.scene.workload import live_particles

SHEET = 'shape = "ring", sheet = { points = 5, rings = 3 }'


@pytest.mark.parametrize(
    ("text", "live"),
    [
        ("a = { rate = 10, lifetime = [1, 2] }", 20),
        ('a = { rate = 10, lifetime = "forever" }', 1000),
        ("a = { rate = 10, lifetime = 9, stop = 1, burst = 5 }", 15),
        ("a = { rate = 10, start = 200, burst = 5 }", 0),
        ("a = { rate = 10, trail = 1 }", 640),
        ("a = { rate = 10, puff.points = 20 }", 200),
        (f"a = {{ rate = 10, {SHEET} }}", 150),
        ('b = { rate = 2, lifetime = 3 }\na = { parent = "b", rate = 10, chance = 0.5 }', 30),
        ('b = { burst = 2, lifetime = 50 }\na = { parent = "b", rate = 10 }', 20),
        ('b = { rate = 2 }\na = { parent = "b", on = "death", burst = 7, lifetime = 3 }', 42),
        ('a = { parent = "a", burst = 2, generations = 3 }', 2 + 4 + 8),
    ],
)
def test_live_particles_over_a_hundred_seconds(text, live):
    assert live_particles(parse(f"[emitter]\n{text}"), 100)["a"] == pytest.approx(live)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("image = { width = 8001, height = 8000 }", "pixels, and the limit is 64,000,000"),
        ("time = { duration = 101, fps = 1000 }", "frames, and the limit is 100,000"),
        ("time = { warmup = 9000, at = 9000 }", "seconds, and the limit is 14,400"),
        ("time = { warmup = 2000, steps_per_second = 1e4 }", "steps, and the limit is"),
        ("emitter.a.rate = 50_000_001", "the limit is 50,000,000"),
        ("emitter.a = { rate = 1e9, lifetime = 0, steps_per_second = 1 }", "live particles"),
        ('emitter.a = { parent = "a", burst = 5e7, generations = 64 }', '"generations"'),
    ],
)
def test_what_is_past_a_limit_is_refused(text, expected, refusal):
    message = refusal(text)
    assert message.startswith("fire.toml:1: ")
    assert expected in message


def test_what_is_at_a_limit_is_allowed():
    preset = parse("image = { width = 8000, height = 8000 }\nemitter.a.rate = 5e7")
    assert preset.emitters["a"].rate == 5e7


@pytest.mark.parametrize(
    ("keys", "override"),
    [
        ("rate = 1e6, lifetime = 100", {"time.loop": True}),
        ("rate = 1e6, lifetime = 100", {"time.warmup": 60}),
        ("burst = 30, puff.points = 1e6", {"quality": "high"}),
        (f"rate = 2e6, {SHEET}", {"adjust.width": 2}),
        (f"rate = 2e6, {SHEET}", {"adjust.height": 9}),
        (f"rate = 2e6, {SHEET}", {"adjust.strength": 9}),
        ("rate = 0.001, lifetime = 900, puff.points = 1e6", {"time.loop": True}),
        ("burst = 1e6, lifetime = 200", {"time.loop": True}),
        ('parent = "a", on = "death", burst = 9, generations = 60', {"time.warmup": 20}),
    ],
)
def test_the_rest_of_the_preset_changes_the_count(keys, override, refusal):
    text = f"emitter.a = {{ {keys} }}"
    parse(text)
    assert "live particles" in refusal(text, override)


def notes(preset, *outputs):
    return make_plan(Request(preset, outputs)).notes


def test_a_sheet_costs_its_first_row_though_that_never_comes(refusal):
    text = 'emitter.a = { rate = 1e-9, shape = "disc", sheet = { points = 1e5, rings = 1e3 } }'
    assert "about 100,000,000" in refusal(text)


def test_a_loop_is_held_to_the_limits_at_its_final_length():
    text = """time = { loop = true, duration = 0.059 }
        emitter.a = { rate = 0.01, lifetime = 2.5, puff.points = 1e6 }"""
    with pytest.raises(InputError, match="live particles to about 62,500,000"):
        notes(parse(text), "a.png")


def test_a_late_start_in_a_short_loop_waits_less_than_a_period():
    text = "time = { loop = true, duration = 0.25 }\nemitter.a = { burst = 1, start = 999999.1 }"
    assert resolve(parse(text)).preset.emitters["a"].start == pytest.approx(0.1)


def test_work_that_takes_long_says_so_first():
    slow = parse('time.warmup = 9000\nemitter.a = { rate = 900, lifetime = "forever" }')
    (note,) = notes(slow, "a.png")
    assert "hours" in note
    assert "moving 8,100,000 particles of emitter.a" in note
    long = load("campfire", {"time.duration": 600})
    assert not notes(long, "a.png")
    assert "minutes" in notes(long, "a.gif")[0]


def test_no_bundled_still_is_announced_as_slow():
    assert not [name for name in bundled() if notes(load(name), "a.png")]


def test_props_that_are_drawn_anew_for_each_frame_are_announced():
    text = "time.duration = 10\nprop.floor = {}\nemitter.a.rate = 9\n"
    assert not notes(parse(text), "a.gif")
    assert "the props for 250 views" in notes(parse(text + "camera.orbit = 90"), "a.gif")[0]
    assert not notes(parse(text + "camera.orbit = 9"), "a.gif")


def test_large_dots_and_much_memory_are_announced():
    assert "drawing emitter.a" in notes(parse("emitter.a = { rate = 2e6, size = 900 }"), "a.png")[0]
    assert "8 GB" in notes(parse("emitter.a = { rate = 3e7, size = 1 }"), "a.png")[-1]
