"""A checked preset in; the scene that will really run out.

`[adjust]`, `quality` and a loop are worked into ordinary keys here and nowhere else. The limits,
the plan, the notes and the compiler all read the result.
"""

from functools import cached_property

from firesim.preset import lineage
from firesim.preset.pictures import picture_notes
from firesim.preset.resolve import notes
from firesim.preset.resolve.adjust import adjusted
from firesim.preset.resolve.looping import looped, periodic
from firesim.preset.schema import Preset

__all__ = ["Scene", "resolve"]


class Scene:
    """What runs. To change it, change the preset as written and resolve that."""

    def __init__(self, written: Preset) -> None:
        self._written = written.restated({})  # a copy, which does not hold this scene in turn
        self.preset, self._loop_notes = looped(adjusted(written))

    @property
    def warmup(self) -> float:
        """The warm-up in seconds, rounded to the nearest step."""
        time = self.preset.time
        rate = periodic(time.steps_per_second, time.duration if time.loop else None)
        return round(time.warmup * rate) / rate

    @cached_property
    def last_death(self) -> float:
        """The time by which every particle is gone; inf for a continuous effect."""
        return lineage.last_death(self.preset)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What had to bend, which keys have no effect, and why nothing shows."""
        return (
            *(note for source in self._written.origin.sources for note in source.notes),
            *picture_notes(self._written),
            *self._loop_notes,
            *notes.unused_keys(self._written),
            *notes.emptiness(self.preset, self.last_death),
        )


def resolve(preset: Preset) -> Scene:
    """The preset keeps the result, so that it is worked out once however many ask."""
    if "scene" not in vars(preset):
        vars(preset)["scene"] = Scene(preset)
    scene: Scene = vars(preset)["scene"]
    return scene
