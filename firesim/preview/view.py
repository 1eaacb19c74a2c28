"""Turns the page's choices into overrides, and into the same options of `firesim render`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from firesim.errors import InputError
from firesim.job.request import Size
from firesim.preset import Preset
from firesim.preview.controls import CONTROLS, Change
from firesim.scene import resolve
from firesim.scene.loader import load
from firesim.wording import quoted

BACKGROUNDS = "preset", "black", "white", "chequered"
BEHIND = "image.background", "image.transparent"
FIRST_CHOICES = {"quality": "draft"}


class Subject(NamedTuple):
    """What is previewed: a preset, and the options that the preview was started with."""

    source: str
    given: tuple[Change, ...] = ()
    size: Size | None = None

    def changes(self, choices: Iterable[Change]) -> list[Change]:
        """The options, but for those whose key has been chosen anew, and then the choices."""
        chosen = list(choices)
        anew = {key for change in chosen for key in change.overrides}
        return [one for one in self.given if anew.isdisjoint(one.overrides)] + chosen

    def load(self, changes: Iterable[Change]) -> Preset:
        return load(self.source, dict(pair for one in changes for pair in one.overrides.items()))


class Choices(NamedTuple):
    """The page's choices by name: "background", "hidden", "solo" and those of `CONTROLS`."""

    choices: Mapping[str, Any] = FIRST_CHOICES

    def chosen(self, posted: Mapping[str, object]) -> "Choices":
        """With choices from the page's JSON. None leaves one to the file again."""
        for name, value in posted.items():
            _check(name, value)
        choices = {**self.choices, **posted}
        return Choices({name: value for name, value in choices.items() if value is not None})

    def after_save(self, before: Preset, after: Preset) -> "Choices":
        """A key that was just edited outranks the page, or else the edit would seem to be lost."""
        keys = {name: (control.key,) for name, control in CONTROLS.items()} | {"background": BEHIND}
        edited = (
            name
            for name in self.choices
            if any(_stated(before, key) != _stated(after, key) for key in keys.get(name, ()))
        )
        names, solo = resolve(after).preset.emitters, self.choices.get("solo")
        hidden = [name for name in self.choices.get("hidden", ()) if name in names]
        emitters = {"hidden": hidden or None, "solo": solo if solo in names else None}
        return self.chosen(dict.fromkeys(edited) | emitters)

    def changes(self, preset: Preset) -> Iterator[Change]:
        choices = self.choices
        for name, control in CONTROLS.items():
            if name in choices and choices[name] != control.value_in(preset):
                yield control.change(choices[name])
        background = "preset" if preset.plate.file else choices.get("background", "preset")
        if background == "chequered":
            yield Change(("--transparent",), {"image.transparent": True})
        elif background != "preset":
            overrides = {"image.transparent": False, "image.background": background}
            yield Change(("--background", background), overrides)
        if background == "white" and not preset.image.opacity:  # light adds nothing to white
            yield Change(("--set", "image.opacity=1"), {"image.opacity": 1})
        solo, hidden = choices.get("solo"), choices.get("hidden", ())
        for name, emitter in resolve(preset).preset.emitters.items():
            if name != solo if solo else name in hidden:
                # Unlike `enabled = false`, this leaves the emitter's children in place.
                for key in ("alpha", "alpha_end") if emitter.alpha.end else ("alpha",):
                    path = f"emitter.{name}.{key}"
                    yield Change(("--set", f"{path}=0"), {path: 0})


def standing(preset: Preset) -> dict[str, object]:
    """Where each control stands until something is chosen."""
    saved = {name: control.value_in(preset) for name, control in CONTROLS.items()}
    return {"background": "preset", "hidden": [], "solo": None, **saved}


def _stated(preset: Preset, key: str) -> list[object]:
    """What each file says of a key. To write its default where nothing stood is an edit too."""
    path = tuple(key.split("."))
    found = (source.lookup(path) for source in preset.origin.sources)
    return [value for depth, value in found if depth == len(path)]


def _check(name: str, value: object) -> None:
    """Only the form. Whether the preset can take it is for the loader to say."""
    match name, value:
        case ("hidden" | "solo" | "background", None) | ("solo", str()):
            return
        case "hidden", list(names) if all(isinstance(one, str) for one in names):
            return
        case "background", str(word) if word in BACKGROUNDS:
            return
    if name not in CONTROLS or not (value is None or CONTROLS[name].takes(value)):
        raise InputError(f"{quoted(name)} cannot be set to that.")
