"""Chooses one palette for all frames of a GIF, and dithers their colours to its indices.

A pixel is packed into one word, 0xBBGGRR or CLEAR. Sums are whole numbers, so the choice repeats.
"""

import heapq
from typing import Annotated

import numpy as np

from firesim.backend.arguments import Bytes, ByteTable, IntArray, WordArray, layout
from firesim.backend.kernel import inline, kernel

CLEAR = 1 << 24
CLEAR_INDEX = 255
"""The last of a GIF's 256 indices draws nothing, which leaves this many for colours."""

# A GIF's pixel is there or not, and dithering that would turn glow and thin smoke into specks. So
# it is cut at one alpha: a low one for what is bright, as flame is, and a high one for the rest.
BRIGHT_CUT, DARK_CUT = 104, 200

Colors = Annotated[np.ndarray, layout(np.uint32, 2)]
Channels = Annotated[np.ndarray, layout(np.int32, 2)]
"""Red, green and blue by rows: `channels[channel, color]`."""

SAMPLES = 1 << 20  # pixels looked at, however long the clip
FLAT_SHARE = 0.01  # a colour that covers this much is a flat area, and is kept exactly
MOST_FLAT = 16
ROUNDS = 8

Moments = Annotated[np.ndarray, layout(np.int64, 2)]
"""For each group of colours, the weighted sums of red, green and blue, and then the weight."""

MIX = 8  # entries to a mix
STRENGTH_BITS = 4
FULL_STRENGTH = 1 << STRENGTH_BITS  # at which a mix makes up all that its entries fall short by
SLOT_BITS = 19  # mixes are remembered in this many slots, the newest to each


def packed(pixels: np.ndarray) -> np.ndarray:
    """RGB or straight RGBA as words. Colours keep their full brightness, so no edge is dark."""
    colors = np.empty(pixels.shape[:2], np.uint32)
    pack(pixels, colors)
    return colors


def unpacked(colors: np.ndarray) -> np.ndarray:
    return np.stack([colors & 255, colors >> 8 & 255, colors >> 16]).astype(np.int32)


@inline
def nearest(palette: Channels, red: int, green: int, blue: int) -> int:
    """The index of the closest colour. All are tried: in vectors, that beats any tree."""
    best = np.int32(0x7FFFFFFF)
    for index in range(palette.shape[1]):
        # numba widens every sum to 64 bits, of which a vector holds half as many.
        r = np.int32(palette[0, index] - red)
        g = np.int32(palette[1, index] - green)
        b = np.int32(palette[2, index] - blue)
        distance = np.int32(np.int32(r * r) + np.int32(g * g) + np.int32(b * b))
        best = min(best, np.int32(np.int32(distance << 8) | np.int32(index)))
    return int(best & 255)


@kernel
def pack(pixels: Bytes, colors: Colors) -> None:
    height, width, channels = pixels.shape
    for y in range(height):
        for x in range(width):
            red, green, blue = pixels[y, x, 0], pixels[y, x, 1], pixels[y, x, 2]
            colors[y, x] = red | green << 8 | blue << 16
        if channels == 4:
            for x in range(width):
                brightness = max(pixels[y, x, 0], pixels[y, x, 1], pixels[y, x, 2]) / 255
                if pixels[y, x, 3] < DARK_CUT - (DARK_CUT - BRIGHT_CUT) * brightness**3:
                    colors[y, x] = CLEAR


class Histogram:
    """A sample of a clip's pixels, spread evenly over its frames."""

    def __init__(self, area: int, frames: int) -> None:
        self._step = max(1, area * frames // SAMPLES)
        self._places = np.arange(0, area, self._step)
        self._random = np.random.default_rng(0)
        self._samples: list[np.ndarray] = []
        self._every: set[int] = set()  # all its colours, while a palette could hold them

    def take(self, colors: np.ndarray) -> None:
        # One pixel from anywhere in each stretch: a plain stride could keep to a few columns.
        places = self._places + self._random.integers(self._step, size=len(self._places))
        sample = colors.take(places, mode="wrap")
        self._samples.append(sample[sample != CLEAR])
        if len(self._every) <= CLEAR_INDEX:
            flat = colors.ravel()
            runs = np.append(flat[:1], flat[1:][flat[1:] != flat[:-1]])
            self._every.update(np.unique(runs[runs != CLEAR])[: CLEAR_INDEX + 1].tolist())

    def palette(self, most: int = CLEAR_INDEX) -> np.ndarray:
        """At most `most` rows of uint8 RGB, darkest first."""
        colors, counts = np.unique(np.concatenate(self._samples), return_counts=True)
        if len(self._every) <= most:  # pixel art keeps even a colour that the sample missed
            colors = np.array(sorted(self._every), np.uint32)
        channels = unpacked(colors) if len(colors) else np.zeros((3, 1), np.int32)
        if len(colors) > most:
            channels = _representatives(channels, counts, most)
        brightness = 2 * channels[0] + 5 * channels[1] + channels[2]
        return np.asarray(channels.T[np.argsort(brightness, kind="stable")], np.uint8)


def _representatives(channels: np.ndarray, counts: np.ndarray, most: int) -> np.ndarray:
    """Picks colours by k-means, started by splitting. The flat colours are kept exactly."""
    commonest = np.argsort(-counts, kind="stable")[: min(MOST_FLAT, most // 4)]
    flat = channels[:, commonest[counts[commonest] >= FLAT_SHARE * counts.sum()]]
    # The power keeps a wide dim glow from taking the colours that small bright flames need.
    weights = (16 * counts**0.7).astype(np.int64)
    free = most - flat.shape[1]
    palette = np.ascontiguousarray(np.hstack([_split(channels, weights, free), flat]), np.int32)
    for _ in range(ROUNDS):
        moments = np.zeros((most, 4), np.int64)
        gather(channels, weights, palette, moments)
        used = np.flatnonzero(moments[:free, 3])
        palette[:, used] = np.rint(moments[used, :3] / moments[used, 3:]).T
    return palette


def _split(channels: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """The means of `count` groups, made by cutting the one of most error across its widest axis."""
    groups: list[tuple[float, int, int, np.ndarray, np.ndarray]] = []

    def add(members: np.ndarray) -> None:
        values, weight = channels[:, members], weights[members]
        weighted, total = values * weight, weight.sum()
        mean = weighted.sum(axis=1) / total
        errors = (weighted * values).sum(axis=1) - total * mean * mean
        heapq.heappush(groups, (-errors.sum(), members[0], errors.argmax(), mean, members))

    add(np.arange(len(weights)))
    while len(groups) < count:
        _, _, axis, mean, members = heapq.heappop(groups)
        below = channels[axis, members] <= mean[axis]
        add(members[below])
        add(members[~below])
    return np.stack([np.rint(mean) for _, _, _, mean, _ in groups], axis=1)


@kernel
def gather(channels: Channels, weights: IntArray, palette: Channels, moments: Moments) -> None:
    """Add each colour to the moments of the palette entry nearest to it."""
    for color in range(len(weights)):
        index = nearest(palette, channels[0, color], channels[1, color], channels[2, color])
        for channel in range(3):
            moments[index, channel] += weights[color] * channels[channel, color]
        moments[index, 3] += weights[color]


class Ditherer:
    """Turns colours into palette indices by pattern dithering.

    Each colour is matched by a mix of palette entries whose mean is close to it, and a fixed
    pattern picks one of them for each pixel. So an index depends on the pixel's colour and place
    alone: what is still does not flicker, and a colour that is in the palette is not dithered at
    all.
    """

    def __init__(self, palette: np.ndarray, strength: int = FULL_STRENGTH) -> None:
        """`palette` has rows of RGB, darkest first."""
        # Repeating the last colour up to 256 leaves the search no odd end, and wins it no tie.
        whole = np.pad(palette, ((0, 256 - len(palette)), (0, 0)), mode="edge")
        self._palette = np.ascontiguousarray(whole.T, np.int32)
        self._strength = strength
        self._keys = np.full(1 << SLOT_BITS, CLEAR, np.uint32)
        self._mixes = np.empty((1 << SLOT_BITS, MIX), np.uint8)

    def indices(self, colors: np.ndarray, left: int, top: int) -> np.ndarray:
        """For a part of a frame that begins at (left, top)."""
        indices = np.empty(colors.shape, np.uint8)
        dither(colors, left, top, self._palette, self._strength, self._keys, self._mixes, indices)
        return indices


@inline
def threshold(x: int, y: int) -> int:
    """A fixed pattern of 0..255, with little but high frequencies: the R2 sequence in 256ths."""
    return (146 * x + 193 * y) & 255


@inline
def find_mix(palette: Channels, strength: int, color: int, mixes: ByteTable, slot: int) -> None:
    """Each entry is the nearest to the colour plus what the entries before it fell short by."""
    red, green, blue = color & 255, color >> 8 & 255, color >> 16
    r, g, b = red, green, blue
    for count in range(MIX):
        index = nearest(palette, r, g, b)
        r = min(max(red + ((r - palette[0, index]) * strength >> STRENGTH_BITS), -64), 320)
        g = min(max(green + ((g - palette[1, index]) * strength >> STRENGTH_BITS), -64), 320)
        b = min(max(blue + ((b - palette[2, index]) * strength >> STRENGTH_BITS), -64), 320)
        place = count  # kept sorted by brightness, so that the pattern spreads light evenly
        while place > 0 and mixes[slot, place - 1] > index:
            mixes[slot, place] = mixes[slot, place - 1]
            place -= 1
        mixes[slot, place] = index


@kernel
def dither(
    colors: Colors,
    left: int,
    top: int,
    palette: Channels,
    strength: int,
    keys: WordArray,
    mixes: ByteTable,
    indices: ByteTable,
) -> None:
    for y in range(colors.shape[0]):
        for x in range(colors.shape[1]):
            color = colors[y, x] & 0xFFFFFFFF
            if color == CLEAR:
                indices[y, x] = CLEAR_INDEX
                continue
            slot = (color * 0x9E3779B1 & 0xFFFFFFFF) >> (32 - SLOT_BITS)
            if keys[slot] != color:
                keys[slot] = color
                find_mix(palette, strength, color, mixes, slot)
            indices[y, x] = mixes[slot, threshold(left + x, top + y) * MIX >> 8]
