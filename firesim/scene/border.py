"""Turns `shape = "frame"` into a path that runs round the picture."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING

from firesim.preset.emitter import Emitter
from firesim.preset.schema import Preset
from firesim.preset.values import Vector

if TYPE_CHECKING:
    pass
from firesim.scene.titles import multiplied

UNIT_LENGTH = 1000  # of a frame's outline, for which its emitter's births are stated
CORNER_PIECES = 8


def has_frame(preset: Preset) -> bool:
    return any(emitter.shape == "frame" for emitter in preset.emitters.values())


def framed(preset: Preset) -> Preset:
    """Turns each frame into a path."""
    frames = {name: one for name, one in preset.emitters.items() if one.shape == "frame"}
    paths = {name: _as_path(emitter, preset) for name, emitter in frames.items()}
    return preset.replace(emitters=preset.emitters | paths) if paths else preset


def _as_path(emitter: Emitter, preset: Preset) -> Emitter:
    """A rectangle with round corners, `extent` smaller than the view, running anticlockwise."""
    image, scale = preset.image, preset.camera.at_time(0).scale
    x = max(image.width / scale - emitter.extent.x, 1) / 2
    y = max(image.height / scale - emitter.extent.y, 1) / 2
    radius, path = min(emitter.radius, x, y), []
    for quarter, (right, up) in enumerate([(1, 1), (-1, 1), (-1, -1), (1, -1)]):
        for piece in range(CORNER_PIECES + 1):
            angle = (quarter + piece / CORNER_PIECES) * math.pi / 2
            across = right * (x - radius) + radius * math.cos(angle)
            path.append(Vector(across, up * (y - radius) + radius * math.sin(angle)))
    path.append(path[0])
    length = sum(math.dist(*ends) for ends in pairwise(path))
    emitter = emitter.replace(shape="path", path=tuple(path))
    return multiplied(emitter, length / UNIT_LENGTH, preset.time.period)
