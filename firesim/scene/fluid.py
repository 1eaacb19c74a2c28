"""Works out each fluid's box, grid and clock from its preset, without solving anything."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from firesim.preset import lineage
from firesim.preset.lineage import feeders, rides_fluid
from firesim.preset.schema import Adjust, Preset
from firesim.preset.values import Keyframes, Span, Vector, periodic

FINENESS = {"draft": 2 / 3, "high": 4 / 3}  # multiplies `fluid.cells`
BLOCK = 4, 4, 16  # a grid's sides are multiples of these cells, along y, x and z
NARROWEST = 8  # cells
HEADROOM = 1.3  # a fitted box over what the picture shows, since smoke thins out near its walls
DEPTH = 0.6  # a fitted box's room from front to back, over its height
# The gas's typical speed is sqrt(buoyancy * the box's height), times these.
RISE, BREEZE = 0.31, 0.2  # upwards; and sideways, in an `adjust.wind` of 1
SLOWEST_RATE = 12  # steps a second
LINGERING = 4  # times `fluid.fade`, after which no smoke shows
SETTLING = 1.3  # times that the gas rises through the box before a loop is recorded
HANDOVER = 0.55  # the share of a loop over which its end turns into its start


class Grid(NamedTuple):
    """A fluid's cells and steps."""

    corner: Vector  # the centre of the first cell, which lies on the floor
    cell: float  # units
    shape: tuple[int, int, int]  # cells along y, x and z
    rate: float  # steps a second
    breeze: float  # units a second, in an `adjust.wind` of 1
    has_floor: bool
    period: int = 0  # steps of the loop, if it is one
    first: int = 0  # the step at which the air is still clean

    @property
    def handover(self) -> int:
        return math.ceil(HANDOVER * self.period)

    def steps_to(self, seconds: float) -> int:
        """How many are solved for the frames up to this time."""
        return (self.period or max(math.ceil(seconds * self.rate), 0)) - self.first


def with_box(preset: Preset) -> Preset:
    """States the box: unless it is given, it holds the sources and what the picture shows."""
    fluid, image, camera = preset.fluid, preset.image, preset.camera
    if not feeders(preset) or (fluid.size and fluid.position):
        return preset
    low, high = _bounds_of_sources(preset)
    across, up = (side / camera.scale / 2 for side in (image.width, image.height))
    floor = min(low.y, 0.0) if low.y > camera.target.y - up else low.y
    height = HEADROOM * max(camera.target.y + up - floor, 2 * (high.y - floor))
    room = min(across, height / 2)
    size = Vector(high.x - low.x + 2 * room, height, high.z - low.z + DEPTH * height)
    position = Vector((low.x + high.x) / 2, floor, (low.z + high.z) / 2)
    fluid = fluid.replace(size=fluid.size or size, position=fluid.position or position)
    return preset.replace(fluid=fluid)


def without_riders(preset: Preset) -> tuple[Preset, frozenset[str]]:
    """Takes `flow = "fluid"` from the emitters that have it, and names them."""
    riders = frozenset(name for name, one in preset.emitters.items() if rides_fluid(one, preset))
    changed = {name: preset.emitters[name].replace(flow=None) for name in riders}
    return preset.replace(emitters=preset.emitters | changed) if riders else preset, riders


def _bounds_of_sources(preset: Preset) -> tuple[Vector, Vector]:
    """Around where the feeding particles' lines are born."""
    family, fed, corners = lineage.children(preset), feeders(preset).keys(), []
    for name in lineage.started_by_root(preset):
        if fed & {name, *lineage.descendants(family, [name])}:
            one = preset.emitters[name]
            half = Vector(*(abs(side) / 2 for side in one.extent))
            tall = half.y or (half.x / 2 if one.image else 0)  # an image's height is not yet known
            half = Vector(half.x + one.radius, tall, half.z + one.radius)
            base = preset.props[one.prop].position if one.prop else one.position.middle
            for offset in (Vector(), *one.path, *(place for _, place in one.move or ())):
                for side in (-1, 1):
                    corners.append([*map(sum, zip(base, offset, half.scaled(side), strict=True))])
    axes = [*zip(*corners or [[0.0] * 3], strict=True)]
    return Vector(*map(min, axes)), Vector(*map(max, axes))


def adjusted_fluid(preset: Preset, adjust: Adjust) -> Preset:
    fluid, tall, wide = preset.fluid, adjust.height, adjust.width
    if not (fluid.size and feeders(preset)):
        return preset
    room = max(wide, math.sqrt(tall))  # a taller cloud spreads further
    fluid = fluid.replace(
        size=Vector(fluid.size.x * room, fluid.size.y * tall, fluid.size.z * room),
        ramp=adjust.color or fluid.ramp,
    )
    fluid = fluid.scaled("buoyancy", tall).scaled("turbulence", adjust.turbulence)
    return preset.replace(fluid=fluid.scaled("density", adjust.smoke))


def grid_of(preset: Preset, wind: Vector | Keyframes[Vector]) -> Grid:
    """For a part's preset, which has a box. `wind` is its `adjust.wind`."""
    fluid, time = preset.fluid, preset.time
    assert fluid.size and fluid.position
    size, (x, y, z) = fluid.size, fluid.position
    cell = max(size) / (fluid.cells * FINENESS.get(preset.quality, 1))
    high, wide, deep = (
        block * max(round(side / cell / block), math.ceil(NARROWEST / block))
        for side, block in zip((size.y, size.x, size.z), BLOCK, strict=True)
    )
    typical = math.sqrt(fluid.buoyancy * size.y)
    blown = _strongest(fluid.value_of("wind")) + BREEZE * typical * _strongest(wind)
    rate = fluid.steps_per_second or max(max(RISE * typical, blown) / cell, SLOWEST_RATE)
    corner = Vector(x - cell * (wide - 1) / 2, y, z - cell * (deep - 1) / 2)
    grid = Grid(corner, cell, (high, wide, deep), rate, BREEZE * typical, fluid.floor)
    if not time.loop:
        return grid
    rate = periodic(rate, time.duration)
    grid = grid._replace(rate=rate, period=round(rate * time.duration))
    return grid._replace(first=-grid.handover - round(SETTLING * max(grid.shape)))


def with_lasting_feeders(preset: Preset, wind: Vector | Keyframes[Vector]) -> Preset:
    """A feeder lives for at least one of the fluid's steps, or it could fall between two."""
    if not (fed := feeders(preset)):
        return preset
    step = 1.001 / grid_of(preset, wind).rate
    lasting = {
        name: one.replace(lifetime=Span(*(max(life, step) for life in one.lifetime)))
        for name, one in fed.items()
    }
    return preset.replace(emitters=preset.emitters | lasting)


def misplaced(preset: Preset, prefix: str) -> Iterator[str]:
    """Notes sources that all lie outside the box."""
    size, middle, (low, high) = preset.fluid.size, preset.fluid.position, _bounds_of_sources(preset)
    assert size and middle
    starts = middle.x - size.x / 2, middle.y - size.y / 10, middle.z - size.z / 2
    if any(b < at or a > at + side for a, b, at, side in zip(low, high, starts, size, strict=True)):
        where = f"in effect.{prefix[:-1]}, " if prefix else ""
        yield f"{where}the sources are outside the fluid's box. Change fluid.position or its size."


def _strongest(wind: Vector | Keyframes[Vector]) -> float:
    winds = [key.value for key in wind.keys] if isinstance(wind, Keyframes) else [wind]
    return max(math.hypot(*one) for one in winds)


def lingering(preset: Preset, grid: Grid) -> float:
    """Seconds for which smoke outlasts the particles that fed it: it fades, or nears the walls."""
    return min(LINGERING * preset.fluid.fade, grid.shape[0] / 2 / grid.rate)
