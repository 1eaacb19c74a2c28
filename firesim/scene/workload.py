"""Warns of a render that will take minutes or gigabytes, before it starts.

The costs are those of one core of an ordinary machine, and give only the order of magnitude.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from firesim.preset import lineage
from firesim.scene import Part, Scene
from firesim.scene.firelight import lamp_times
from firesim.scene.population import live_particles, loop_seconds

PATIENCE, ROOMY = 120, 4e9  # the seconds and the bytes that go unannounced
STEP, SPLAT, PIXEL = 2e-8, 2.5e-7, 4e-8  # seconds to move a particle, to draw it, and for a pixel
COVERED = 3e-10  # seconds for each pixel under a dot
VIEW, VIEW_PIXEL = 1.0, 1.5e-6  # seconds to draw the props once, and then for each pixel
BETWEEN, KEY_TURN = 0.12, 3.0  # of a view, for a frame between two; and the degrees between them
CELL_SECONDS, CELL_BYTES, MARCH = 3e-8, 200, 0.3  # to step and hold a cell; seconds to draw a fluid
PARTICLE_BYTES, SHEET_POINT_BYTES, PROP_PIXEL_BYTES = 270, 560, 230


class Cost(NamedTuple):
    seconds: float
    cause: str  # continues "most of it is"
    memory: float = 0  # bytes


def notice(scene: Scene, first: float, last: float, frames: int, pixels: float) -> list[str]:
    """For `frames` from the time `first` to `last`, with that many pixels in all."""
    costs = [Cost(pixels * PIXEL, f"the pixels of {frames:,} frames. Lower the size or the frames")]
    if scene.preset.props:
        costs.append(_props(scene, frames, pixels / frames))
    for part in scene.parts:
        costs += _costs(scene, part, first - part.start, last - part.start, frames)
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


def _props(scene: Scene, frames: int, pixels: float) -> Cost:
    """They are drawn once, unless the camera, a light or a flame that lights them moves."""
    preset, camera = scene.preset, scene.preset.camera
    moves = camera.orbit or any(one.keyframes for one in (camera, *preset.lights.values()))
    travels = not lamp_times(scene) and any(one.lights_props for one in preset.emitters.values())
    views = frames if moves or travels else 1
    if camera.orbit and not travels and preset.quality != "high":  # most lie between key views
        views = math.ceil(views * min(BETWEEN + abs(camera.orbit) / preset.time.fps / KEY_TURN, 1))
    cause = f"drawing the props for {views:,} views. Lower the size or the quality"
    return Cost(views * (VIEW + pixels * VIEW_PIXEL), cause, pixels * PROP_PIXEL_BYTES)


def _costs(scene: Scene, part: Part, first: float, last: float, frames: int) -> Iterator[Cost]:
    preset, reach = part.preset, lineage.reach(part.preset)
    if preset.time.loop:
        first, last = first + loop_seconds(preset), last + loop_seconds(preset)
    elif (end := lineage.last_death(preset)) < last:
        frames, last = round(frames * max(end - first, 0) / max(last - first, 1e-9)), end
    if last < max(first, 0):
        return
    image = scene.preset.image
    scale = part.placement.at(part.start + last).scale * scene.preset.camera.scale
    for name, live in live_particles(preset, last).items():
        emitter, path = preset.emitters[name], f"emitter.{part.prefix}{name}"
        # Only what is alive in a frame is simulated, from its birth.
        life = min(reach[name], last)
        simulated = min(life / 2 * frames, min(life, max(first, 0)) / 2 + last - first)
        steps = simulated * (emitter.steps_per_second or preset.time.steps_per_second)
        moved = live / emitter.puff.points if emitter.puff else live
        hint = "Lower its rate or lifetime, the warm-up, or steps_per_second"
        yield Cost(moved * steps * STEP, f"moving {moved:,.0f} particles of {path}. {hint}")
        is_dot = not (emitter.sheet or emitter.puff or emitter.fluid)
        covered = min((emitter.size.start.middle * scale) ** 2, image.width * image.height)
        yield Cost(
            live * frames * (SPLAT + is_dot * covered * COVERED),
            f"drawing {path}. Make the {live:,.0f} particles of {path} fewer or smaller, or lower "
            "the quality or the frames",
            live * (SHEET_POINT_BYTES if emitter.sheet else PARTICLE_BYTES),
        )


def _spoken(seconds: float) -> str:
    units = ("days", 86_400), ("hours", 3600), ("minutes", 60)
    unit, length = next(one for one in units if seconds >= 2 * one[1])
    return f"{float(f'{seconds / length:.2g}'):,.0f} {unit}"
