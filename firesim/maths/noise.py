"""Computes static noise for the materials of props: gradient noise and Voronoi cells."""

from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import (
    Floats,
    Vec3,
    Words,
    floats,
    floor,
    fma,
    maximum,
    minimum,
    some,
    sqrt,
    vec3,
    where,
    words,
)
from firesim.maths.elementary import saturate

STRIDE_X, STRIDE_Y, STRIDE_Z = 0x8DA6B343, 0xD8163841, 0xCB1AB31F
GRADIENT_GAIN = 5.3 / 2.0**31  # gives the noise a spread of about 1
FAR_AWAY = 9.0  # cells


@inline
def scrambled(bits: Words) -> Words:
    return (bits ^ (bits >> 15)) * 0x2C1B3C6D


@inline
def cell_bits(x: Floats, y: Floats) -> Words:
    return scrambled(scrambled(words(x) * STRIDE_X + words(y) * STRIDE_Y))


@inline
def share_of(bits: Words) -> Floats:
    """Converts the highest bits to a number from 0 up to 1."""
    return floats(bits >> 8) * 2.0**-24


@inline
def _slope(bits: Words, x: Floats, y: Floats, z: Floats) -> Floats:
    bits = scrambled(bits)
    return fma(floats(bits), x, fma(floats(bits << 7), y, floats(bits << 14) * z))


@inline
def _edge(bits: Words, x: Floats, y: Floats, z: Floats, blend: Floats) -> Floats:
    near = _slope(bits, x, y, z)
    return fma(_slope(bits + STRIDE_X, x - 1.0, y, z) - near, blend, near)


@inline
def gradient_noise(point: Vec3) -> Floats:
    cell = floor(point)
    x, y, z = point.x - cell.x, point.y - cell.y, point.z - cell.z
    within = vec3(x, y, z)
    blend = within * within * fma(within, -2.0, 3.0)
    bits = words(cell.x) * STRIDE_X + words(cell.y) * STRIDE_Y + words(cell.z) * STRIDE_Z
    low, high = _edge(bits, x, y, z, blend.x), _edge(bits + STRIDE_Y, x, y - 1.0, z, blend.x)
    near, bits, z = fma(high - low, blend.y, low), bits + STRIDE_Z, z - 1.0
    low, high = _edge(bits, x, y, z, blend.x), _edge(bits + STRIDE_Y, x, y - 1.0, z, blend.x)
    return fma(fma(high - low, blend.y, low) - near, blend.z, near) * GRADIENT_GAIN


@inline
def resolved(size: Floats, blur: Floats) -> Floats:
    """1 for a feature that samples `blur` apart can show, down to 0 for one that would alias."""
    return saturate(2.0 - 2.5 * blur / size)


@subroutine
def fractal(point: Vec3, size: float, blur: Floats, octaves: int, gain: float) -> Floats:
    """Octaves of noise, from cells of `size` down. Those finer than `blur` are left out."""
    total, strength = floats(0.0), 1.0
    point, blur = point * (1.0 / size), blur * (1.0 / size)
    for _ in range(octaves):
        weight = saturate(fma(blur, -2.5, 2.0))
        if not some(weight > 0.0):
            break
        # Each octave is turned, so that their lattices do not line up.
        x, y, z = fma(point.x, 0.8, point.y * 0.6), fma(point.y, 0.8, point.x * -0.6), point.z
        point = vec3(fma(x, 0.8, z * 0.6), y, fma(z, 0.8, x * -0.6))
        total = fma(gradient_noise(point), weight * strength, total)
        point, blur, strength = fma(point, 2.1, 17.3), blur * 2.1, strength * gain
    return total


@inline
def grained(point: Vec3, stretch: float) -> Vec3:
    """Scales a point so that noise sampled there is `stretch` times longer along z."""
    return vec3(point.x, point.y, point.z * (1.0 / stretch))


@subroutine
def cells(x: Floats, y: Floats) -> tuple[Floats, Words]:
    """Voronoi cells of about unit size: roughly how far the border is, and the cell's own bits."""
    column, line = floor(x), floor(y)
    first, second, own = floats(FAR_AWAY), floats(FAR_AWAY), words(0)
    for neighbour in range(9):
        across, down = column + floats(neighbour % 3 - 1), line + floats(neighbour // 3 - 1)
        bits = cell_bits(across, down)
        dx, dy = across + share_of(bits) - x, down + share_of(bits << 12) - y
        distance = fma(dx, dx, dy * dy)
        second = minimum(second, maximum(first, distance))
        own, first = where(distance < first, bits, own), minimum(first, distance)
    return (sqrt(second) - sqrt(first)) * 0.5, own


@inline
def segments(along: Floats, bits: Words) -> tuple[Floats, Words]:
    """Cuts a line at uneven marks about 1 apart. Returns the nearest's distance, and a hash."""
    whole = floor(along + 0.5)
    mark = whole + fma(share_of(cell_bits(whole, floats(bits >> 8))), 0.8, -0.4)
    side = where(along < mark, -1.0, 1.0)
    other = whole + side
    other += fma(share_of(cell_bits(other, floats(bits >> 8))), 0.8, -0.4)
    distance = minimum((along - mark) * side, (other - along) * side)
    return distance, cell_bits(whole + minimum(side, 0.0), floats(bits >> 9))
