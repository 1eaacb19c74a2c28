"""Paints shapes and sparks as pixel art, into linear planes that hold only whole colours.

Each pixel takes the shape at its centre. Then it is cleaned as a pixel artist would clean it: no
hairs, a rim around the fire, and no pixel on its own.
"""

import numpy as np

from firesim.backend.arguments import ByteTable
from firesim.backend.kernel import inline, kernel
from firesim.media.palettes import Rgb
from firesim.renderer.style.shapes import Sketch
from firesim.renderer.style.toon import linear, paint

SPARKS = 4
FINEST = 6.0
SIMPLIFY = 1.2  # detail finer than a pixel would only be noise
PLUMP = 0.15  # pixels by which a silhouette is widened, so that its thin tips survive
LONGEST_HAIR = 3
CLEAR = 0
SIDES = (0, 1), (0, -1), (1, 0), (-1, 0)
AROUND = (*SIDES, (1, 1), (1, -1), (-1, 1), (-1, -1))


@inline
def neighbour(indices: ByteTable, y: int, x: int, number: int) -> int:
    """Reads a neighbour's index. Numbers 0 to 3 are the sides, and 4 to 7 the corners."""
    way, turned = 2 * (number & 1) - 1, number >> 1 & 1
    down, right = way * turned, way * (1 - turned)
    if number >= 4:
        down, right = down + right, right - down
    return int(np.int64(indices[y + down, x + right]))


@inline
def alike(indices: ByteTable, y: int, x: int, index: int, first: int) -> int:
    """How many of four neighbours have this index."""
    count = 0
    for number in range(first, first + 4):
        count += neighbour(indices, y, x, number) == index
    return count


@kernel
def merge_strays(indices: ByteTable) -> None:
    """A pixel with no neighbour of its colour takes the commonest colour on its four sides.

    On a group's rim, a corner's touch is enough. Each change leaves fewer sides between unlike
    pixels, so this ends. The outermost pixels are only read.
    """
    changed = True
    while changed:
        changed = False
        for y in range(1, indices.shape[0] - 1):
            for x in range(1, indices.shape[1] - 1):
                own = int(np.int64(indices[y, x]))
                if alike(indices, y, x, own, 0):
                    continue
                if 0 < alike(indices, y, x, CLEAR, 0) < 4 and alike(indices, y, x, own, 4):
                    continue
                most, best = 0, own
                for side in range(4):
                    other = neighbour(indices, y, x, side)
                    count = alike(indices, y, x, other, 0)
                    if count > most:
                        most, best = count, other
                indices[y, x], changed = best, True


def picture(sketches: list[Sketch], width: int, height: int, outline: bool) -> np.ndarray:
    numbers: dict[Rgb, int] = {}

    def number(color: Rgb) -> int:
        return numbers.setdefault(color, len(numbers) % 255 + 1)

    canvas = np.zeros((height + 2, width + 2), np.uint8)
    whole = canvas[1:-1, 1:-1]
    for shapes, sparks, tones, _, mask in sketches:
        plane = np.zeros((1, height, width), np.float32)
        for shape in shapes:
            paint(plane, shape, [number(shape.color)], PLUMP if shape.ink else 0, hard=True)
        indices = plane[0].astype(np.uint8)
        if mask is None:
            indices = _without_hairs(indices)
            pale = np.isin(
                indices, [number(color) for color in tones.fire if color not in tones.smoke]
            )
            indices[pale & _beside(indices == CLEAR, SIDES)] = number(tones.fire[0])
        if outline:
            indices[_beside(indices != CLEAR, SIDES) & (indices == CLEAR)] = number(tones.ink)
        np.copyto(whole, indices, where=(indices != CLEAR) & (mask is None or mask > 0.6))
        for x, y in sparks.centre[:2, sparks.radius > 0.4].T.astype(int).tolist():
            room = canvas[max(y - 1, 0) : y + 5, max(x - 1, 0) : x + 4]
            if 2 <= x < width - 2 and 2 <= y < height - 3 and not room.any():
                whole[y : y + 2, x] = number(tones.fire[min(1, len(tones.fire) - 1)])
    merge_strays(canvas)
    colors = np.zeros((4, 256), np.float32)
    for color, index in numbers.items():
        colors[:, index] = linear(color)
    return colors[:, whole]


def _without_hairs(indices: np.ndarray) -> np.ndarray:
    """Keeps what is two pixels thick, and what is joined to that by a short way."""
    solid = indices != CLEAR
    square = solid[1:, 1:] & solid[:-1, 1:] & solid[1:, :-1] & solid[:-1, :-1]
    kept = _beside(np.pad(square, ((0, 1), (0, 1))), ((0, 0), (0, 1), (1, 0), (1, 1)))
    for _ in range(LONGEST_HAIR):
        kept |= _beside(kept, AROUND) & solid
    return np.asarray(indices * kept)


def _beside(marked: np.ndarray, steps: tuple[tuple[int, int], ...]) -> np.ndarray:
    """Marks each pixel that one of these steps, down and right, reaches from a marked one."""
    padded, (height, width) = np.pad(marked, 1), marked.shape
    moved = [padded[1 - y : 1 - y + height, 1 - x : 1 - x + width] for y, x in steps]
    return np.asarray(np.logical_or.reduce(moved))
