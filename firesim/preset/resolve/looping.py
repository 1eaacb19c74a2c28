"""A preset in; its periodic variant, and a note of each thing that had to bend, out.

Each period has a root particle of its own, with the same key. So if a steady emitter spawns a
whole number in one period, the next period spawns the same particles again.
"""

import math

from firesim.preset import lineage
from firesim.preset.emitter import Emitter
from firesim.preset.schema import Preset
from firesim.preset.values import Span

NOTICEABLE = 0.005  # the change in a rate that is worth a note


def looped(preset: Preset) -> tuple[Preset, list[str]]:
    if not preset.time.loop:
        return preset, []
    period, notes = preset.time.duration, []
    emitters, started = dict(preset.emitters), lineage.started_by_root(preset)
    for name, emitter in emitters.items():
        if name in started and emitter.rate and _outlasts(emitter, period):
            emitters[name] = steady = _steady(emitter, period)
            if (
                abs(steady.rate - emitter.rate)
                > (NOTICEABLE if emitter.sheet else 1e-9) * emitter.rate
            ):
                notes.append(
                    f"emitter.{name} spawns {steady.rate:.6g} a second, not {emitter.rate:.6g}, "
                    "to fit the loop."
                )
            before, after = (one.move[-1][0] if one.move else 0 for one in (emitter, steady))
            if not math.isclose(before, after):
                notes.append(
                    f"emitter.{name} makes its move in {after:g} s, not {before:g}, "
                    "to fit the loop."
                )
            if steady.move and steady.move[0][1] != steady.move[-1][1]:
                notes.append(
                    f"emitter.{name} jumps back each loop: its move does not end at its start."
                )
    camera = preset.camera
    orbit = 360 * periodic(camera.orbit / 360, period)
    if abs(orbit - camera.orbit) > NOTICEABLE * abs(camera.orbit):
        notes.append(f"the camera orbits at {orbit:.6g} degrees a second, to close the loop.")
    return preset.replace(emitters=emitters, camera=camera.replace(orbit=orbit)), notes


def periodic(frequency: float, period: float | None) -> float:
    """The nearest frequency that fits a loop, without coming to a stop."""
    if period is None or frequency == 0:
        return frequency
    return math.copysign(max(round(abs(frequency) * period), 1), frequency) / period


def interleaves(emitter: Emitter, period: float | None) -> bool:
    """Whether the births of one period's root may fall among those of another's."""
    return period is not None and emitter.rate > 0 and emitter.burst.high > 0


def last_from_root(emitter: Emitter, period: float | None) -> float:
    """Seconds from a root's birth to the last that it causes. In a loop the next takes over."""
    last = lineage.last_birth(emitter.replace(on="birth"), math.inf)
    return last if period is None else min(last, emitter.start + period)


def _outlasts(emitter: Emitter, period: float) -> bool:
    """One that does not is played whole in each period."""
    return emitter.stop is None or emitter.stop - emitter.start > period


def _steady(emitter: Emitter, period: float) -> Emitter:
    rate = emitter.rate
    if emitter.capacity:  # the rate that it settles to
        rate = min(rate, emitter.capacity / max(emitter.lifetime.middle, 1e-9))
    multiple = 2 if emitter.sheet else 1  # rows are staggered in pairs
    births = max(round(rate * period / multiple), 1) * multiple
    emitter = emitter.replace(rate=births / period, ignite=0.0, die_down=0.0)
    if emitter.parent:  # it starts a cycle, and its other keys are for later generations too
        return emitter
    move = emitter.move
    if move and move[-1][0] > 0:
        move = tuple((at * period / move[-1][0], offset) for at, offset in move)
    return emitter.replace(start=0.0, stop=period, burst=Span(0, 0), capacity=None, move=move)
