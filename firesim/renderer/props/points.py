"""Defines the props' buffers: the points that materials work on, and what each pixel keeps."""

from collections.abc import Callable

from firesim.backend.arguments import Buffer, FloatField, VectorField, WordField
from firesim.backend.kernel import inline
from firesim.backend.lanes import LANES, Floats, Vec3, vec3
from firesim.maths.elementary import exp

RELIEF_ONLY, WHOLE = 1, 3  # look-ups of a material: for a vertex, and for a sample with its slopes


class Points(Buffer):
    place: VectorField
    normal: VectorField
    pattern: VectorField
    color: VectorField  # a tint, which the material turns into the albedo
    burn: FloatField
    heat: FloatField  # the hearth's, which the material turns into the surface's own
    bark: FloatField
    scale: FloatField  # world units to a unit of the pattern
    blur: FloatField  # the gap between neighbouring points, in the pattern
    height: FloatField  # of the relief, in the pattern
    # Only samples have the rest.
    tangent: VectorField
    step_u: VectorField  # in the pattern: half of `blur` along the tangent, and across it
    step_v: VectorField
    height_u: FloatField  # a step away
    height_v: FloatField
    gloss: FloatField


@inline
def looked_up(points: Points, row: int, tap: int) -> Vec3:
    """Where in the pattern a look-up falls. The last, tap 0, is the point itself."""
    if tap == 0:
        return points.pattern[row]
    return points.pattern[row] + (points.step_u[row] if tap == 1 else points.step_v[row])


@inline
def put_height(points: Points, row: int, tap: int, height: Floats) -> None:
    if tap == 0:
        points.height[row] = height
    elif tap == 1:
        points.height_u[row] = height
    else:
        points.height_v[row] = height


def material(
    sample: Callable[[Points, int, Vec3, Floats, bool], Floats],
) -> Callable[[Points, int, int, int], None]:
    """Wraps a material in the loop over points and taps, ready to be a kernel.

    `sample` returns the relief's height at a place in the pattern. When its last argument is true
    the place is the point itself, and it also calls `put_surface`.
    """
    inline(sample)

    def loop(points: Points, taps: int, first: int, last: int) -> None:
        for row in range(first, last, LANES):
            for tap in range(taps - 1, -1, -1):
                at, shades = looked_up(points, row, tap), tap == 0 and taps == WHOLE
                put_height(points, row, tap, sample(points, row, at, points.blur[row], shades))

    loop.__module__, loop.__name__ = sample.__module__, sample.__name__
    return loop


@inline
def put_surface(points: Points, row: int, albedo: Vec3, gloss: Floats, heat: Floats) -> None:
    points.color[row] = albedo
    points.gloss[row] = gloss
    points.heat[row] = heat


@inline
def exp3(powers: Vec3) -> Vec3:
    return vec3(exp(powers.x), exp(powers.y), exp(powers.z))


class Light(Buffer):
    """A frame is steady + fire * sum(share * lamp's surge) + glow * the embers' breath."""

    steady: VectorField  # of the suns and the sky
    fire: VectorField  # with every lamp at its usual power
    glow: VectorField  # of embers, and what they light
    coverage: FloatField


class Surfaces(Light):
    """A sample, or the mean of a pixel's. A pixel's place and depth are its nearest sample's."""

    albedo: VectorField
    normal: VectorField
    place: VectorField
    depth: FloatField
    blur: FloatField  # a pixel's radius of defocus


class Shares(Buffer):
    """Each lamp's part in a pixel's firelight, a byte a lamp, and the phase of its embers."""

    low: WordField
    high: WordField
    phase: FloatField
