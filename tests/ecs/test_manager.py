"""Tests the manager on small worked cases, sizes past 16 and 32 bits, and misuse."""

import tracemalloc

import numpy as np
import pytest

from firesim.ecs import CapacityError, Manager, Rule


@pytest.fixture
def manager():
    """Three particles {a, b} in group 0, then two {a, tag} in group 1, arranged."""
    manager = Manager(["a", "b"], ["tag"], {"bare": Rule(has=("a",), lacks=("b",))}, capacity=10)
    manager.add(["a", "b"], 3)
    manager.add(["a", "tag"], 2, group=1)
    manager.arrange()
    return manager


def test_a_newcomer_overtakes_later_groups(manager):
    manager.add(["b", "a"], 2)
    manager.remove("b", 0)
    remap = manager.arrange()
    assert remap.moves("a").tolist() == [[1, 0, 2], [5, 2, 2], [3, 4, 2]]
    assert remap.moves("b").tolist() == [[1, 0, 2], [3, 2, 2]]
    assert (remap.settled("a"), remap.settled("b")) == (5, 3)
    assert [run.rows("a") for run in manager.runs()] == [slice(0, 4), slice(4, 6)]


def test_the_marked_stay_readable_and_hold_their_room_until_arrange(manager):
    manager.remove("bare", 0)
    manager.remove("a", 3)  # the same particle
    assert manager.sibling("tag", 0, "a") == 3
    with pytest.raises(CapacityError, match="6 more particles: 5 of 10"):
        manager.add(["a"], 6)
    manager.arrange()
    assert manager.add(["a"], 6).rows("bare") == slice(1, 7)


def test_the_caller_may_reuse_an_array_of_rows(manager):
    rows = np.array([0])
    manager.remove("a", rows)
    rows[0] = 4
    manager.arrange()
    assert (manager.count("b"), manager.count("tag")) == (2, 2)


def test_a_remap_outlives_later_changes(manager):
    manager.remove("a", 0)
    remap = manager.arrange()
    manager.add(["a"], 4)
    manager.remove("a", 1)
    manager.arrange()
    assert remap.moves("a").tolist() == [[1, 0, 2], [3, 2, 2]]


def test_apply_moves_whole_rows_of_a_strided_view(manager):
    planes = np.arange(10).reshape(2, 5)
    manager.remove("a", 1)
    manager.arrange().apply("a", planes.T)
    assert planes[:, :4].tolist() == [[0, 2, 3, 4], [5, 7, 8, 9]]


def test_a_run_is_a_value(manager):
    run = manager.add(["b"], 2)
    assert {run} == {manager.runs()[-1]}
    assert repr(run) == "Run(count=2, group=0, first_rows={'b': 3})"
    manager.add(["b"])
    assert run.rows("b") == slice(3, 5)
    assert run != manager.runs()[-1]
    with pytest.raises(AttributeError):
        run.count = 3


def test_100_000_particles_added_singly_with_alternating_sets():
    manager = Manager(["every", "odd"])
    births = np.arange(100_000)
    for birth in births.tolist():
        manager.add(("every", "odd") if birth % 2 else ("every",), group=birth % 3)
    every, odd = births.copy(), births[1::2].copy()
    dies = np.random.default_rng(1).random(len(births)) < 0.1
    manager.remove("every", np.flatnonzero(dies))

    remap = manager.arrange()
    remap.apply("every", every)
    remap.apply("odd", odd)

    manager.verify()
    expected = np.concatenate([births[~dies & (births % 3 == group)] for group in range(3)])
    assert np.array_equal(every[: manager.count("every")], expected)
    assert np.array_equal(odd[: manager.count("odd")], expected[expected % 2 == 1])
    last = manager.count("odd") - 1
    assert manager.sibling("odd", last, "every") == np.flatnonzero(expected % 2)[-1] > 65_535


@pytest.mark.parametrize("half", [25_000_000, 2**33])
def test_memory_does_not_grow_with_the_living(half):
    tracemalloc.start()
    try:
        manager = Manager(["a", "b"], capacity=2 * half)
        manager.add(["a"], half, group=1)
        manager.add(["a", "b"], half)
        manager.remove("b", 0)
        moves = manager.arrange().moves("a")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 100_000
    assert moves.tolist() == [[half + 1, 0, half - 1], [0, half - 1, half]]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m: m.add(["z"]), ValueError, "no component 'z'; there are: a, b, tag, bare"),
        (lambda m: m.count("z"), ValueError, "no component 'z'"),
        (lambda m: m.runs("z"), ValueError, "no component 'z'"),
        (lambda m: m.sibling("a", 0, "z"), ValueError, "no component 'z'"),
        (lambda m: m.arrange().moves("z"), ValueError, "no component 'z'"),
        (lambda m: m.runs()[0].rows("tag"), ValueError, "no component 'tag'; it has: a, b"),
        (lambda m: m.add(["a", "bare"]), ValueError, "'bare' is a derived tag"),
        (lambda m: m.add([]), ValueError, "at least one"),
        (lambda m: m.add("ab"), TypeError, r"write \('ab',\)"),
        (lambda m: m.add(["a"], -1), ValueError, "n must be from 0"),
        (lambda m: m.add(["a"], 1.5), TypeError, "integer"),
        (lambda m: m.add(["a"], group=2**63), ValueError, "group must be from 0"),
        (lambda m: m.add(["a"], 6), CapacityError, "no room"),
        (lambda m: m.sibling("b", 3, "a"), IndexError, "'b' has no row 3; 3 are in use"),
        (lambda m: m.sibling("b", -1, "a"), IndexError, "no row -1"),
        (lambda m: m.remove("b", 3), IndexError, "no row 3"),
        (lambda m: m.remove("a", np.array([0, -1, 4])), IndexError, "no row -1"),
        (lambda m: m.remove("a", np.array([2**63], np.uint64)), IndexError, f"no row {2**63}"),
        (lambda m: m.remove("a", 1.0), TypeError, "not float64"),
        (lambda m: m.remove("a", np.ones(5, bool)), TypeError, "flatnonzero"),
        (lambda m: m.arrange().apply("a", [0] * 4), ValueError, "had 5 rows"),
    ],
)
def test_misuse_is_named_and_changes_nothing(manager, call, error, message):
    runs = manager.runs()
    with pytest.raises(error, match=message):
        call(manager)
    manager.arrange()
    manager.verify()
    assert manager.runs() == runs


@pytest.mark.parametrize(
    ("derived", "error", "message"),
    [
        ({"a": Rule()}, ValueError, "'a' is declared twice"),
        ({"x": Rule(has=("z",))}, ValueError, "no component 'z'"),
        ({"x": Rule(has="a")}, TypeError, r"write \('a',\)"),
        ({"x": Rule(lacks=("x",))}, ValueError, "cycle: x -> x"),
        ({"x": Rule(has=("y",)), "y": Rule(lacks=("x",))}, ValueError, "cycle: x -> y -> x"),
    ],
)
def test_bad_declarations_are_refused(derived, error, message):
    with pytest.raises(error, match=message):
        Manager(["a"], derived=derived)


# The store's lines are group, archetype, place, a, b, tag, bare; its columns are run boundaries.
@pytest.mark.parametrize(
    ("cells", "value", "claim"),
    [
        ((3, 0), 1, "rows start at 0"),
        ((2, 1), 0, "no run is empty"),
        ((4, 1), 2, "one row in each of its components"),
        ((1, 1), 9, "one row in each of its components"),
        ((slice(2), 2), 0, "neighbouring runs differ"),
        ((5, 2), 3, "counts match"),
        ((0, 1), 7, "in order of group"),
        ((0, 2), 7, "remembered runs"),
    ],
)
def test_verify_finds_a_damaged_table(manager, cells, value, claim):
    manager.runs()
    manager.verify()
    manager._table._store[cells] = value
    with pytest.raises(AssertionError, match=claim):
        manager.verify()


@pytest.mark.parametrize(
    ("damage", "claim"),
    [
        (lambda m: m._marks.add(1, np.array([5])), "marks name rows in use"),
        (lambda m: setattr(m, "_capacity", 4), "fit the capacity"),
        (lambda m: setattr(m, "_settled", [6] * 5), "settled rows are in use"),
    ],
)
def test_verify_finds_damage_outside_the_table(manager, damage, claim):
    damage(manager)
    with pytest.raises(AssertionError, match=claim):
        manager.verify()


@pytest.mark.parametrize("also", [[], [1], [3, 4, 8]])
def test_truncating_a_run_is_removing_its_last_rows(also):
    manager, rows = Manager(["a"]), list(range(12))
    for group, kept in (2, 2), (0, 4), (1, 0):
        manager.truncate(manager.add(["a"], 4, group=group), kept)
    manager.remove("a", np.array(also, int))
    manager.arrange().apply("a", rows)
    manager.verify()
    assert rows[: manager.count("a")] == [row for row in (4, 5, 6, 7, 0, 1) if row not in also]
