"""Estimates a scene's particles, time and memory before it is run."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from firesim.preset import lineage
from firesim.preset.emitter import Emitter
from firesim.preset.schema import Preset
from firesim.scene import Part, Scene
from firesim.scene.firelight import lamp_times

TRAIL_COST = 64  # particles
COUNTLESS = 1e100  # counts stop here, short of overflow

PATIENCE, ROOMY = 120, 4e9  # the seconds and the bytes that go unannounced
STEP, SPLAT, PIXEL = 2e-8, 2.5e-7, 4e-8  # seconds to move a particle, to draw it, and for a pixel
COVERED = 3e-10  # seconds for each pixel under a dot
VIEW, VIEW_PIXEL = 1.0, 1.5e-6  # seconds to draw the props once, and then for each pixel
BETWEEN, KEY_TURN = 0.12, 3.0  # of a view, for a frame between two; and the degrees between them
CELL_SECONDS, CELL_BYTES, MARCH = 3e-8, 200, 0.3  # to step and hold a cell; seconds to draw a fluid
PARTICLE_BYTES, SHEET_POINT_BYTES, PROP_PIXEL_BYTES = 270, 560, 230


class Births(NamedTuple):
    """Within any w seconds there are at most min(total, lump + flow * w), none before `first`."""

    total: float
    lump: float
    flow: float
    first: float

    def within(self, seconds: float) -> float:
        return min(self.total, self.lump + self.flow * seconds)


ROOT = Births(total=1, lump=1, flow=0, first=0)


def live_particles(preset: Preset, seconds: float) -> dict[str, float]:
    """Estimates each emitter's peak in the first `seconds`, counting every dot and point.

    The estimate needs only rates, bursts and lifetimes, so a runaway preset is refused unrun. Where
    particles draw a burst or a chance, the mean is taken. Whether a parent ever hits cannot be
    foreseen, so it counts as hitting once, and the simulation stops if more take it past the limit.

    In a loop these are the particles of one period's root and of all the earlier ones.
    """
    emitters = preset.emitters
    started = lineage.started_by_root(preset)
    period = preset.time.period or math.inf
    counts = dict.fromkeys(emitters, 0.0)
    order = lineage.parents_first(preset)
    earlier: dict[str, Births] = {}  # of lineages with one pass fewer behind them
    for passes in range(lineage.most_passes(preset) + 1):
        current: dict[str, Births] = {}
        for name in order:
            emitter = emitters[name]
            counted = emitter.generations is not None
            if passes > (emitter.generations or math.inf):
                continue
            parents = earlier if counted else current
            sources = [(parents[p], emitters[p]) for p in emitter.parent if p in parents]
            streams = [_births(emitter, *source, preset, seconds) for source in sources]
            if name in started and passes == int(counted):
                streams.append(_births(emitter, ROOT, None, preset, seconds))
            if streams := [stream for stream in streams if stream.first <= seconds]:
                totals, lumps, flows, firsts = zip(*streams, strict=True)
                sums = (min(sum(parts), COUNTLESS) for parts in (totals, lumps, flows))
                births = current[name] = Births._make((*sums, min(firsts)))
                # However short its life, a particle is stored for a step.
                step = 1 / (emitter.steps_per_second or preset.time.steps_per_second)
                life = min(max(lineage.longest_life(emitter, preset), step), seconds)
                alive = max(births.within(life), births.total * life / period)
                counts[name] += min(alive, emitter.capacity or math.inf) * particles_a_birth(
                    emitter
                )
        earlier = current
    # The points of a sheet's row and the dots of a puff are laid out even if none is ever born.
    return {name: max(counts[name], _laid_out(emitters[name])) for name in emitters}


def loop_seconds(preset: Preset) -> float:
    """Gives the time from a root's birth until all its descendants are gone."""
    latest = max((emitter.start for emitter in preset.emitters.values()), default=0)
    past = max(lineage.reach(preset).values(), default=0)
    return latest + preset.time.duration + min(past, COUNTLESS)


def particles_a_birth(emitter: Emitter) -> float:
    return _laid_out(emitter) or (TRAIL_COST if emitter.trail > 0 else 1)


def _laid_out(emitter: Emitter) -> float:
    if emitter.sheet is not None:
        return emitter.sheet.points * max(emitter.sheet.rings, 1)
    return emitter.puff.points if emitter.puff else 0


def _births(
    emitter: Emitter, parents: Births, parent: Emitter | None, preset: Preset, seconds: float
) -> Births:
    """The births of an emitter that each of `parents` carries. No parent means the root."""
    is_at_death = parent is not None and emitter.on == "death"
    first = parents.first + (parent.lifetime.low if parent and is_at_death else emitter.start)
    if parent is not None:
        life = lineage.longest_life(parent, preset)
    else:  # in a loop the next root takes over
        life = emitter.start + preset.time.duration if preset.time.loop else math.inf
    stop = math.inf if emitter.stop is None else emitter.stop
    active = max(0, min(life, stop, seconds - parents.first) - emitter.start)
    burst = emitter.burst.middle * emitter.chance if parent else emitter.burst.high
    rate = emitter.rate * (emitter.chance if parent else 1)
    return Births(
        total=parents.total * (burst + rate * active),
        lump=parents.lump * burst,
        flow=parents.flow * burst + parents.within(active) * rate,
        first=first,
    )


class Cost(NamedTuple):
    seconds: float
    cause: str  # continues "most of it is"
    memory: float = 0  # bytes


def notice(scene: Scene, first: float, last: float, frames: int, pixels: float) -> list[str]:
    """Warns of a render that will take minutes or gigabytes, before it starts.

    The costs are those of one core of an ordinary machine, and give only the order of magnitude.
    It is for `frames` from the time `first` to `last`, with that many pixels in all.
    """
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
