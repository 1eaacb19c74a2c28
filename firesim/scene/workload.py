"""Warns of a render that will take minutes or gigabytes, before it starts.

The costs are those of one core of an ordinary machine, and give only the order of magnitude.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from firesim.preset import lineage
from firesim.scene import Part, Scene
from firesim.scene.population import live_particles, loop_seconds

PATIENCE, ROOMY = 120, 4e9  # the seconds and the bytes that go unannounced
STEP, SPLAT, PIXEL = 2e-8, 2.5e-7, 4e-8  # seconds to move a particle, to draw it, and for a pixel
CELL_SECONDS, CELL_BYTES, MARCH = 3e-8, 200, 0.3  # to step and hold a cell; seconds to draw a fluid
PARTICLE_BYTES, SHEET_POINT_BYTES, PROP_PIXEL_BYTES = 270, 560, 230


class Cost(NamedTuple):
    seconds: float
    cause: str  # continues "most of it is"
    memory: float = 0  # bytes


def notice(scene: Scene, first: float, last: float, frames: int, pixels: float) -> list[str]:
    """For `frames` from the time `first` to `last`, with that many pixels in all."""
    cause = f"the pixels of {frames:,} frames. Lower the size or the frames"
    props = bool(scene.preset.props) * PROP_PIXEL_BYTES * pixels / frames
    costs = [Cost(pixels * PIXEL, cause, props)]
    for part in scene.parts:
        costs += _costs(part, first - part.start, last - part.start, frames)
    for part, grid in scene.fluids:
        cells, steps = math.prod(grid.shape), grid.steps_to(last - part.start)
        cause = f"the fluid's {steps:,} steps of {cells:,} cells. Lower fluid.cells or the quality"
        costs.append(Cost(cells * steps * CELL_SECONDS + frames * MARCH, cause, cells * CELL_BYTES))
    notes = []
    if (total := sum(cost.seconds for cost in costs)) >= PATIENCE:
        notes.append(
            f"this may take about {_spoken(total)} on one core. Most of it is {max(costs).cause}."
        )
    if (memory := sum(cost.memory for cost in costs)) >= ROOMY:
        notes.append(f"this may need up to {memory / 1e9:.0f} GB of memory.")
    return notes


def fluid_costs(scene: Scene) -> str:
    """States the most that solving the scene's fluids to the clip's end may take."""
    costs = []
    for part, grid in scene.fluids:
        (high, wide, deep), cells = grid.shape, math.prod(grid.shape)
        steps = grid.steps_to(scene.warmup + scene.preset.time.duration - part.start)
        costs.append(
            f"; a fluid of {wide}x{high}x{deep} cells takes {steps:,} steps, "
            f"up to about {math.ceil(cells * steps * CELL_SECONDS):,} CPU seconds"
        )
    return "".join(costs)


def _costs(part: Part, first: float, last: float, frames: int) -> Iterator[Cost]:
    preset, reach = part.preset, lineage.reach(part.preset)
    if preset.time.loop:
        first, last = first + loop_seconds(preset), last + loop_seconds(preset)
    elif (end := lineage.last_death(preset)) < last:
        frames, last = round(frames * max(end - first, 0) / max(last - first, 1e-9)), end
    if last < max(first, 0):
        return
    for name, live in live_particles(preset, last).items():
        emitter = preset.emitters[name]
        # Only what is alive in a frame is simulated, from its birth.
        life = min(reach[name], last)
        simulated = min(life / 2 * frames, min(life, max(first, 0)) / 2 + last - first)
        steps = simulated * (emitter.steps_per_second or preset.time.steps_per_second)
        moved = live / emitter.puff.points if emitter.puff else live
        yield Cost(
            moved * steps * STEP + live * frames * SPLAT,
            f"the {live:,.0f} particles of emitter.{part.prefix}{name}. Lower its rate or "
            "lifetime, the quality, or the frames",
            live * (SHEET_POINT_BYTES if emitter.sheet else PARTICLE_BYTES),
        )


def _spoken(seconds: float) -> str:
    units = ("days", 86_400), ("hours", 3600), ("minutes", 60)
    unit, length = next(one for one in units if seconds >= 2 * one[1])
    return f"{float(f'{seconds / length:.2g}'):,.0f} {unit}"
