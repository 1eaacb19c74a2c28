"""A preset in; notes on keys that have no effect, and on a picture that will be empty, out."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from firesim.preset.schema import Preset


class Unused(NamedTuple):
    """Keys that do nothing in some case. Each that a table sets, off its default, gets a note."""

    table: str  # "emitter", "emitter.sheet", "flow", "camera"...; "" is the top level
    keys: str  # with spaces between; `size` stands for `size_end` and `size_over_life` too
    applies: Callable[[Any, Preset], object]  # to that table, in that preset
    reason: str  # continues "emitter.a.size has no effect"


UNUSED = [
    Unused("emitter", "bounce friction", lambda e, _: not e.collide, "without collide"),
    Unused("emitter", "trail_taper", lambda e, _: not e.trail, "without a trail"),
]


def unused_keys(preset: Preset) -> Iterator[str]:
    for path, table in preset.tables():
        is_named = path and isinstance(preset.value_of(path[0]), dict)
        heading = ".".join(path[:1] + path[2:] if is_named else path)
        for rule in UNUSED:
            if rule.table == heading and rule.applies(table, preset):
                for name in rule.keys.split():
                    for key, entry in table.fields[name].entries.items():
                        if table.value_of(key) != entry.resolved_default:
                            yield f"{'.'.join((*path, key))} has no effect {rule.reason}."


def emptiness(preset: Preset, last_death: float) -> Iterator[str]:
    time = preset.time
    if not any(emitter.rate or emitter.burst.high for emitter in preset.emitters.values()):
        yield "no particle is ever born. Give an emitter a rate or a burst."
    elif not time.loop and 0 < last_death <= time.warmup:
        yield (
            f"the last particle dies by {last_death:g} s, within the warm-up of {time.warmup:g} s. "
            f"Set time.warmup = 0, and time.at = {last_death / 2:g} or so for the still."
        )
