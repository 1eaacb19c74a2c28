"""Finds each limit that a preset or its scene exceeds."""

import math
from collections.abc import Iterator
from itertools import islice

from firesim.errors import KeyPath, amount, either
from firesim.limits import (
    MAX_EMITTERS,
    MAX_FLUID_CELLS,
    MAX_FLUID_WORK,
    MAX_FRAMES,
    MAX_LIGHTS,
    MAX_PARTICLES,
    MAX_PIXELS,
    MAX_SECONDS,
    MAX_STEPS,
)
from firesim.preset import lineage
from firesim.preset.checks import too_many_pieces
from firesim.preset.origin import Finding, finding
from firesim.preset.schema import Preset, Time
from firesim.scene import Part, Scene
from firesim.scene.workload import live_particles, loop_seconds


def simulated_seconds(preset: Preset) -> float:
    """The time of the still or of the animation's end, whichever is later."""
    return preset.time.warmup + max(preset.time.at, preset.time.duration)


def limit_errors(preset: Preset) -> Iterator[Finding]:
    """The limits on pixels and time that a preset is over."""
    image, time = preset.image, preset.time
    pixels, frames = image.width * image.height, round(time.duration * time.fps)
    yield from _over(("image",), "width height", pixels, MAX_PIXELS, "pixels", "width or height")
    yield from _over(("time",), "duration fps", frames, MAX_FRAMES, "frames", "duration or fps")
    keys, seconds = " ".join(_longest_first(time)), simulated_seconds(preset)
    yield from _over(("time",), keys, seconds, MAX_SECONDS, "seconds", "warmup, at or duration")


def scene_limit_errors(scene: Scene) -> Iterator[Finding]:
    """The limits that a scene is over as it will really run."""
    preset = scene.preset
    for noun, count, limit in (
        ("emitters", len(preset.emitters), MAX_EMITTERS),
        ("lights", len(preset.lights), MAX_LIGHTS),
    ):
        if count > limit:
            message = f"the effects bring {count} {noun}, and the limit is {limit}."
            yield Finding([_placing(scene.parts[-1])], message)
            return
    for part in scene.parts:
        if part.prefix and (preset.burn or part.preset.burn):
            message = "a burning picture cannot be placed, or hold effects. Render one, then use it"
            yield Finding([_placing(part)], f"{message} as the other's plate.")
            return
    yield from too_many_pieces(preset)
    yield from islice(_fluids(scene), 1)
    counts: dict[str, float] = {}
    for part in scene.parts:
        seconds = simulated_seconds(preset) - part.start
        yield from _steps(part, seconds)
        if preset.time.loop:
            if too_long := next(_past(part), None):
                yield too_long
                return
            seconds = loop_seconds(part.preset)
        for name, live in live_particles(part.preset, max(seconds, 0)).items():
            counts[part.prefix + name] = live
    yield from _overpopulation(preset, counts)


def _placing(part: Part) -> KeyPath:
    """Returns the outermost preset's `effect` table that placed a part."""
    return "effect", part.prefix.partition(".")[0]


def _longest_first(time: Time) -> list[str]:
    return sorted(["warmup", "at", "duration"], key=lambda key: -getattr(time, key))


def _steps(part: Part, seconds: float) -> Iterator[Finding]:
    time, key = part.preset.time, "steps_per_second"
    if part.start < 0:
        yield from _over(_placing(part), "start", seconds, MAX_SECONDS, "seconds", "its head start")
    rates = {_placing(part) if part.prefix else ("time",): time.steps_per_second}
    for name, emitter in part.preset.emitters.items():
        rates["emitter", part.prefix + name] = emitter.steps_per_second or 0
    longest = _longest_first(time)[0]
    for table, rate in rates.items():
        for over in _over(table, key, rate * seconds, MAX_STEPS, "steps", f"{key} or {longest}"):
            yield over._replace(paths=[*over.paths, ("time", longest)])


def _fluids(scene: Scene) -> Iterator[Finding]:
    cells = work = 0
    for part, grid in scene.fluids:
        own, seconds = math.prod(grid.shape), simulated_seconds(scene.preset) - part.start
        cells, work = cells + own, work + own * grid.steps_to(seconds)
        table = _placing(part) if part.prefix else ("fluid",)
        if scene.preset.style.kind != "none":
            hint = "Leave the style out, or use an effect made of puffs."
            yield finding(("style",), "kind", f"cannot draw a fluid. {hint}")
        if scene.preset.burn:
            yield finding(("burn",), "region", "cannot have a fluid. Give its smoke as puffs.")
        yield from _over(table, "cells", cells, MAX_FLUID_CELLS, "cells", "fluid.cells")
        keys = "fluid.cells, or time's warmup, at or duration"
        yield from _over(table, "cells", work, MAX_FLUID_WORK, "steps of a cell", keys)


def _past(part: Part) -> Iterator[Finding]:
    """Checks the time before a loop, which is simulated as far back as the longest life."""
    for name, past in lineage.reach(part.preset).items():
        path, emitter = ("emitter", part.prefix + name), part.preset.emitters[name]
        if past < math.inf:
            things = "seconds before the loop"
            yield from _over(path, "lifetime", past, MAX_SECONDS, things, "its lifetime")
        if emitter.generations:
            turns = emitter.start / part.preset.time.duration
            yield from _over(path, "start", turns, MAX_STEPS, "turns of the loop", "its start")


def _overpopulation(preset: Preset, counts: dict[str, float]) -> Iterator[Finding]:
    if (total := sum(counts.values())) <= MAX_PARTICLES:
        return
    name = max(counts, key=counts.__getitem__)
    causes = ["generations", "rate", "burst", "sheet", "puff", "trail", "lifetime"]
    keys = [key for key in causes if preset.emitters[name].stated.get(key) not in (None, 0, (0, 0))]
    hint = f"Lower its {either(keys)}."
    if preset.time.loop:
        hint += " A loop repeats every birth, and has at least one, in each time.duration."
    elif counts[name] < total / 10:
        hint = "Use fewer emitters or effects, or a lower quality."
    estimate = amount(float(f"{total:.3g}"))
    message = (
        f"brings the live particles to about {estimate}, and the limit is {amount(MAX_PARTICLES)}."
    )
    yield finding(("emitter", name), " ".join(keys), f"{message} {hint}")


def _over(
    table: KeyPath, keys: str, count: float, limit: float, things: str, lowered: str
) -> Iterator[Finding]:
    """A finding on these keys of a table, if they ask for more of the things than the limit."""
    if count > limit:
        asked = f"asks for {amount(count)} {things}, and the limit is {amount(limit)}"
        yield finding(table, keys, f"{asked}. Lower {lowered}.")
