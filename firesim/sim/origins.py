"""Births that are due in; a table of when each happens, and where its emitter then is, out."""

from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Columns, WordColumns
from firesim.effect import components as parent
from firesim.effect.clock import SLACK
from firesim.effect.compile import Source
from firesim.sim.schedule import Carriers, Due

KEY, NUMBER, BORN, PASSES = 0, 2, 3, 4
LEAD, TIME, VIGOUR = 0, 1, 2
PLACE, VELOCITY, TINT = 0, 3, 6

AT_THE_ORIGIN = np.zeros((TINT + 4, 1), np.float32)[:, :0]


class Origins(NamedTuple):
    """A column a birth, or for a sheet a column a row."""

    names: WordColumns
    times: Columns
    places: Columns  # none for an emitter that stands still


def origins(source: Source, parents: Carriers, due: Due) -> Origins:
    emitter, clock, particles, count = (
        source.emitter,
        source.clock,
        parents.particles,
        len(due.number),
    )
    since = due.event + due.delay - particles.body[parent.LEAD, due.carrier]
    steps = np.ceil(since - SLACK)
    lead = np.maximum(steps - since, 0)
    born = steps.astype(np.int64) + particles.identity[parent.BORN, due.carrier].view(np.int32)
    names = np.empty((PASSES + 1, count), np.uint32, like=born)
    names[KEY], names[KEY + 1], names[NUMBER], names[BORN] = *due.key, due.number, born
    names[PASSES] = particles.emitter[0, due.carrier] + bool(emitter.generations)
    times = np.ones_like(names[: VIGOUR + 1], np.float32)
    times[LEAD] = lead
    if source.weave:
        times[TIME] = (born % clock.period - lead) * clock.tick
    seconds = due.event * clock.tick
    if emitter.ignite and emitter.on == "birth":
        times[VIGOUR] = np.minimum((seconds - emitter.start) / emitter.ignite, 1)
    if emitter.die_down and emitter.stop is not None:
        times[VIGOUR] = np.minimum((emitter.stop - seconds) / emitter.die_down, times[VIGOUR])
    if parents.is_root and not (emitter.move or source.birth.inherit_color):
        return Origins(names, times, AT_THE_ORIGIN)
    places = np.zeros((len(AT_THE_ORIGIN), count), np.float32, like=born)
    places[TINT:] = particles.tint[:, due.carrier] if particles.tint.size else 1
    if not parents.is_root:
        with np.errstate(all="ignore"):  # a parent may have flown off to infinity
            _carried(source, parents, due, places)
    if emitter.move:
        _moved(source, seconds, places)
    return Origins(names, times, places)


def _carried(source: Source, parents: Carriers, due: Due, places: np.ndarray) -> None:
    """Each birth lies where its parent was at that moment, so a fast parent leaves no clumps."""
    particles, rows = parents.particles, due.carrier
    own = particles.velocity[:, rows]
    if source.emitter.on == "hit":
        places[PLACE:VELOCITY] = particles.contact[parent.HIT_PLACE : parent.HIT_PLACE + 3, rows]
        places[VELOCITY:TINT] = own
        return
    body, age = particles.body[: parent.LEAD, rows], parents.age[rows]
    latest = np.minimum(age, parents.end[rows])
    lived = np.maximum(latest - np.maximum(age - 1, 0), SLACK)
    pace = (body[: parent.PREVIOUS] - body[parent.PREVIOUS :]) / lived
    places[PLACE:VELOCITY] = body[: parent.PREVIOUS] - pace * np.clip(latest - due.event, 0, lived)
    places[VELOCITY:TINT] = np.where(lived > 0.05, pace * source.clock.rate, own)


def _moved(source: Source, seconds: np.ndarray, places: np.ndarray) -> None:
    stops = zip(*source.emitter.move or (), strict=True)
    keys, offsets = (np.array(part, float, like=seconds) for part in stops)
    speeds = np.diff(offsets, axis=0) / np.diff(keys)[:, None]
    leg = keys.searchsorted(seconds - SLACK * source.clock.tick)
    places[VELOCITY:TINT] += np.pad(speeds, ((1, 1), (0, 0)))[leg].T
    for axis in range(3):
        places[PLACE + axis] += np.interp(seconds, keys, offsets[:, axis])
