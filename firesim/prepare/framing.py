"""Finds the framing that holds what can be seen of an effect, from small pictures of it."""

from collections.abc import Iterable, Sequence

import numpy as np

from firesim.prepare.prepass import Prepass
from firesim.renderer.draw.camera import Framing
from firesim.scene import Scene, resolve

Box = tuple[int, int, int, int]  # left, top, and one past the right and the bottom

SIDE = 192  # pixels of each picture
# How many moments a fit looks at. What burns steadily looks much the same at each.
STEADY_MOMENTS, CHANGING_MOMENTS, MOST_MOMENTS = 5, 32, 64
MOST_TRIES = 6
INVISIBLE = 0.06  # of white or of full cover
STRAYS = 0.004  # the share of what shows that may lie beyond each side


def visible_box(levels: np.ndarray, most: float = 0) -> Box | None:
    """Finds the box around what shows, less strays. `most` is how much shows at other moments."""
    shown = np.maximum(levels - INVISIBLE, 0).astype(float)
    spare = STRAYS * max(shown.sum(), most)
    if shown.sum() <= 2 * spare:
        return None
    across, down = shown.sum(axis=0).cumsum(), shown.sum(axis=1).cumsum()
    left, top = (int(line.searchsorted(spare, "right")) for line in (across, down))
    right, bottom = (int(line.searchsorted(line[-1] - spare)) + 1 for line in (across, down))
    return left, top, right, bottom


def camera_framing(prepass: Prepass, width: int, height: int) -> Framing:
    """Frames the preset's view at another size, by the same centre and height or by a fit.

    A fit covers the whole clip, whatever is asked for, so that a still and any frames agree.
    """
    preset, scene = prepass.preset, resolve(prepass.preset)
    if not scene.is_fitted or preset.plate.file:  # a plate has a framing of its own
        return Framing(width, height, height / preset.image.height)
    time, count = preset.time, STEADY_MOMENTS if _is_steady(scene) else CHANGING_MOMENTS
    wait = 0 if time.loop else preset.adjust.start
    first, span = scene.warmup + wait, time.duration - wait
    times = [first + span * (step + 0.5) / count for step in range(count)]
    times += [scene.warmup + time.at] if time.at > time.duration else []
    tight = fitted(prepass, times, width, height, margin=0)
    return tight._replace(zoom=tight.zoom * (1 - 2 * preset.camera.margin), contained=False)


def fitted(
    prepass: Prepass, times: Sequence[float], width: int, height: int, margin: int
) -> Framing:
    """The framing that holds nearly all the light and smoke of these moments.

    It starts from twice the preset's view, and moves in or out until the effect fills it.
    """
    image, count = prepass.preset.image, min(len(times), MOST_MOMENTS)
    times = [times[round(index)] for index in np.linspace(0, len(times) - 1, count)]
    view = Framing(SIDE, SIDE, SIDE / (2 * max(image.width, image.height)))
    best = Framing(width, height, height / image.height)
    for _ in range(MOST_TRIES):
        box = _union(prepass.pictures(times, view))
        if box is None:
            break
        left, top, right, bottom = box
        x = view.x + (left + right - SIDE) / 2 / view.zoom
        y = view.y + (top + bottom - SIDE) / 2 / view.zoom
        wide, tall = (right - left + 2) / view.zoom, (bottom - top + 2) / view.zoom
        zoom = min(max(width - 2 * margin, 1) / wide, max(height - 2 * margin, 1) / tall)
        best = Framing(width, height, zoom, x, y, contained=True)
        is_cut = min(left, top, SIDE - right, SIDE - bottom) < 2
        if not is_cut and max(right - left, bottom - top) > SIDE / 5:
            break
        view = Framing(SIDE, SIDE, SIDE / (max(wide, tall) * (4 if is_cut else 1.5)), x, y)
    return best


def _union(moments: Iterable[np.ndarray]) -> Box | None:
    pictures = [picture[..., 3] / np.float32(255) for picture in moments]
    most = max(float(np.maximum(levels - INVISIBLE, 0).sum()) for levels in pictures)
    boxes = np.array([box for levels in pictures if (box := visible_box(levels, most / 4))])
    if not len(boxes):
        return None
    left, top, _, _ = boxes.min(axis=0).tolist()
    _, _, right, bottom = boxes.max(axis=0).tolist()
    return left, top, right, bottom


def _is_steady(scene: Scene) -> bool:
    """Whether the camera stands still, and nothing bursts, moves, or comes and goes elsewhere."""
    preset, emitters = scene.preset, scene.preset.emitters.values()
    return not (
        len(scene.parts) > 1
        or preset.camera.orbit
        or any(table.keyframes for _, table in preset.tables())
        or any(one.burst.high or one.parent or one.move for one in emitters)
        or any((one.start or one.stop) and not one.image for one in emitters)
    )
