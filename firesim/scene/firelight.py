"""Chooses when to sample the flames for lamps, and gives the embers' heat at any time."""

import math

from firesim.preset.values import Keyframes, value_at
from firesim.scene import Scene

LONGEST_WAIT = 3.0  # seconds, for the first particles to live out their lives
SAMPLE_DELAYS = (0.0, 0.17)  # seconds after a flame is full grown
MOST_MOMENTS = 3
WARMING = 1.2  # embers take this many times as long as their flames to catch
COOLING = 6.0  # seconds


def lamp_times(scene: Scene) -> list[float]:
    """Moments when each steady flame is full grown. None if a flame travels or bursts."""
    ripe = set()
    for part in scene.parts:
        for emitter in part.preset.emitters.values():
            if not emitter.lights_props or emitter.parent:
                continue
            if emitter.move or emitter.burst.high or part.placement.moves:
                return []
            grown = emitter.start + emitter.ignite + min(emitter.lifetime.high, LONGEST_WAIT)
            for keyed in (part.strength, emitter.value_of("rate")):
                if isinstance(keyed, Keyframes):
                    grown = max(grown, max(keyed.keys, key=lambda key: key.value).time)
            if emitter.stop is not None and not scene.preset.time.loop:
                grown = min(grown, max(emitter.stop - emitter.die_down, emitter.start))
            ripe.add(max(math.ceil(2 * (part.start + grown)) / 2, 0))
    return sorted(time + delay for time in sorted(ripe)[-MOST_MOMENTS:] for delay in SAMPLE_DELAYS)


def warmth(scene: Scene, seconds: float) -> float:
    """Gives the embers' heat from 0 to 1. It follows the flames born on props, if there are any."""
    warmths = []
    for part in scene.parts:
        for emitter in part.preset.emitters.values():
            if not (emitter.prop and emitter.lights_props):
                continue
            now = seconds - part.start
            level = min(value_at(part.strength, now), 1) ** 0.5
            if not scene.preset.time.loop:
                level *= min(max((now - emitter.start) / (WARMING * emitter.ignite or 1e-9), 0), 1)
                if emitter.stop is not None:
                    level *= math.exp(-max(now - emitter.stop, 0) / COOLING)
            warmths.append(level)
    return max(warmths, default=1.0)
