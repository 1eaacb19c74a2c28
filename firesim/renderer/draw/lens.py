"""A thin lens: a depth in; the radius of the disc that a point there is spread over, out."""

from firesim.backend.arguments import Record
from firesim.backend.kernel import inline
from firesim.backend.lanes import Floats, absolute, floats, fma, minimum

NEAREST_BLUR = 1.5  # times the blur at infinity, for what is close to the lens
SOFT_DISC = 2.5  # the squared radius of a soft dot that is spread as widely as a unit disc


class Lens(Record):
    blur: float  # the radius at infinity, in pixels
    focus: float  # the depth that is sharp
    inverse_depth: float  # 1 / the eye's distance from the target


@inline
def blur_radius(lens: Lens, depth: Floats) -> Floats:
    out = (depth - lens.focus) * lens.inverse_depth / fma(depth, -lens.inverse_depth, 1.0)
    return minimum(absolute(out), NEAREST_BLUR) * lens.blur


@inline
def splat_blur(lens: Lens, depth: Floats) -> Floats:
    """What to add to a splat's squared radius."""
    if not lens.blur > 0.0:
        return floats(0.0)
    radius = blur_radius(lens, depth)
    return radius * radius * SOFT_DISC
