"""Retimes a preset's emitters for a sweep, for dying out, and for a loop."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, TypeVar

from firesim.preset import lineage
from firesim.preset.emitter import Emitter
from firesim.preset.record import Table
from firesim.preset.schema import Adjust, Preset, Time
from firesim.preset.values import INSTANT, Keyframes, Span, periodic

# Shares of `die_out`: for a sweep's front to cross, and for what was last born to fade.
CROSSING, FADING = 0.3, 0.4

TableT = TypeVar("TableT", bound=Table)
NOTICEABLE = 0.02  # the change in a rate that is worth a note


def swept(preset: Preset, adjust: Adjust) -> Preset:
    """Times a preset's emitters to the sweep and the dying out that `[adjust]` asks for.

    As written, `stop` is when a swept shape's first place stops. Here it becomes the last place's,
    so that lifetimes and limits need know nothing of sweeps.
    """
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


def looped(preset: Preset, prefix: str, notes: list[str]) -> Preset:
    """Makes the emitters and the camera's orbit periodic. `prefix` starts the names in notes.

    Each period has a root particle of its own, with the same key. So if a steady emitter spawns a
    whole number in one period, the next period spawns the same particles again.
    """
    if not preset.time.loop:
        return preset
    period = preset.time.duration
    emitters, started = dict(preset.emitters), lineage.started_by_root(preset)
    for name, emitter in emitters.items():
        if name in started and emitter.rate and _outlasts(emitter, period):
            emitters[name] = _steady(emitter, period)
            notes += [
                f"emitter.{prefix}{name} {note}"
                for note in _loop_adjustments(emitter, emitters[name])
            ]
        elif not emitter.parent:
            emitters[name] = _brought_forward(emitter, period)
    camera = preset.camera
    orbit = 360 * periodic(camera.orbit / 360, period)
    if not prefix and abs(orbit - camera.orbit) > NOTICEABLE * abs(camera.orbit):
        notes.append(f"the camera orbits at {orbit:.6g} degrees a second, to close the loop.")
    return preset.replace(emitters=emitters, camera=camera.replace(orbit=orbit))


def repeated(preset: Preset, prefix: str, notes: list[str]) -> Preset:
    """Makes the keyframes repeat in each period of a loop."""

    def again(table: TableT, path: str) -> TableT:
        tracks = table.keyframes.items()
        return table.restated(
            {key: _repeated(track, f"{path}.{key}", preset.time, notes) for key, track in tracks}
        )

    if not preset.time.loop:
        return preset
    stated: dict[str, object] = {}
    for key, value in preset.stated.items():
        if isinstance(value, dict):
            stated[key] = {name: again(one, f"{key}.{prefix}{name}") for name, one in value.items()}
        elif isinstance(value, Table) and (key == "adjust" or not prefix):
            stated[key] = again(value, f"effect.{prefix}{key}" if prefix else key)
    return preset.restated(stated)


def interleaves(emitter: Emitter, period: float | None) -> bool:
    """Whether the births of one period's root may fall among those of another's."""
    return period is not None and emitter.rate > 0 and emitter.burst.high > 0


def last_from_root(emitter: Emitter, period: float | None) -> float:
    """Gives the seconds from a root's birth to its last spawn: at most a period in a loop."""
    last = lineage.last_birth(emitter.replace(on="birth"), math.inf)
    return last if period is None else min(last, emitter.start + period)


def _repeated(track: Keyframes[Any], path: str, time: Time, notes: list[str]) -> object:
    keys, period = track.keys, time.duration
    first, last = keys[0].value, keys[-1].value
    is_angle = path.endswith((".rotation", ".roll", ".turn"))
    closes = first == last or (is_angle and (last - first) % 360 == 0)
    if not closes and keys[-1].time <= time.warmup:
        notes.append(f"{path} keeps its last value in the loop: its keyframes end in the warm-up.")
        return last
    if keys[-1].time - keys[0].time > period + INSTANT:  # then only the part that changes counts
        changes = [i for i, pair in enumerate(pairwise(keys)) if pair[0].value != pair[1].value]
        track = track._replace(keys=keys[changes[0] : changes[-1] + 2])
    start, span = track.keys[0].time, track.keys[-1].time - track.keys[0].time
    if span > period + INSTANT:
        notes.append(f"{path} runs its keyframes in {period:g} s, not {span:g}, to fit the loop.")
        track = track.retimed(start * (1 - period / span), period / span)
    if not closes:
        notes.append(f"{path} keeps the loop open: its last keyframe differs from its first.")
    return track._replace(period=period)


def _outlasts(emitter: Emitter, period: float) -> bool:
    """Tells whether an emitter runs for longer than the period, and so becomes steady."""
    return emitter.stop is None or emitter.stop - emitter.start > period


def _brought_forward(emitter: Emitter, period: float) -> Emitter:
    """Drops whole periods from an emitter's delay, since each would need a root particle."""
    if not (wait := emitter.start // period * period):
        return emitter
    return emitter.replace(
        start=max(emitter.start - wait, 0.0),
        stop=None if emitter.stop is None else emitter.stop - wait,
        move=emitter.move and tuple((at - wait, offset) for at, offset in emitter.move),
    )


def _mean_rate(emitter: Emitter) -> float:
    if not (track := emitter.keyframes.get("rate")):
        return emitter.rate
    keys = track.straightened().keys
    births = sum((a.value + b.value) / 2 * (b.time - a.time) for a, b in pairwise(keys))
    return float(births / keys[-1].time)


def _steady(emitter: Emitter, period: float) -> Emitter:
    rate = mean = _mean_rate(emitter)
    if emitter.capacity:  # the rate that it settles to
        rate = min(rate, emitter.capacity / max(emitter.lifetime.middle, 1e-9))
    multiple = 2 if emitter.sheet else 1  # rows are staggered in pairs
    rate = max(round(rate * period / multiple), 1) * multiple / period
    if "rate" not in emitter.keyframes:
        emitter = emitter.replace(rate=rate)
    elif mean:
        emitter = emitter.scaled("rate", rate / mean)
    emitter = emitter.replace(ignite=0.0, die_down=0.0)
    if emitter.parent:  # it starts a cycle, and its other keys are for later generations too
        return emitter
    move = emitter.move
    if move and move[-1][0] > 0:
        move = tuple((at * period / move[-1][0], offset) for at, offset in move)
    return emitter.replace(start=0.0, stop=period, burst=Span(0, 0), capacity=None, move=move)


def _loop_adjustments(emitter: Emitter, steady: Emitter) -> list[str]:
    """Describes what `_steady` changed, in words that follow the emitter's name."""
    notes = []
    before, after = _mean_rate(emitter), _mean_rate(steady)
    if abs(after - before) > NOTICEABLE * before:
        notes.append(f"spawns {after:.4g} a second, not {before:.4g}, to fit the loop.")
    before, after = (one.move[-1][0] if one.move else 0 for one in (emitter, steady))
    if not math.isclose(before, after):
        notes.append(f"makes its move in {after:g} s, not {before:g}, to fit the loop.")
    if steady.move and steady.move[0][1] != steady.move[-1][1]:
        notes.append("jumps back each loop: its move does not end at its start.")
    return notes
