"""Projects world units to pixels, with the camera's lens blur and what hides a point from it."""

import math
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import (
    Floats,
    Vec3,
    absolute,
    floats,
    fma,
    maximum,
    minimum,
    sqrt,
    vec3,
    where,
)
from firesim.maths.elementary import clamp, smooth
from firesim.maths.solids import Solid, Solids, in_frame, surface
from firesim.maths.vector import cross, dot, length, unit, vector
from firesim.preset import Preset
from firesim.renderer.raster.splats import Canvas

NEAREST_BLUR = 1.5  # times the blur at infinity, for what is close to the lens
SOFT_DISC = 2.5  # the squared radius of a soft dot that is spread as widely as a unit disc
NEAR = 0.02  # the near plane, as a share of the distance to the target; things fade out towards it
HALVINGS = 12


class Lens(Record):
    blur: float  # the radius at infinity, in pixels
    focus: float  # the depth that is sharp
    inverse_depth: float  # 1 / the eye's distance from the target


@inline
def blur_radius(lens: Lens, depth: Floats) -> Floats:
    """Returns the radius of the disc over which a thin lens spreads a point at this depth."""
    out = (depth - lens.focus) * lens.inverse_depth / fma(depth, -lens.inverse_depth, 1.0)
    return minimum(absolute(out), NEAREST_BLUR) * lens.blur


@inline
def splat_blur(lens: Lens, depth: Floats) -> Floats:
    """What to add to a splat's squared radius."""
    if not lens.blur > 0.0:
        return floats(0.0)
    radius = blur_radius(lens, depth)
    return radius * radius * SOFT_DISC


class Framing(NamedTuple):
    """A picture's size, and its view in terms of the preset's own picture."""

    width: int
    height: int
    zoom: float = 1.0
    x: float = 0.0  # the centre, in the preset's pixels to the right of the preset's centre
    y: float = 0.0  # and down from it
    contained: bool = False  # whether glow must fade out before the edges
    rotation: float = 0.0  # degrees anticlockwise by which all is turned about the camera's target


class Camera(Record):
    canvas: Canvas
    target: Triple
    right: Triple
    up: Triple
    back: Triple  # towards the eye
    inverse_depth: float  # 1 / the eye's distance from the target; 0 is orthographic
    scale: float  # pixels to a unit, at the target
    x: float  # where the target is in the picture
    y: float
    lens: Lens
    rolled: bool
    roll_cos: float
    roll_sin: float


def camera(preset: Preset, framing: Framing, seconds: float) -> Camera:
    stated, height = preset.camera.at_time(seconds), preset.image.height
    x, y, z = np.subtract(stated.position, stated.target) if stated.position else (0, 0, 1)
    swing = round(stated.orbit * seconds, 7) % 360
    turn = math.atan2(x, z) + math.radians(stated.turn + swing)
    tilt = math.atan2(y, math.hypot(x, z)) + math.radians(stated.tilt)
    opening, scale = 2 * math.tan(math.radians(stated.fov) / 2), stated.scale
    inverse_depth = opening * scale / height
    if stated.fov and stated.position:
        inverse_depth = 1 / max(math.hypot(x, y, z), 1e-6)  # keyframes may take it through
        scale *= height * inverse_depth / opening
    sin, cos = math.sin(turn), math.cos(turn)
    right, up = np.array(
        [(cos, 0, -sin), (-sin * math.sin(tilt), math.cos(tilt), -cos * math.sin(tilt))]
    )
    roll = math.radians(stated.roll - framing.rotation)
    roll_cos, roll_sin = math.cos(roll), math.sin(roll)
    return Camera(
        canvas=Canvas(width=framing.width, height=framing.height),
        target=stated.target,
        right=right * roll_cos + up * roll_sin,
        up=up * roll_cos - right * roll_sin,
        back=(sin * math.cos(tilt), math.sin(tilt), cos * math.cos(tilt)),
        inverse_depth=inverse_depth,
        scale=scale * framing.zoom,
        x=framing.width / 2 - framing.x * framing.zoom,
        y=framing.height / 2 - framing.y * framing.zoom,
        lens=Lens(
            blur=stated.defocus * framing.zoom * (inverse_depth > 0),
            focus=stated.focus,
            inverse_depth=inverse_depth,
        ),
        rolled=roll != 0,
        roll_cos=roll_cos,
        roll_sin=roll_sin,
    )


def world_origin(camera: Camera) -> tuple[float, float]:
    """Returns the pixel at which the world's origin appears."""
    x, y, depth = (-np.dot(camera.target, axis) for axis in (camera.right, camera.up, camera.back))
    scale = camera.scale / max(1 - depth * camera.inverse_depth, NEAR)
    return float(camera.x + x * scale), float(camera.y - y * scale)


@subroutine
def project(camera: Camera, place: Vec3) -> tuple[Vec3, Floats]:
    """Returns (x, y, depth towards the eye), and the pixels to a unit at that depth."""
    offset, scale = place - vector(camera.target), floats(camera.scale)
    depth = dot(offset, vector(camera.back))
    if camera.inverse_depth > 0.0:
        scale /= maximum(fma(depth, -camera.inverse_depth, 1.0), NEAR)
    x = fma(dot(offset, vector(camera.right)), scale, camera.x)
    return vec3(x, fma(dot(offset, vector(camera.up)), -scale, camera.y), depth), scale


@inline
def on_sight_line(camera: Camera, x: Floats, y: Floats, depth: Floats) -> Vec3:
    """The inverse of `project`."""
    units = fma(depth, -camera.inverse_depth, 1.0) / camera.scale
    place = fma(vector(camera.back), depth, vector(camera.target))
    place = fma(vector(camera.right), (x - camera.x) * units, place)
    return fma(vector(camera.up), (camera.y - y) * units, place)


@inline
def on_the_film(camera: Camera, cos: Floats, sin: Floats) -> tuple[Floats, Floats]:
    """Rotates an angle, given anticlockwise from level, by the camera's roll."""
    return (
        cos * camera.roll_cos + sin * camera.roll_sin,
        sin * camera.roll_cos - cos * camera.roll_sin,
    )


@subroutine
def visibility(camera: Camera, solids: Solids, place: Vec3) -> Floats:
    """Returns how visible a point is, from 0 to 1, past the near plane and hiding solids."""
    seen, to_eye, room = floats(1.0), vector(camera.back), floats(1e30)
    if camera.inverse_depth > 0.0:
        to_eye = vector(camera.target) - place + to_eye / camera.inverse_depth
        seen = smooth(
            dot(to_eye, vector(camera.back)) * (camera.inverse_depth / (4.0 * NEAR)) - 0.25
        )
        to_eye, room = unit(to_eye), length(to_eye)
    for index in range(solids.count):
        if solids.each[index].hides:
            solid = solids.each[index]
            seen *= smooth(1.0 + clearance(solid, place, to_eye, room) / solid.softness)
    return seen


@inline
def clearance(solid: Solid, place: Vec3, way: Vec3, room: Floats) -> Floats:
    """How closely a line of sight passes a solid; negative if through it. A plane hides its inside.

    The distance to a convex solid has one minimum along a line, which bisection finds.
    """
    if solid.is_plane:
        return surface(solid, place)[0]
    if solid.radius == 0.0:
        return -depth_in_outline(solid, place, way, room)
    size = length(vector(solid.half)) + solid.radius
    middle = dot(vector(solid.centre) - place, way)
    near, far = clamp(middle - size, 0.0, room), clamp(middle + size, 0.0, room)
    distance = near
    for _ in range(HALVINGS):
        middle = (near + far) * 0.5
        distance, normal = surface(solid, fma(way, middle, place))
        closing = dot(normal, way) < 0.0
        near, far = where(closing, middle, near), where(closing, far, middle)
    return distance


@inline
def depth_in_outline(box: Solid, place: Vec3, way: Vec3, room: Floats) -> Floats:
    """How far within a box's outline a line of sight passes. A thin wall hides like a thick one.

    Each edge of the outline is parallel to an axis. The line must also reach the box in `room`.
    """
    offset, way, half = (
        in_frame(box, place - vector(box.centre)),
        in_frame(box, way),
        vector(box.half),
    )
    slope = maximum(absolute(way), 1e-6)
    after, before = vec3(slope.y, slope.z, slope.x), vec3(slope.z, slope.x, slope.y)
    widths = vec3(half.y, half.z, half.x) * before + vec3(half.z, half.x, half.y) * after
    sines = sqrt(after * after + before * before)
    # Along an axis that it runs parallel to, there is no edge.
    margins = (widths - absolute(cross(offset, way))) / sines + maximum(1e-3 - sines, 0.0) * 1e20
    middles = -offset * way / (slope * slope)
    leaves, enters = half / slope + middles, half / slope - middles + room
    least = minimum(margins, minimum(leaves, enters))
    return minimum(least.x, minimum(least.y, least.z))
