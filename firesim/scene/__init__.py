"""Resolves a checked preset into the scene that will really run.

Placed effects, `[adjust]`, `quality` and a loop are worked in here and nowhere else. The limits,
the plan, the notes and the compiler all read the result.
"""

from functools import cached_property

from firesim.preset import lineage
from firesim.preset.checks import prop_notes
from firesim.preset.schema import Preset
from firesim.preset.values import periodic
from firesim.scene import notes, style
from firesim.scene.fluid import Grid, grid_of, lingering, misplaced
from firesim.scene.inputs import picture_notes
from firesim.scene.parts import Part, flattened, parts_of
from firesim.scene.timing import short_clip_warning
from firesim.scene.titles import is_fitted

__all__ = ["Part", "Scene", "resolve"]


class Scene:
    """A resolved preset. To change it, change the preset as written and resolve that again."""

    def __init__(self, written: Preset) -> None:
        if (start := written.adjust.start) and not written.time.loop:
            # The effect keeps its own clock, and the clip begins before that reads 0.
            written = written.replace(time=written.time.replace(warmup=-start))
        self._written = written.restated({})  # a copy, which does not hold this scene in turn
        self._loop_adjustments: list[str] = []
        self.parts = tuple(parts_of(style.styled(written), self._loop_adjustments))
        if written.style.kind != "none":
            self.parts = tuple(map(style.steadied, self.parts))
        self.preset = flattened(self.parts)

    @cached_property
    def style_groups(self) -> tuple[style.StyleGroup, ...]:
        """Groups the emitters for a style to draw. Empty without a style."""
        return tuple(style.style_groups(self.preset, self.parts))

    def at(self, seconds: float) -> Preset:
        """`preset`, with the camera, the image and the lights as their keyframes then have them."""
        preset = self.preset
        if not any(one.keyframes for one in (preset.camera, preset.image, *preset.lights.values())):
            return preset
        return preset.replace(
            camera=preset.camera.at_time(seconds),
            image=preset.image.at_time(seconds),
            lights={name: light.at_time(seconds) for name, light in preset.lights.items()},
        )

    @property
    def is_fitted(self) -> bool:
        return is_fitted(self._written)

    @property
    def warmup(self) -> float:
        """The time of the clip's first frame: the warm-up, rounded to a step, less any delay."""
        time, start = self.preset.time, self._written.adjust.start
        rate = periodic(time.steps_per_second, time.period)
        return round(max(time.warmup, 0) * rate) / rate - start

    @cached_property
    def last_death(self) -> float:
        """The time by which every particle is gone; inf for a continuous effect."""
        return max(part.start + lineage.last_death(part.preset) for part in self.parts)

    @cached_property
    def fluids(self) -> list[tuple[Part, Grid]]:
        """Returns the parts that feed a fluid, each with its grid."""
        fed = (part for part in self.parts if lineage.feeders(part.preset))
        return [(part, grid_of(part.preset, part.wind)) for part in fed]

    @cached_property
    def end(self) -> float:
        """Returns the time by which the particles and any fluid's smoke are gone."""
        lasts = (lingering(part.preset, grid) for part, grid in self.fluids)
        return self.last_death + max(lasts, default=0)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Tells the user what was adjusted, which keys have no effect, and why nothing shows."""
        every = (
            *(note for source in self._written.sources for note in source.notes),
            *(note for _, one in self._written.documents() for note in picture_notes(one)),
            *notes.abridged(prop_notes(self.preset)),
            *notes.abridged(self._loop_adjustments),
            *notes.abridged(notes.unused_keys(self._written)),
            *notes.abridged(notes.overruled(self._written)),
            *notes.abridged(notes.passed_through(self.parts)),
            *short_clip_warning(self._written),
            *(group.note for group in self.style_groups if group.note),
            *notes.abridged(notes.out_of_sight(self._written)),
            *(note for part, _ in self.fluids for note in misplaced(part.preset, part.prefix)),
            *notes.emptiness(self.preset, self.end),
        )
        return tuple(dict.fromkeys(every))


def resolve(preset: Preset) -> Scene:
    """Returns the preset's scene, which is cached on the preset."""
    if "scene" not in vars(preset):
        vars(preset)["scene"] = Scene(preset)
    scene: Scene = vars(preset)["scene"]
    return scene
