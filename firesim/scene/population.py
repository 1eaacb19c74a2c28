"""Estimates the greatest number of live particles of each emitter.

The estimate needs only rates, bursts and lifetimes, so a runaway preset is refused unrun.
Where particles draw a burst or a chance, the mean is taken. Whether a parent ever hits cannot be
foreseen, so it counts as hitting once, and the simulation stops if more take it past the limit.
"""

import math
from typing import NamedTuple

from firesim.preset import lineage
from firesim.preset.emitter import Emitter
from firesim.preset.schema import Preset

TRAIL_COST = 64  # particles
COUNTLESS = 1e100  # counts stop here, short of overflow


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
