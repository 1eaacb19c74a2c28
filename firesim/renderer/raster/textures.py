"""Stores sprite images as mip-mapped cells, and samples them with filtering.

Every cell of every level is stored apart and clamped at its own edge, so cells cannot bleed.
"""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Index, IntTable, WordColumns
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import (
    Floats,
    Vec3,
    Words,
    floats,
    floor,
    fma,
    gather,
    minimum,
    vec3,
    words,
)
from firesim.effect.compile import Effect
from firesim.maths.elementary import clamp

LEVELS = 15  # rows of `Textures.levels` to a texture; the 1x1 level fills those left over
START, WIDTH, HEIGHT, FILTERED, COLUMNS = range(5)


class Textures(NamedTuple):
    texels: WordColumns  # red | green << 16, and blue | alpha << 16; premultiplied
    levels: IntTable


def textures(atlases: Sequence[np.ndarray], nearest: Container[int] = ()) -> Textures:
    """Each atlas is (cells, height, width, 4): premultiplied floats from 0 to 1.

    Those whose numbers are in `nearest` are not filtered.
    """
    packed, levels, start = [np.zeros((1, 2), np.uint32)], [], 1
    for number, atlas in enumerate(atlases):
        cells = atlas
        for level in range(LEVELS):
            if level == 0 or cells.shape[1:3] != (1, 1):
                cells = halved(halved(cells, 1), 2) if level else cells
                packed.append(
                    np.rint(cells * 65535).astype("<u2", order="C").view("<u4").reshape(-1, 2)
                )
                place, start = (start, cells.shape[2], cells.shape[1]), start + len(packed[-1])
            levels.append((*place, number not in nearest))
    table = np.array(levels, np.int64).reshape(-1, COLUMNS)
    return Textures(np.ascontiguousarray(np.concatenate(packed).T), table)


def unfiltered(effect: Effect) -> set[int]:
    sprites = ((one.look.texture, one.emitter.sprite) for one in effect.sources.values())
    return {texture for texture, sprite in sprites if sprite and sprite.filter == "nearest"}


def silhouettes(effect: Effect) -> list[np.ndarray]:
    """The atlases without their colours: every channel holds how much of a texel shows."""
    shapes = list(effect.atlases)
    for source in effect.sources.values():
        if (texture := source.look.texture) >= 0:
            channels = shapes[texture][..., : 4 if source.look.covers else 3]
            shapes[texture] = channels.max(axis=3, keepdims=True).repeat(4, axis=3)
    return shapes


def halved(cells: np.ndarray, axis: int) -> np.ndarray:
    """Area averages at half the size, rounded up, along one axis."""
    size = cells.shape[axis]
    lines = np.moveaxis(cells, axis, -1)
    if size % 2 == 0:
        means: np.ndarray = (lines[..., ::2] + lines[..., 1::2]) / 2
    else:
        edges = np.linspace(0, size, size // 2 + 2)
        shares = np.diff(np.clip(edges[:, None] - np.arange(size), 0, 1), axis=0) / edges[1]
        means = lines @ shares.T.astype(np.float32)
    return np.moveaxis(means, -1, axis)


@inline
def texel(texels: np.ndarray, index: Words) -> tuple[Vec3, Floats]:
    warm, cool = gather(texels, 0, index), gather(texels, 1, index)
    return vec3(floats(warm & 0xFFFF), floats(warm >> 16), floats(cool & 0xFFFF)), floats(
        cool >> 16
    )


@subroutine
def bilinear(
    images: Textures, level: Index, cell: Index, u: Floats, v: Floats
) -> tuple[Vec3, Floats]:
    """`u` and `v` run from -1 to 1 across and down the cell."""
    width, height = images.levels[level, WIDTH], images.levels[level, HEIGHT]
    start = images.levels[level, START] + cell * width * height
    x = clamp((u + 1.0) * 0.5 * width - 0.5, 0.0, width - 1)
    y = clamp((v + 1.0) * 0.5 * height - 0.5, 0.0, height - 1)
    if not images.levels[level, FILTERED]:
        x, y = floor(x + 0.5), floor(y + 0.5)
    color, alpha = vec3(0.0, 0.0, 0.0), floats(0.0)
    for corner in range(4):
        column = minimum(words(x) + (corner & 1), width - 1)
        line = minimum(words(y) + (corner >> 1), height - 1)
        share = x - floor(x) if corner & 1 else 1.0 - (x - floor(x))
        share *= (y - floor(y) if corner >> 1 else 1.0 - (y - floor(y))) * (1.0 / 65535.0)
        found, covered = texel(images.texels, line * width + column + start)
        color, alpha = fma(found, share, color), fma(covered, share, alpha)
    return color, alpha
