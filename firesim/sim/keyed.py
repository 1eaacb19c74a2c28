"""Gives newborn particles the values that their keyframes had at the time of each birth."""

import numpy as np

from firesim.effect.compile import Source
from firesim.effect.components import Particles
from firesim.effect.keyed import Keyed
from firesim.maths.random import slot
from firesim.scene.placement import SMALLEST
from firesim.sim.origins import Births
from firesim.sim.schedule import Due, Parents, birth_times, drawn

SPARSEST = 1e-3  # of a sheet's greatest rate


def apply_keyframes(
    source: Source, parents: Parents, due: Due, births: Births, particles: Particles
) -> None:
    keyed, emitter = source.keyed, source.emitter
    if not (keyed.values or keyed.strength or len(particles.birth_pose)):
        return
    seconds = birth_times(births.born, births.lead, source.clock)

    def spread(values: np.ndarray) -> np.ndarray:
        """Repeats each birth's value for all the particles of that birth."""
        return values.astype(np.float32).repeat(source.per_birth, axis=-1)

    for name in keyed.values.keys() & {"size", "intensity"}:
        low, high = spread(keyed.values[name].at(seconds))
        if any(span.low < span.high for _, span, _ in emitter.keyframes[name].keys):
            key = particles.identity.key_low, particles.identity.key_high
            low = low + drawn(key, slot(name)) * (high - low)
        setattr(particles.initial, name, low)
    if "color" in keyed.values:
        color = spread(keyed.values["color"].at(seconds))
        particles.tint.color *= color[:3]
        particles.tint.alpha = color[3]
    if keyed.strength and not source.children:
        # Below 1 there are fewer dots, by their strength. A flame is lower as well.
        strength = np.maximum(keyed.strength.at(seconds)[0], SMALLEST if emitter.sheet else 1)
        particles.lifetime.end *= (longer := spread(np.sqrt(strength)))
        particles.lifetime.pace /= longer
    gaps = seconds * 0 + (1 / emitter.rate if emitter.sheet and emitter.rate else 0)
    if emitter.sheet and "rate" in keyed.values:
        sparse = 1 / np.maximum(keyed.values["rate"].at(seconds)[0] / emitter.rate, SPARSEST)
        particles.initial.spacing, gaps = spread(sparse), gaps * sparse
    if source.sites and due.site is not None:
        particles.birth_pose.columns[:] = spread(source.sites.poses(due.site))
    elif keyed.links and parents.is_root:
        now, before = _frames(keyed, seconds), _frames(keyed, seconds - gaps)
        particles.birth_pose.columns[:] = spread(np.concatenate([now, before - now]))
    elif len(particles.birth_pose):
        particles.birth_pose.columns[:] = spread(
            parents.particles.birth_pose.columns[:, due.parent]
        )


def _frames(keyed: Keyed, seconds: np.ndarray) -> np.ndarray:
    """Returns the rows of a `Basis` at each time: its origin, and then its axes."""
    x = y = z = angle = seconds * 0
    size = angle + 1
    for position, rotation, scale in keyed.links:
        cos, sin, (right, up, front) = np.cos(angle), np.sin(angle), position.at(seconds) * size
        x, y, z = x + cos * right - sin * up, y + sin * right + cos * up, z + front
        angle = angle + rotation.at(seconds)[0] * (np.pi / 180)
        size = np.maximum(size * scale.at(seconds)[0], SMALLEST)
    return np.stack([x, y, z, np.cos(angle) * size, np.sin(angle) * size, size])
