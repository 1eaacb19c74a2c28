"""Lists a scene's props, and converts them and the colliders into the solids that particles hit."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from firesim.maths.random import Stream
from firesim.maths.solids import MOST_SOLIDS, Solid, Solids
from firesim.maths.vector import frame
from firesim.preset.prop import Prop
from firesim.preset.schema import Collider, Preset
from firesim.scene import Part, Scene

if TYPE_CHECKING:
    from firesim.geometry.contact import Obstacle

SKIN = 0.01  # pixels
PLANE_GIRTH = 40  # pixels; a plane has no size of its own from which a flow could start to turn


class PlacedProp(NamedTuple):
    prop: Prop
    seed: int
    part: Part  # the effect that brought it
    burns: bool  # whether an emitter is born on it


def prop_seed(preset: Preset, name: str) -> int:
    return Stream(preset.seed, f"prop.{name}").bits()


def placed_props(scene: Scene) -> list[PlacedProp]:
    """Lists the props to draw. A transparent picture, atlas or plate leaves out the setting."""
    image = scene.preset.image
    is_cut_out = image.transparent or scene.preset.plate.file or not image.setting
    return [
        PlacedProp(
            prop,
            prop_seed(part.preset, name),
            part,
            any(emitter.prop == name for emitter in part.preset.emitters.values()),
        )
        for part in scene.parts
        for name, prop in part.preset.props.items()
        if prop.enabled and not (prop.setting and is_cut_out)
    ]


def solids(preset: Preset) -> Solids:
    pixel = 1 / preset.camera.scale
    each = [_solid(collider, pixel, preset.space == "2d") for collider in preset.colliders.values()]
    pieces: list[Solid] = []
    for obstacle in _obstacles(preset):
        (pieces if obstacle.is_piece else each).append(_obstacle_solid(obstacle, pixel))
    every = [*each, *pieces][:MOST_SOLIDS]
    return Solids(count=len(every), parting=len(each), skin=SKIN * pixel, each=every)


def _obstacles(preset: Preset) -> Iterator["Obstacle"]:
    """Yields the props' obstacles. The setting's come last, to be dropped if there are too many."""
    for name, prop in sorted(preset.props.items(), key=lambda item: item[1].setting):
        if prop.enabled:
            from firesim.geometry.contact import obstacles

            yield from obstacles(prop, prop_seed(preset, name))


def _obstacle_solid(obstacle: "Obstacle", pixel: float) -> Solid:
    centre, (side, up, front), half, radius, _ = obstacle
    return Solid(
        is_plane=not (radius or any(half)),
        centre=centre,
        side=side,
        up=up,
        front=front,
        half=half,
        radius=radius,
        girth=max(radius or sorted(half)[1] or PLANE_GIRTH * pixel, pixel),
    )


def _solid(collider: Collider, pixel: float, flat: bool) -> Solid:
    shape, axis, radius = collider.shape, collider.normal, collider.radius
    half, girth = (0.0, 0.0, 0.0), radius
    if shape == "plane":
        girth = PLANE_GIRTH * pixel
    elif shape == "box":
        x, y, z = (abs(side) / 2 for side in collider.size)
        deep = 2 * max(x, y, z) + collider.softness if flat else z  # in 2D nothing can go round it
        half, radius, girth = (x, y, deep), 0, sorted((x, y, z))[1]
    elif shape == "capsule":
        half = 0.0, math.hypot(*collider.size) / 2, 0.0
        if "size" not in collider.stated:
            half = 0.0, collider.size.y / 2, 0.0
        elif half[1] and "normal" not in collider.stated:
            axis = collider.size
    side, up, front = frame(axis)
    return Solid(
        is_plane=shape == "plane",
        hides=collider.hide,
        centre=collider.position,
        side=side,
        up=up,
        front=front,
        half=half,
        radius=radius,
        girth=max(girth, pixel),
        softness=max(collider.softness, SKIN * pixel),
    )
