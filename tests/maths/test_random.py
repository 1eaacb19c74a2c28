"""Tests the hashes, which also run on numpy's integers."""

import numpy as np
from numpy.testing import assert_allclose

from firesim.maths.random import Stream, descend, hashed

COUNT = 1 << 13


def test_each_bit_of_a_key_or_an_address_flips_each_bit_of_a_value_half_the_time():
    given = np.random.default_rng(0).integers(1 << 32, size=(3, COUNT), dtype=np.uint32)
    value = hashed(given[:2], given[2])
    for word, bit in np.ndindex(3, 32):
        changed = given.copy()
        changed[word] ^= 1 << bit
        flips = (hashed(changed[:2], changed[2]) ^ value).view(np.uint8).reshape(COUNT, 4)
        assert_allclose(np.unpackbits(flips, axis=1).mean(axis=0), 0.5, atol=0.03)


def test_a_million_cousins_all_have_their_own_keys():
    numbers, root = np.arange(1000, dtype=np.uint32), np.zeros((2, 1), np.uint32)
    low, high = descend(descend(root, numbers), numbers[:, None])
    keys = np.sort(high.astype(np.uint64) << 32 | low, axis=None)
    assert np.diff(keys).all()


def test_streams_repeat_and_differ_by_seed_and_by_name():
    def drawn(seed, name):
        stream = Stream(seed, name)
        return [stream.between() for _ in range(2000)]

    assert drawn(1, "a") == drawn(1, "a")
    streams = [drawn(seed, name) for seed in (0, 1, 2**63 - 1) for name in ("a", "b")]
    assert_allclose(np.corrcoef(streams), np.eye(6), atol=0.08)
    assert_allclose(np.mean(streams, axis=1), 0.5, atol=0.025)
