"""Finds each limit that a preset or its scene exceeds."""

import math
from collections.abc import Iterator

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
from firesim.preset.schema import Preset
from firesim.scene import Part, Scene
from firesim.scene.population import live_particles, loop_seconds
from firesim.wording import KeyPath, amount, either


def simulated_seconds(preset: Preset) -> float:
    """The time of the still or of the animation's end, whichever is later."""
    return preset.time.warmup + max(preset.time.at, preset.time.duration)


def limit_errors(preset: Preset) -> Iterator[Finding]:
    """The limits on pixels and time that a preset is over."""
    image, time = preset.image, preset.time
    if image.width * image.height > MAX_PIXELS:
        message = _over(image.width * image.height, "pixels", MAX_PIXELS, "width or height")
        yield finding(("image",), "width height", message)
    if (frames := round(time.duration * time.fps)) > MAX_FRAMES:
        message = _over(frames, "frames", MAX_FRAMES, "duration or fps")
        yield finding(("time",), "duration fps", message)
    seconds = simulated_seconds(preset)
    lengths = sorted(["warmup", "at", "duration"], key=lambda key: -getattr(time, key))
    if seconds > MAX_SECONDS:
        message = _over(seconds, "seconds", MAX_SECONDS, "warmup, at or duration")
        yield finding(("time",), " ".join(lengths), message)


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
    yield from too_many_pieces(preset)
    yield from _fluids(scene)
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


def _steps(part: Part, seconds: float) -> Iterator[Finding]:
    time = part.preset.time
    longest = max(["warmup", "at", "duration"], key=lambda key: getattr(time, key))
    if seconds > MAX_SECONDS and part.start < 0:
        yield finding(
            _placing(part), "start", _over(seconds, "seconds", MAX_SECONDS, "its head start")
        )
    rates = {_placing(part) if part.prefix else ("time",): time.steps_per_second}
    for name, emitter in part.preset.emitters.items():
        rates["emitter", part.prefix + name] = emitter.steps_per_second or 0
    for table, rate in rates.items():
        if rate * seconds > MAX_STEPS:
            message = _over(rate * seconds, "steps", MAX_STEPS, f"steps_per_second or {longest}")
            paths, message = finding(table, "steps_per_second", message)
            yield Finding([*paths, ("time", longest)], message)


def _fluids(scene: Scene) -> Iterator[Finding]:
    cells = work = 0
    for part, grid in scene.fluids:
        own, seconds = math.prod(grid.shape), simulated_seconds(scene.preset) - part.start
        cells, work = cells + own, work + own * grid.steps_to(seconds)
        table = _placing(part) if part.prefix else ("fluid",)
        if scene.preset.style.kind != "none":
            hint = "Leave the style out, or use an effect made of puffs."
            yield finding(("style",), "kind", f"cannot draw a fluid. {hint}")
        elif scene.preset.burn:
            yield finding(("burn",), "region", "cannot have a fluid. Give its smoke as puffs.")
        elif cells > MAX_FLUID_CELLS:
            yield finding(table, "cells", _over(cells, "cells", MAX_FLUID_CELLS, "fluid.cells"))
        elif work > MAX_FLUID_WORK:
            keys = "fluid.cells, or time's warmup, at or duration"
            yield finding(table, "cells", _over(work, "steps of a cell", MAX_FLUID_WORK, keys))
        else:
            continue
        return


def _past(part: Part) -> Iterator[Finding]:
    """Checks the time before a loop, which is simulated as far back as the longest life."""
    period = part.preset.time.duration
    for name, past in lineage.reach(part.preset).items():
        path, emitter = ("emitter", part.prefix + name), part.preset.emitters[name]
        if MAX_SECONDS < past < math.inf:
            yield finding(
                path,
                "lifetime",
                _over(past, "seconds before the loop", MAX_SECONDS, "its lifetime"),
            )
        elif emitter.generations and emitter.start / period > MAX_STEPS:
            yield finding(
                path,
                "start",
                _over(emitter.start / period, "turns of the loop", MAX_STEPS, "its start"),
            )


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


def _over(count: float, things: str, limit: float, keys: str) -> str:
    return f"asks for {amount(count)} {things}, and the limit is {amount(limit)}. Lower {keys}."
