"""Times a preset's emitters to the sweep and the dying out that `[adjust]` asks for.

As written, `stop` is when a swept shape's first place stops. Here it becomes the last place's, so
that lifetimes and limits need know nothing of sweeps.
"""

import math
from collections.abc import Iterator

from firesim.preset import lineage
from firesim.preset.emitter import Emitter
from firesim.preset.schema import Adjust, Preset

# Shares of `die_out`: for a sweep's front to cross, and for what was last born to fade.
CROSSING, FADING = 0.3, 0.4


def swept(preset: Preset, adjust: Adjust) -> Preset:
    if not (adjust.sweep or adjust.die_out or any(e.sweep for e in preset.emitters.values())):
        return preset
    time, reach, emitters = preset.time, lineage.reach(preset), {}
    for name, emitter in preset.emitters.items():
        sweep = emitter.sweep if emitter.parent else adjust.sweep or emitter.sweep
        emitter = emitter.replace(sweep=sweep if can_sweep(emitter) else None)
        if emitter.sweep and emitter.stop is not None:
            emitter = emitter.replace(stop=emitter.stop + emitter.sweep.leaving)
        if adjust.die_out and emitter.rate and not emitter.parent:
            emitter = _dying(emitter, adjust.die_out, _end(preset), reach[name])
        if time.loop and emitter.stop is None and not emitter.parent:  # it has always been alight
            emitter = emitter.replace(sweep=None)
        emitters[name] = emitter
    return preset.replace(emitters=emitters)


def short_clip_warning(preset: Preset) -> Iterator[str]:
    """Warns if the clip is too short for the fire to catch before it goes out."""
    adjust, end = preset.adjust, _end(preset)
    needed = adjust.die_out + (adjust.sweep.seconds if adjust.sweep else 0)
    if adjust.die_out and needed > end:
        yield (
            f"lighting and dying out take {needed:g} s, and there are only {end:g}. "
            "Give a longer --duration, or a shorter --die-out or --sweep."
        )
    elif adjust.die_out:
        reach = lineage.reach(preset)
        for name, emitter in preset.emitters.items():
            is_steady = emitter.rate and not emitter.parent
            if is_steady and end <= emitter.start + reach[name] < math.inf:
                yield (
                    f"emitter.{name} spawns nothing: its particles last {reach[name]:.3g} s, and "
                    f"--die-out has them gone by {end:g} s. Give a longer --duration."
                )


def _end(preset: Preset) -> float:
    return preset.time.duration + (0 if preset.time.loop else preset.time.warmup)


def can_sweep(emitter: Emitter) -> bool:
    return (emitter.shape != "point" or bool(emitter.prop)) and not emitter.burst.high


def _dying(emitter: Emitter, seconds: float, end: float, reach: float) -> Emitter:
    """Fades an emitter so that its last particle, which lasts `reach`, is gone by `end`."""
    stop = max(end - max(FADING * seconds, reach if reach < math.inf else 0), emitter.start)
    if emitter.stop is not None and emitter.stop <= stop:
        return emitter
    sweep = emitter.sweep and emitter.sweep._replace(leaving=CROSSING * seconds)
    die_down = (1 - FADING) * seconds - (sweep.leaving if sweep else 0)
    return emitter.replace(stop=stop, die_down=die_down, sweep=sweep)
