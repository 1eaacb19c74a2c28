"""How much a preset may ask for. The limits of single keys are in the schema."""

import math
from collections.abc import Iterator

from firesim.preset import lineage
from firesim.preset.finding import Finding, finding
from firesim.preset.population import COUNTLESS, live_particles
from firesim.preset.schema import LONGEST, Preset
from firesim.preset.wording import amount, either

MAX_PRESET_BYTES = 1_000_000
MAX_PARTICLE_FILE_BYTES = 30_000_000  # it may hold its texture
MAX_EXTENDS_DEPTH = 16
MAX_PIXELS = 64_000_000
MAX_SPRITE_SIDE = 8192
MAX_FRAMES = 100_000
MAX_SECONDS = LONGEST
MAX_STEPS = 10_000_000
MAX_PARTICLES = 50_000_000


def simulated_seconds(preset: Preset) -> float:
    """The time of the still or of the animation's end, whichever is later."""
    return preset.time.warmup + max(preset.time.at, preset.time.duration)


def excesses(preset: Preset) -> Iterator[Finding]:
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
    rates: dict[tuple[str, ...], float] = {("time",): time.steps_per_second}
    rates |= {("emitter", name): e.steps_per_second or 0 for name, e in preset.emitters.items()}
    for table, rate in rates.items():
        if rate * seconds > MAX_STEPS:
            message = _over(rate * seconds, "steps", MAX_STEPS, f"steps_per_second or {lengths[0]}")
            paths, message = finding(table, "steps_per_second", message)
            yield Finding([*paths, ("time", lengths[0])], message)


def overpopulation(preset: Preset) -> Iterator[Finding]:
    """Too many live particles, in a preset whose family of emitters is sound."""
    seconds = simulated_seconds(preset)
    if preset.time.loop:  # it has been burning for as long as anything lives
        reach = lineage.reach(preset)
        past = max(reach.values(), default=0)
        if MAX_SECONDS < past < math.inf:
            message = _over(past, "seconds before the loop", MAX_SECONDS, "its lifetime")
            yield finding(("emitter", max(reach, key=reach.__getitem__)), "lifetime", message)
            return
        seconds += min(past, COUNTLESS)
    counts = live_particles(preset, seconds)
    if (total := sum(counts.values())) <= MAX_PARTICLES:
        return
    name = max(counts, key=counts.__getitem__)
    causes = ["generations", "rate", "burst", "sheet", "puff", "trail", "lifetime"]
    keys = [key for key in causes if preset.emitters[name].stated.get(key)]
    estimate = amount(float(f"{total:.3g}"))
    message = (
        f"brings the live particles to about {estimate}, and the limit is "
        f"{amount(MAX_PARTICLES)}. Lower its {either(keys)}."
    )
    yield finding(("emitter", name), " ".join(keys), message)


def _over(count: float, things: str, limit: float, keys: str) -> str:
    return f"asks for {amount(count)} {things}, and the limit is {amount(limit)}. Lower {keys}."
