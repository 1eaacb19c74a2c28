"""Chooses the moments at which a moving camera's view of the props is drawn in full.

They lie on a grid of time, so a frame has the same key views whichever others are rendered.
"""

import itertools
import math

import numpy as np

from firesim.renderer.draw.camera import Camera, Framing, camera
from firesim.scene import Scene

LONGEST = 2 / 3  # seconds between keys
HALVINGS = 3  # a quicker camera gets keys at half of that, and so on
FURTHEST = 0.11  # picture heights that the view may move between keys: an orbit of about 4 degrees
DETOUR = 1.05  # how much longer than the straight way between them its path may be


def keys_about(scene: Scene, framing: Framing, seconds: float) -> list[tuple[float, float]]:
    """Returns the times of the keys on each side, with their weights; none if no keys will do."""
    preset, period = scene.preset, scene.preset.time.period
    now = camera(preset, framing, seconds)
    longest = period / math.ceil(period / LONGEST) if period else LONGEST
    for span in (longest / 2**count for count in range(HALVINGS + 1)):
        step = math.floor(round((seconds - scene.warmup) / span, 6))
        times = [scene.warmup + (step + later) * span for later in (0, 1)]
        before, after = (camera(preset, framing, time) for time in times)
        gone, left, whole = _distance(before, now), _distance(now, after), _distance(before, after)
        if 0 < whole <= FURTHEST and gone + left <= DETOUR * whole:
            late = round(gone / (gone + left), 6)
            return [(times[0], 1 - late), (times[1] if late else times[0], late)]
    return []


def _distance(one: Camera, other: Camera) -> float:
    """The furthest that a corner of the view moves, in picture heights."""
    moves = np.linalg.norm(_corners(one) - _corners(other), axis=1)
    return float(moves.max()) * one.scale / one.canvas.height


def _corners(view: Camera) -> np.ndarray:
    """In the world, at a picture's height in front of the target and behind it."""
    width, height = view.canvas.width, view.canvas.height
    sides = (-view.x, width - view.x), (view.y - height, view.y), (-height, height)
    corners = np.array(list(itertools.product(*sides))) / view.scale
    corners[:, :2] *= 1 - corners[:, 2:] * view.inverse_depth
    places: np.ndarray = corners @ np.array([view.right, view.up, view.back]) + view.target
    return places
