"""Chooses one palette for all frames. Its sums are whole numbers, so the choice repeats."""

import heapq
from typing import Annotated

import numpy as np

from firesim.backend.arguments import IntArray, layout
from firesim.backend.kernel import kernel
from firesim.palette.colors import CLEAR, CLEAR_INDEX, Channels, nearest, unpacked

SAMPLES = 1 << 20  # pixels looked at, however long the clip
FLAT_SHARE = 0.01  # a colour that covers this much is a flat area, and is kept exactly
MOST_FLAT = 16
ROUNDS = 8

Moments = Annotated[np.ndarray, layout(np.int64, 2)]
"""For each group of colours, the weighted sums of red, green and blue, and then the weight."""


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
