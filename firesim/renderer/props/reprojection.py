"""Makes a moving camera's view of the props from two key views, one on each side of it.

The keys' depths are carried forward, to find the surface at each pixel. That surface is then looked
up in both keys, and its light is blended from those that see it.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Columns, Record
from firesim.backend.kernel import inline, kernel, subroutine
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    Words,
    absolute,
    floats,
    floor,
    fma,
    gather,
    gather_pairs,
    lane,
    lane_numbers,
    maximum,
    minimum,
    read,
    some,
    sqrt,
    store,
    vec3,
    where,
    words,
)
from firesim.backend.threads import Pool
from firesim.maths.elementary import clamp
from firesim.maths.vector import mixed
from firesim.renderer.draw.camera import (
    Camera,
    Framing,
    blur_radius,
    camera,
    on_sight_line,
    project,
)
from firesim.renderer.props.points import Light
from firesim.renderer.props.screen_space import depth_of, inverted
from firesim.renderer.props.shadow_maps import next_tap
from firesim.renderer.raster.depth import FAR, NEAR, NOTHING, PLANES, SHARE, DepthBuffer
from firesim.renderer.raster.film import COVERAGE, Film, Planes
from firesim.scene import Scene

LONGEST = 2 / 3  # seconds between keys
HALVINGS = 3  # a quicker camera gets keys at half of that, and so on
FURTHEST = 0.11  # picture heights that the view may move between keys: an orbit of about 4 degrees
DETOUR = 1.05  # how much longer than the straight way between them its path may be

WIDEST_GAP = 8  # doublings of the distance at which a pixel that no key sees seeks a neighbour
TAPS, ALIKE = 12, 0.5  # depth is blurred among surfaces whose blur differs by less than this share
HIDING = 20.0, 35.0  # pixels of depth by which what hides a surface is nearer; more for its blur
DOUBTFUL = 0.01  # scales a key's weight beside what hides, again behind it, and again out of view
FEATHER = 32.0  # pixels over which a key fades out at its edges
NEARBY = 100.0  # pixels of depth, within which surfaces are best told apart
SOFT = 2.0  # pixels of blur, from which two taps a side serve
CRISPNESS = 1.6  # times the cubic's bend, which makes up for blending two keys
DARKEST = 0.75  # of its darker neighbour, or a glint would have a black ring


def keys_about(scene: Scene, framing: Framing, seconds: float) -> list[tuple[float, float]]:
    """Returns the times of the keys on each side, with their weights; none if no keys will do.

    They lie on a grid of time, so a frame has the same key views whichever others are rendered.
    """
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


class Source(Record):
    camera: Camera
    weight: float
    softness: float  # the unit of its depths
    backdrop: float  # the depth at which the sky is taken to be


class KeyView(NamedTuple):
    source: Source
    film: Planes  # the props alone, as they are lit now
    depths: Planes


def key_view(camera: Camera, weight: float, film: Film, depth: DepthBuffer) -> KeyView:
    furthest = depth.near.min(initial=0, where=depth.near > NOTHING)
    backdrop = furthest - camera.canvas.width / camera.scale
    source = Source(camera=camera, weight=weight, softness=1 / depth.sharpness, backdrop=backdrop)
    return KeyView(source, film.planes, depth.surfaces.planes)


@kernel
def carry_depths(key: Source, planes: Planes, camera: Camera, carried: Columns) -> None:
    """Keeps the nearest depth that lands about each corner of the camera's pixels."""
    width, height = camera.canvas.width, camera.canvas.height
    for y in range(height):
        for x in range(0, width, LANES):
            depth = read(planes, (NEAR * planes.shape[1] + y) * planes.shape[2] + x) * key.softness
            across, depth = floats(lane_numbers() + x) + 0.5, maximum(depth, key.backdrop)
            at = project(camera, on_sight_line(key.camera, across, floats(y) + 0.5, depth))[0]
            column, line = words(clamp(at.x + 0.5, 0, width)), words(clamp(at.y + 0.5, 0, height))
            lands = (minimum(at.x, at.y) > -0.5) & (maximum(at.x - width, at.y - height) < 0.5)
            depth = where(lands & (at.z * camera.inverse_depth < 1.0), at.z, NOTHING)
            for one in range(min(LANES, width - x)):
                spot = lane(line, one), lane(column, one)
                carried[spot] = max(carried[spot], lane(depth, one))


@inline
def surface_at(carried: Columns, x: int, y: int) -> Floats:
    """Returns the depth that was carried to each pixel, or else to its neighbours."""
    depth = floats(NOTHING)
    for doubling in range(WIDEST_GAP):
        reach, found = (1 << doubling) - 1, floats(NOTHING)
        for corner in range(4):
            line = min(y + 1 + reach, len(carried) - 1) if corner & 1 else max(y - reach, 0)
            column = lane_numbers() + (x + 1 + reach if corner & 2 else x - reach)
            found = maximum(gather(carried, line, column), found)
        depth = where(depth > NOTHING, depth, found)
        if not some(depth <= NOTHING):
            break
    return where(depth > NOTHING, depth, 0.0)


@inline
def blurred(camera: Camera, carried: Columns, x: int, y: int, depth: Floats) -> Floats:
    """Blurs depth as the lens does. Light that is blurred would tear at a sharp change of speed."""
    lens, spoke = camera.lens, vec3(1.0, 0.0, 0.0)
    radius, own = blur_radius(lens, depth), inverted(lens, depth)
    alike, total, count = radius * ALIKE / (lens.blur * lens.inverse_depth), own, floats(1.0)
    for tap in range(TAPS if some(radius > SOFT) else 0):
        spoke, reach = next_tap(spoke), radius * sqrt(floats(tap + 1) * (2 / TAPS))
        column = clamp(fma(spoke.x, reach, floats(lane_numbers() + x + 1)), 0, camera.canvas.width)
        line = clamp(fma(spoke.y, reach, floats(y + 1)), 0, camera.canvas.height)
        found = gather_pairs(carried, 0, words(line) * carried.shape[1] + words(column))[0]
        counts = (found > NOTHING) & (absolute(inverted(lens, found) - own) < alike)
        total += where(counts, inverted(lens, found), 0.0)
        count += where(counts, 1.0, 0.0)
    return depth_of(lens, total / count)


@inline
def window(at: Floats, length: int, taps: int) -> tuple[Words, Floats]:
    """Returns the first of the pixels around a place, and how far past it the place is."""
    at = clamp(at - 0.5, 0.0, length - 1)
    first = maximum(minimum(floor(at) - (taps // 2 - 1), length - taps), 0.0)
    return words(first), at - first


@inline
def cubic(a: Floats, b: Floats, c: Floats, d: Floats, t: Floats) -> Floats:
    """Interpolates values at 0, 1, 2 and 3. A straight line would blur them."""
    bend = fma((d - a) * (1 / 6) + (b - c) * 0.5, t, (a + c) * 0.5 - b) * (t - 2.0)
    return maximum(fma(fma(bend, CRISPNESS, c - b), t - 1.0, b), minimum(b, c) * DARKEST)


@subroutine
def resampled(film: Planes, plane: int, first: Words, past: Vec3, taps: int) -> Floats:
    if taps == 2:
        a, b = gather_pairs(film, plane * film.shape[1] * film.shape[2], first)
        c, d = gather_pairs(film, (plane * film.shape[1] + 1) * film.shape[2], first)
        return mixed(mixed(a, b, past.x), mixed(c, d, past.x), past.y)
    a = b = c = d = floats(0.0)
    for line in range(4):
        start = (plane * film.shape[1] + line) * film.shape[2]
        (p, q), (r, s) = gather_pairs(film, start, first), gather_pairs(film, start + 2, first)
        a, b, c, d = b, c, d, cubic(p, q, r, s, past.x)
    return cubic(a, b, c, d, past.y)


@inline
def squeezed(camera: Camera, offset: Floats) -> Floats:
    """Maps offsets in depth to between -1 and 1, so that the distance cannot outweigh the rest."""
    return offset / (absolute(offset) + NEARBY / camera.scale)


@inline
def stretched(camera: Camera, offset: Floats) -> Floats:
    return offset * (NEARBY / camera.scale) / maximum(1.0 - absolute(offset), 1e-6)


@subroutine
def merged(one: Vec3, other: Vec3, weight: Floats) -> Vec3:
    """Blends two outlines, each (near, far, share), by parting their four depths at the mean."""
    a, b = one.z * (1.0 - weight), (1.0 - one.z) * (1.0 - weight)
    c, d = other.z * weight, (1.0 - other.z) * weight
    mean = a * one.x + b * one.y + c * other.x + d * other.y
    a, b = where(one.x > mean, a, 0.0), where(one.y > mean, b, 0.0)
    c, d = where(other.x > mean, c, 0.0), where(other.y > mean, d, 0.0)
    share = minimum(a + b + c + d, 1.0)
    lead = a * (one.x - mean) + b * (one.y - mean) + c * (other.x - mean) + d * (other.y - mean)
    return vec3(mean + lead / (share + 1e-4), mean - lead / (1.0 + 1e-4 - share), share)


@subroutine
def outline_between(key: Source, planes: Planes, first: Words, right: Floats, at: Vec3) -> Vec3:
    size, camera = planes.shape[1] * planes.shape[2], key.camera
    near, far = gather_pairs(planes, NEAR * size, first), gather_pairs(planes, FAR * size, first)
    share = gather_pairs(planes, SHARE * size, first)
    one = squeezed(camera, fma(vec3(near[0], far[0], 0.0), key.softness, -at.z))
    other = squeezed(camera, fma(vec3(near[1], far[1], 0.0), key.softness, -at.z))
    return merged(vec3(one.x, one.y, share[0]), vec3(other.x, other.y, share[1]), right)


@inline
def looked_up(
    key: Source, planes: Planes, place: Vec3, nearer: Floats
) -> tuple[Vec3, Vec3, Floats]:
    """Returns where a place is in a key, the outline about it, and how well the key sees it."""
    camera, width, height = key.camera, key.camera.canvas.width, key.camera.canvas.height
    at = project(camera, place)[0] + vec3(0.0, 0.0, nearer)
    (column, right), (line, down) = window(at.x, width, 2), window(at.y, height, 2)
    above = outline_between(key, planes, line * planes.shape[2] + column, right, at)
    below = outline_between(key, planes, (line + 1) * planes.shape[2] + column, right, at)
    outline = merged(above, below, down)
    ahead = fma(blur_radius(camera.lens, at.z), HIDING[1], HIDING[0]) / camera.scale
    ahead = squeezed(camera, depth_of(camera.lens, inverted(camera.lens, at.z) + ahead) - at.z)
    hidden = where(outline.y > ahead, 1.0, where(outline.x > ahead, outline.z, 0.0))
    seen = where(hidden > 0.0, (1.0 + DOUBTFUL - hidden) * DOUBTFUL, 1.0)
    inside = minimum(minimum(at.x, width - at.x), minimum(at.y, height - at.y)) / FEATHER
    return at, outline, maximum(seen * minimum(inside, 1.0), DOUBTFUL**3)


@subroutine
def light_at(key: Source, film: Planes, at: Vec3) -> tuple[Vec3, Floats]:
    taps = 4 if some(blur_radius(key.camera.lens, at.z) < SOFT) else 2
    column, right = window(at.x, key.camera.canvas.width, taps)
    line, down = window(at.y, key.camera.canvas.height, taps)
    first, past = line * film.shape[2] + column, vec3(right, down, 0.0)
    red, green = resampled(film, 0, first, past, taps), resampled(film, 1, first, past, taps)
    color = vec3(red, green, resampled(film, 2, first, past, taps))
    return color, minimum(resampled(film, COVERAGE, first, past, taps), 1.0)


@kernel
def blend_keys(
    before: KeyView,
    after: KeyView,
    camera: Camera,
    carried: Columns,
    light: Light,
    outlines: Columns,
    first: int,
    last: int,
) -> None:
    """`outlines` is the planes of a depth buffer end to end. The range counts lines."""
    width, height = camera.canvas.width, camera.canvas.height
    for y in range(first, last):
        for x in range(0, width, LANES):
            depth, across = surface_at(carried, x, y), floats(lane_numbers() + x) + 0.5
            for attempt in range(2):  # what neither key sees moves with what hides it
                soft = blurred(camera, carried, x, y, depth)
                place = on_sight_line(camera, across, floats(y) + 0.5, soft)
                was, old, saw = looked_up(before.source, before.depths, place, depth - soft)
                will_be, new, sees = looked_up(after.source, after.depths, place, depth - soft)
                is_gap = maximum(saw, sees) < 0.9 * DOUBTFUL
                if attempt or not some(is_gap):
                    break
                depth += where(is_gap, stretched(camera, maximum(maximum(old.x, new.x), 0.0)), 0.0)
            saw, sees = saw * before.source.weight, sees * after.source.weight
            late = sees / (saw + sees)
            outline = merged(old, new, late)
            color, coverage = light_at(before.source, before.film, was)
            later, covers = light_at(after.source, after.film, will_be)
            row = y * (len(light) // height) + x
            light.steady[row] = mixed(color, later, late)
            light.coverage[row] = mixed(coverage, covers, late)
            store(outlines, NEAR * height + y, x, depth + stretched(camera, outline.x))
            store(outlines, FAR * height + y, x, depth + stretched(camera, outline.y))
            store(outlines, SHARE * height + y, x, outline.z)


def reprojected(keys: list[KeyView], camera: Camera, pool: Pool) -> tuple[Light, DepthBuffer]:
    """All of the light that it returns is `steady`, since the keys are lit already."""
    width, height = camera.canvas.width, camera.canvas.height
    carried = np.full((2, height + 1, width + 2), NOTHING, np.float32)
    pool.each(lambda n: carry_depths(keys[n].source, keys[n].depths, camera, carried[n]), range(2))
    light = Light.zeros(height * (width + -width % LANES))
    near, far, share = outlines = np.empty((PLANES, height, width), np.float32)
    nearest = carried.max(axis=0)
    pool.rows(blend_keys, height, 8, *keys, camera, nearest, light, outlines.reshape(-1, width))
    return light, DepthBuffer(near, far, share, keys[0].source.softness, pool)
