"""Shows a looping fire as it catches or dies, for the phases of a sprite sheet.

The simulation is the loop's own throughout, so the last moment of catching and the first of dying
are the loop's exactly, however short the phase is beside a particle's life. Only lives and
opacities differ. A flame is short while its particles live briefly; smoke that outlasts the phase
is faded instead, from its source outwards.
"""

from typing import Literal, NamedTuple

import numpy as np

from firesim.effect.clock import moment
from firesim.effect.compile import Effect, Source
from firesim.effect.components import Fade, Lifetime, Particles
from firesim.fields.color import smooth
from firesim.sim.schedule import parents_in
from firesim.sim.world import Snapshot

FRONT = 0.5  # of a life: how gradually the fading passes along a plume
SHORTEST = 1e-3  # of a life


class Phase(NamedTuple):
    kind: Literal["start", "end"]
    progress: float  # from 0 to 1
    seconds: float  # its whole length


def phased(snapshot: Snapshot, effect: Effect, phase: Phase) -> Snapshot:
    """Gives the particles the lives and opacities that they have in this phase."""
    runs = {
        source.group: [
            (run, _phased(particles, source, snapshot.time, phase))
            for run, particles in snapshot.runs.get(source.group, ())
        ]
        for source in effect.sources.values()
    }
    return snapshot._replace(runs=runs)


def _phased(particles: Particles, source: Source, time: float, phase: Phase) -> Particles:
    (kind, progress, seconds), now = phase, moment(source.clock, time)
    _, ages, _, _ = parents_in(particles, now.step, is_root=False)
    # From here on times are in lengths of the phase. What lives forever has a pace of 0.
    age = (ages - now.back) * (now.tick / seconds)
    pace = particles.lifetime.pace * (seconds / now.tick) if len(particles.lifetime) else age * 0
    life = np.clip(age * pace, 0, 1)
    strength, shown = (_catching if kind == "start" else _dying)(progress, age, life)
    is_brief = source.emitter.lifetime.high <= seconds or not source.look.covers
    if is_brief and len(particles.lifetime):
        share = np.maximum(strength, SHORTEST)
        lifetime = np.stack([particles.lifetime.pace / share, particles.lifetime.end * share])
        particles = particles._replace(lifetime=Lifetime(lifetime.astype(np.float32)))
        shown = np.minimum(3 * strength, 1)
    return particles._replace(fade=Fade((1 - shown)[None].astype(np.float32)))


def _catching(progress: float, age: np.ndarray, life: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the share of life left to short-lived particles, and the opacity of the others."""
    strength = age * 0 + progress**1.5 * (2.5 - 1.5 * progress)
    return strength, smooth((progress * (1 + FRONT) - life) / FRONT) ** 2


def _dying(progress: float, age: np.ndarray, life: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Like `_catching`. Each keeps the strength it was born with, and all fade by the end."""
    fuel, left = 1 - smooth(progress - age), 1 - progress
    return np.sqrt(fuel) * left**0.7, fuel * smooth((left * (1 + FRONT) - 1 + life) / FRONT)
