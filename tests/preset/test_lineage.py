import math

import pytest

from firesim.preset.lineage import last_death, reach, started_by_root
from firesim.scene.loader import parse

FIREWORK = """
emitter.star = { parent = "rocket", on = "death", burst = 9, lifetime = [1, 3] }
emitter.rocket = { burst = 1, start = 0.5, lifetime = 2 }
emitter.glitter = { parent = "star", rate = 5, stop = 2.5, lifetime = 1 }
light.glow.emitter = "star"
light.sky = {}
"""
CYCLE = """
emitter.fork = { parent = "bolt", on = "death", burst = 2, lifetime = 0.25 }
emitter.bolt = { parent = "fork", on = "death", burst = 1, lifetime = 1, generations = 3 }
"""


def test_reach_follows_the_longest_line():
    preset = parse(FIREWORK)
    assert started_by_root(preset) == {"rocket"}
    assert reach(preset) == {"glitter": 1, "star": 3.5, "rocket": 5.5}
    assert last_death(preset) == 6


def test_a_cycle_is_started_where_it_counts_generations():
    preset = parse(CYCLE)
    assert started_by_root(preset) == {"bolt"}
    assert reach(preset)["bolt"] == last_death(preset) == 3 * 1.25


def test_a_cycle_that_is_fed_is_not_started():
    text, feed = CYCLE + "emitter.cloud.burst = 1", {"emitter.bolt.parent": ["fork", "cloud"]}
    assert started_by_root(parse(text, overrides=feed)) == {"cloud"}
    assert not parse(text, overrides=feed | {"emitter.cloud.enabled": False}).emitters


def test_a_broken_cycle_leaves_a_plain_emitter():
    (bolt,) = parse(CYCLE, overrides={"emitter.fork.enabled": False}).emitters.values()
    assert (bolt.parent, bolt.on) == ((), "birth")


def test_disabling_drops_descendants_and_lights():
    preset = parse(FIREWORK, overrides={"emitter.star.enabled": False})
    assert (list(preset.emitters), list(preset.lights)) == (["rocket"], ["sky"])


@pytest.mark.parametrize(
    ("keys", "end"),
    [
        ("rate = 1", math.inf),
        ("rate = 1, stop = 4", 5),
        ('burst = 1, lifetime = "forever"', math.inf),
        ('rate = 1, stop = 4, shape = "ring", sheet.tongues = 0.5', 4 + math.e),
        ("burst = 1, trail = 0.25", 1.25),
        ("rate = 0", 0),
    ],
)
def test_last_death(keys, end):
    assert last_death(parse(f"emitter.a = {{ {keys} }}")) == pytest.approx(end)
