"""Finds the framing that holds all that can be seen of an effect, from small renders of it."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from firesim.preset.schema import Image
from firesim.renderer.draw.camera import Framing

Box = tuple[int, int, int, int]  # left, top, and one past the right and the bottom

SURVEY = 192  # pixels a side
MOST_SAMPLES = 64
MOST_SURVEYS = 6
INVISIBLE = 0.06  # of white or of full cover
STRAYS = 0.004  # the share of what shows that may lie beyond each side


def samples(times: Sequence[float]) -> Sequence[float]:
    count = min(len(times), MOST_SAMPLES)
    return [times[round(index)] for index in np.linspace(0, len(times) - 1, count)]


def visible_box(levels: np.ndarray, most: float = 0) -> Box | None:
    """`most` is how much shows at other moments, beside which all this may be a few strays."""
    shown = np.maximum(levels - INVISIBLE, 0).astype(float)
    spare = STRAYS * max(shown.sum(), most)
    if shown.sum() <= 2 * spare:
        return None
    across, down = shown.sum(axis=0).cumsum(), shown.sum(axis=1).cumsum()
    left, top = (int(line.searchsorted(spare, "right")) for line in (across, down))
    right, bottom = (int(line.searchsorted(line[-1] - spare)) + 1 for line in (across, down))
    return left, top, right, bottom


def fitted(
    survey: Callable[[Framing], Iterable[np.ndarray]],
    image: Image,
    width: int,
    height: int,
    margin: int,
) -> Framing:
    """Starts from twice the preset's view, and moves in or out until the effect fills it."""
    view = Framing(SURVEY, SURVEY, SURVEY / (2 * max(image.width, image.height)))
    best = Framing(width, height, height / image.height)
    for _ in range(MOST_SURVEYS):
        box = _union(survey(view))
        if box is None:
            break
        left, top, right, bottom = box
        x = view.x + (left + right - SURVEY) / 2 / view.zoom
        y = view.y + (top + bottom - SURVEY) / 2 / view.zoom
        wide, tall = (right - left + 2) / view.zoom, (bottom - top + 2) / view.zoom
        zoom = min(max(width - 2 * margin, 1) / wide, max(height - 2 * margin, 1) / tall)
        best = Framing(width, height, zoom, x, y, contained=True)
        is_cut = min(left, top, SURVEY - right, SURVEY - bottom) < 2
        if not is_cut and max(right - left, bottom - top) > SURVEY / 5:
            break
        view = Framing(SURVEY, SURVEY, SURVEY / (max(wide, tall) * (4 if is_cut else 1.5)), x, y)
    return best


def _union(survey: Iterable[np.ndarray]) -> Box | None:
    pictures = [picture[..., 3] / np.float32(255) for picture in survey]
    most = max(float(np.maximum(levels - INVISIBLE, 0).sum()) for levels in pictures)
    boxes = np.array([box for levels in pictures if (box := visible_box(levels, most / 4))])
    if not len(boxes):
        return None
    (left, top), (right, bottom) = (
        boxes[:, :2].min(axis=0).tolist(),
        boxes[:, 2:].max(axis=0).tolist(),
    )
    return left, top, right, bottom
