"""Draws each random value as a hash of a particle's key and a named slot.

Nothing is drawn in sequence, so threads, frame rates and other emitters cannot change a value.
"""

import zlib

from firesim.backend.kernel import inline
from firesim.backend.lanes import Floats, Vec3, Words, floats, floor, fma, vec3, words

Key = tuple[Words, Words]  # 64 bits, in two halves
GOLDEN = 0x9E3779B9


def slot(name: str) -> int:
    """Numbers a named slot. Its owner may also use the few numbers after it."""
    return zlib.crc32(name.encode(errors="surrogatepass"))


@inline
def mix(bits: Words) -> Words:
    """A bijection in which each input bit flips each output bit half the time."""
    bits = (bits ^ (bits >> 16)) * 0x21F0AAAD
    bits = (bits ^ (bits >> 15)) * 0x735A2D97
    return bits ^ (bits >> 15)


@inline
def hashed(key: Key, address: Words) -> Words:
    return mix(mix(key[0] + address * GOLDEN) ^ key[1])


@inline
def descend(key: Key, label: Words) -> Key:
    """Derives a child's key from its parent's key and a label."""
    low = hashed(key, label)
    return low, mix(key[1] + mix(low ^ key[0]))


@inline
def uniform(key: Key, address: int) -> Floats:
    """Draws a number from 0 up to 1."""
    return floats(hashed(key, words(address)) >> 8) * 2.0**-24


@inline
def uniform3(key: Key, address: int) -> Vec3:
    return vec3(uniform(key, address), uniform(key, address + 1), uniform(key, address + 2))


@inline
def scatter(key: Key, address: int, cell: Floats) -> Vec3:
    """A vector with axes from -1 to 1, new at each whole `cell`."""
    bits = hashed(key, words(cell) + address)
    tenths = vec3(floats(bits & 1023), floats((bits >> 10) & 1023), floats(bits >> 22))
    return fma(tenths, 2.0 / 1023.0, -1.0)


@inline
def wander(key: Key, address: int, cells: Floats) -> Vec3:
    """`scatter`, joined by straight lines. Each key starts at its own place within a cell."""
    place = cells + floats(key[0] >> 8) * 2.0**-24
    cell = floor(place)
    before = scatter(key, address, cell)
    return fma(scatter(key, address, cell + 1.0) - before, place - cell, before)


class Stream:
    """Numbers in sequence (SplitMix64), for baking tables. numpy's take 15 ms to import."""

    def __init__(self, seed: int, name: str) -> None:
        self._state = seed
        self._state = self.bits() ^ slot(name)

    def bits(self) -> int:
        every = 2**64 - 1
        self._state = bits = (self._state + 0x9E3779B97F4A7C15) & every
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & every
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & every
        return bits ^ bits >> 31

    def between(self, low: float = 0.0, high: float = 1.0) -> float:
        return low + (high - low) * self.bits() / 2**64
