import pickle

import pytest

from firesim.errors import InputError
from firesim.preset import Preset
from firesim.preset.emitter import Emitter
from firesim.preset.values import Span, Varying
from firesim.scene.loader import parse


def test_a_trait_gathers_its_three_keys():
    emitter = parse("[emitter.a]\nsize = 2\nsize_end = [4, 6]\nsize_over_life = [0, 1]").emitters[
        "a"
    ]
    assert emitter.size == Varying(Span(2, 2), Span(4, 6), ((0, 0), (1, 1)))
    assert Emitter().size == Varying(Span(10, 10), None, None)


def test_replace_leaves_the_original_alone():
    original = Emitter(rate=5.0)
    assert original.rate == 5
    size = Varying(Span(1, 2), Span(0, 0), None)
    changed = original.replace(rate=7.0, size=size)
    assert (original.rate, changed.rate, changed.size) == (5, 7, size)
    with pytest.raises(AttributeError):
        original.rate = 1
    with pytest.raises(TypeError):
        original.replace(rat=1)


def test_equality_is_by_value_and_by_order_of_emitters():
    assert parse("[image]\nwidth = 800", "one") == parse("", "other") == Preset()
    assert hash(parse("[emitter.a]\nrate = 0")) == hash(parse("[emitter.a]"))
    assert parse("[emitter.a]\n[emitter.b]") != parse("[emitter.b]\n[emitter.a]")
    assert parse("seed = 1") != parse("seed = 2")


def test_a_preset_keeps_its_origin_through_replace_and_pickle():
    preset = parse("[emitter.a]\nrate = 5\nsize = 3", "fire.toml").replace(seed=1)
    copy = pickle.loads(pickle.dumps(preset))
    assert copy == preset
    with pytest.raises(InputError) as stated, copy.blaming("emitter", "a", "size"):
        raise InputError("too big.")
    assert str(stated.value) == "fire.toml:3: emitter.a.size: too big.\n    3 | size = 3"
    with pytest.raises(InputError) as unstated, copy.blaming("emitter", "a", "spin"):
        raise InputError("no.")
    assert str(unstated.value).startswith("fire.toml:1: emitter.a.spin: no.")
