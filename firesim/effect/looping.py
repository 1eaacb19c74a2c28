"""A preset in; its periodic variant, and a note of each thing that had to bend, out.

Each period has a root particle of its own, with the same key. So if a steady emitter bears a
whole number in one period, the next period bears the same particles again.
"""

from firesim.maths.waves import periodic
from firesim.preset.emitter import Emitter
from firesim.preset.schema import Preset
from firesim.preset.values import Span

NOTICEABLE = 0.005  # the change in a rate that is worth a note


def looped(preset: Preset) -> tuple[Preset, list[str]]:
    if not preset.time.loop:
        return preset, []
    period, notes = preset.time.duration, []
    emitters = dict(preset.emitters)
    for name, emitter in emitters.items():
        if emitter.rate and emitter.stop is None and not emitter.parent:
            emitters[name] = steady = _steady(emitter, period)
            if (
                abs(steady.rate - emitter.rate)
                > (NOTICEABLE if emitter.sheet else 1e-9) * emitter.rate
            ):
                notes.append(
                    f"emitter.{name} bears {steady.rate:.6g} a second, not {emitter.rate:.6g}, "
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


def interleaves(emitter: Emitter, period: float | None) -> bool:
    """Whether the births of one period's root may fall among those of another's."""
    if period is None or emitter.stop is None or not emitter.rate:
        return False
    return emitter.burst.high > 0 or emitter.stop - emitter.start > period


def _steady(emitter: Emitter, period: float) -> Emitter:
    rate = emitter.rate
    if emitter.capacity:  # the rate that it settles to
        rate = min(rate, emitter.capacity / max(emitter.lifetime.middle, 1e-9))
    multiple = 2 if emitter.sheet else 1  # rows are staggered in pairs
    births = max(round(rate * period / multiple), 1) * multiple
    move = emitter.move
    if move and move[-1][0] > 0:
        move = tuple((at * period / move[-1][0], offset) for at, offset in move)
    return emitter.replace(
        rate=births / period,
        start=0.0,
        stop=period,
        ignite=0.0,
        burst=Span(0, 0),
        capacity=None,
        move=move,
    )
