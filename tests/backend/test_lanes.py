"""Compares each lane operation's vector code with its meaning in numpy."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from probes import compiled

from firesim.backend import lanes, linker
from firesim.backend.arguments import ByteArray, Columns, FloatArray, WordArray, WordColumns
from firesim.backend.lanes import LANES, floats, load, store, where, words

AWKWARD = [0, -0.0, 0.5, -0.5, 1.5, 2.5, -7.25, 1e-40, 3e38, np.inf, -np.inf, np.nan]


def float_operations(given: Columns, found: Columns) -> None:
    for row in range(0, given.shape[1], LANES):
        a, b = load(given, 0, row), load(given, 1, row)
        store(found, 0, row, -(a + b) * (a - 0.1) / b)
        store(found, 1, row, lanes.minimum(a, b))
        store(found, 2, row, lanes.maximum(a, b))
        store(found, 3, row, lanes.sqrt(lanes.absolute(a)))
        store(found, 4, row, lanes.floor(a))
        store(found, 5, row, lanes.nearest(a))
        store(found, 6, row, where((a < b) | (a >= 2.0), a, b))
        store(found, 7, row, where(~(a <= b) & (b > -1.0), a, b))
        store(found, 8, row, where(a == b, a, floats(lanes.lane(b, 3))))
        store(found, 9, row, lanes.fma(a, 2.0, b * 1e-3))
        store(found, 10, row, lanes.evens(a, b))
        store(found, 11, row, lanes.zip_low(a, b))
        store(found, 12, row, lanes.zip_high(a, b))
        store(found, 13, row, a if lanes.some(a > 1e30) else b)
        store(found, 15, row, where(lanes.absolute(a) < np.inf, lanes.wrapped(a), a))


def word_operations(given: WordColumns, found: WordColumns) -> None:
    for row in range(0, given.shape[1], LANES):
        a, b = load(given, 0, row), load(given, 1, row)
        store(found, 0, row, a * b + (a - b) * 0x9E3779B9)
        store(found, 1, row, (a >> 7) ^ (b << 9) | (a & b))
        store(found, 2, row, where(a < b, lanes.maximum(a, b), lanes.lane_numbers()))
        store(found, 3, row, lanes.bits_of(floats(a)))
        store(found, 4, row, words(floats(a) * 0.001))
        store(found, 5, row, lanes.bits_of(lanes.from_bits(a >> 2) * 2.0))
        store(found, 6, row, lanes.gather(given, 1, where(a < b, a & 63, a)))
        store(found, 7, row, lanes.three_bytes(a))
        store(found, 8, row, load(given, 0, row - 5) + load(given, 1, row + 5))
        store(found, 9, row, words(lanes.least(a) + lanes.tally(a < b)))
        store(found, 10, row, words(lanes.any_bits(a & b & (a >> 3) & (b >> 5) & (a >> 9))))


def memory_operations(given: FloatArray, found: FloatArray, raw: ByteArray, moved: Columns) -> None:
    lanes.write(found, 1, lanes.read(given, 3))
    lanes.write(found, 21, lanes.read_fours(given, 9, 7))
    one, other = lanes.gather_pairs(given, 5, lanes.lane_numbers() * 7 & 63)
    lanes.write(found, 40, one * other + one)
    lanes.write(raw, 3, lanes.bits_of(lanes.read(given, 0)))
    lanes.move_rows(moved, 0, 2, 5, 20)
    lanes.move_rows(moved, 1, 5, 2, 20)


def both_ways(function, *arrays):
    """Each table is a slice of a wider one, whose margins must be left alone too."""
    results = []
    for run in (compiled(function), function):
        copies = [array.copy() for array in arrays]
        with np.errstate(all="ignore"):
            run(*(one[:, LANES:-LANES] if one.ndim == 2 else one for one in copies))
        results.append(copies)
    for found, meant in zip(*results, strict=True):
        assert_array_equal(found, meant)


def test_floats():
    pairs = np.reshape(np.meshgrid(AWKWARD, AWKWARD), (2, -1))
    given = np.hstack([np.random.default_rng(0).normal(size=(2, 55)), pairs, np.ones((2, LANES))])
    both_ways(float_operations, given.astype(np.float32), np.ones((16, given.shape[1]), np.float32))


def test_words():
    given = np.random.default_rng(0).integers(1 << 32, size=(2, 75), dtype=np.uint32)
    both_ways(word_operations, given, np.ones((11, 75), np.uint32))


@pytest.mark.parametrize("natively", [True, False])
def test_append(monkeypatch, natively):
    def keep_odd(given: WordArray, found: WordArray) -> None:
        lanes.append(found, 3, lanes.read(given, 0) & 1 == 1, lanes.read(given, 0))

    monkeypatch.setattr(linker.Target, "has_avx512", linker.host().has_avx512 and natively)
    given, found = np.arange(LANES, dtype=np.uint32) ** 3 // 7, np.zeros(24, np.uint32)
    compiled(keep_odd)(given, found)
    odd = given[given % 2 == 1]
    assert_array_equal(found[3 : 3 + len(odd)], odd)
    assert not found[:3].any() and not found[3 + LANES :].any()


def test_blend_eights():
    def blend(given: FloatArray, found: FloatArray) -> None:
        x, y = lanes.read(given, 0), lanes.read(given, 20)
        runs = lanes.blend_eights(given, lanes.lane_numbers() * 7 & 63, (len(found), 9), x, y)
        for entry in range(8):
            lanes.write(found, entry * LANES, runs[entry])

    given = np.random.default_rng(0).integers(64, size=300).astype(np.float32) / 64  # exact sums
    both_ways(blend, given, np.zeros(8 * LANES, np.float32))


def test_memory():
    given = np.arange(128, dtype=np.float32)
    both_ways(memory_operations, given, -given, np.ones(99, np.uint8), given.reshape(2, 64))


def test_a_kernel_refuses_what_machine_code_would_misread():
    def clear(table: Columns, line: FloatArray) -> None:
        line[0] = table[0, 0]

    probe, table, line = compiled(clear), np.ones((4, 8), np.float32), np.zeros(8, np.float32)
    for wrong in (table.astype(float), table[:, ::2], table.T, line, table.tolist()):
        with pytest.raises(TypeError, match="table must be a dense 2-d float32"):
            probe(wrong, line)
    with pytest.raises(TypeError, match="line must be"):
        probe(table, line[::2])
    assert not line.any()
    probe(table[1:, 2:5], line)
    assert line[0] == 1
