"""Lists what the page may choose, checks its choices, and reads where a preset has the controls.

A control is named after its option, or else after the key that it sets. None can name a file.
"""

import re
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from firesim.errors import InputError, quoted
from firesim.job.request import Size
from firesim.options.jobs import converted
from firesim.options.table import KEYED
from firesim.preset import Preset, bundled
from firesim.preset.burn import Ignition
from firesim.preset.files import FUELS
from firesim.preset.kinds.plates import Length, Media
from firesim.preset.values import Font, Keyframes, Sweep
from firesim.preview.gallery import bundled_preset
from firesim.scene.titles import has_image

ANY_FUEL = "any fuel"  # stands for the one that `firesim burn` would pick
FILES = "plate", "into", "logo", "font", "holdout"  # chosen only by an upload
PLACING = "place", "height", "plate.ground"
ON_A_PLATE = *PLACING, "track", "holdout", "plate.light"
BURNING = "region", "horizon", "ignite", "metres", "away", "into"
TITLING = "text", "font", "logo"
SHARED = "quality", "plate", *ON_A_PLATE, *BURNING, *TITLING  # these go along to another preset
TUNING = (
    *("seed", "loop", "props", "style", "duration", "start", "sweep", "die_out"),
    *(f"adjust.{key}" for key in ("height", "width", "turbulence", "wind", "smoke", "color")),
)
KEYS = {name: KEYED[name].key if name in KEYED else name for name in (*SHARED, *TUNING)}
BACKGROUNDS = "preset", "black", "white", "chequered"
POINTS = re.compile(r"[-0-9.,% ]+")

Stated = dict[str, list[str]]


class Choices(NamedTuple):
    """Those of `KEYS`, and "background", "hidden" and "pixel". False clears a key, as in TOML."""

    preset: str
    shared: Mapping[str, Any] = {"quality": "draft"}
    tunings: Mapping[str, Mapping[str, Any]] = {}  # by `family`

    @property
    def now(self) -> dict[str, Any]:
        names = _taken_along(self.preset)
        shared = {name: value for name, value in self.shared.items() if name in names}
        return {**shared, **self.tunings.get(family(self.preset), {})}

    def chosen(self, changes: Mapping[str, Any]) -> "Choices":
        """None leaves a control to the preset again."""
        changes = dict(changes)
        moved = self._replace(preset=changes.pop("preset", self.preset))
        now = {name: value for name, value in (moved.now | changes).items() if value is not None}
        names = _taken_along(moved.preset)
        shared = {name: value for name, value in self.shared.items() if name not in names}
        shared |= {name: now.pop(name) for name in names if name in now}
        return moved._replace(shared=shared, tunings={**self.tunings, family(moved.preset): now})

    def after_edit(self, before: Stated, after: Stated) -> "Choices":
        """A key that was just edited outranks the page, or else the edit would seem to be lost."""
        return self.chosen({name: None for name in after if before[name] != after[name]})


def family(preset: str) -> str:
    """The bundled fuels share one tuning, so that they can be compared."""
    return ANY_FUEL if preset in bundled(FUELS) else preset


def _taken_along(name: str) -> tuple[str, ...]:
    """A title or a border has a place of its own, since it would run off the plate at a fire's."""
    preset = bundled_preset(name) if name in bundled() else None
    is_apart = preset and (has_image(preset) or "place" in preset.plate.stated)
    return tuple(one for one in SHARED if not (is_apart and one in PLACING))


def check(name: str, value: object) -> None:
    """Only the form. Whether the preset can take it is for the loader to say."""
    match name, value:
        case "preset", str() if value == ANY_FUEL or value in bundled() | bundled(FUELS):
            return
        case _, None if name in (*KEYS, "preset", "background", "hidden", "pixel"):
            return
        case "background", str() if value in BACKGROUNDS:
            return
        case "pixel", int() | float() if 0 < value <= 100:
            return
        case "hidden", list() if all(isinstance(one, str) for one in value):
            return
        case "region", list() if all(isinstance(p, str) and POINTS.fullmatch(p) for p in value):
            return
        case "track", "auto":
            return
        case _, False if name in KEYS:
            return
        case _, str() | int() | float() if name in KEYS.keys() - {*FILES, "region", "track"}:
            if name in KEYED:
                converted(name, value)
            return
    raise InputError(f"{quoted(name)} cannot be set to that.")


def stated(preset: Preset) -> Stated:
    """What each file and option says of each control. To write a default is an edit too."""

    def said(key: str) -> list[str]:
        found = (source.lookup(tuple(key.split("."))) for source in preset.origin.sources)
        return [repr(value) for depth, value in found if depth > key.count(".")]

    behind = said("image.background") + said("image.transparent")
    return {name: said(key) for name, key in KEYS.items()} | {"background": behind}


def standing(preset: Preset, plate: Size) -> dict[str, Any]:
    """Where the preset has each control, with lengths in per cent of the plate."""

    def plain(value: Any) -> Any:
        match value:
            case Keyframes():
                return None
            case Media(Path(name=name)) | Path(name=name) | (Font(file=Path(name=name)), *_):
                return name
            case Ignition(where, seconds) | Sweep(where, seconds, _):
                return f"{plain(where) or ''}:{seconds:g}".removeprefix(":")
            case Length():
                return percent(value.of(plate.height), plate.height)
            case (Length() as x, Length() as y):
                return f"{percent(x.of(plate.width), plate.width)},{plain(y)}"
            case ((Length(), Length()), *_):
                return " ".join(map(plain, value))
            case tuple():
                return list(map(plain, value))
        return value

    values = {
        name: plain(
            reduce(lambda table, key: table and table.value_of(key), key.split("."), preset)
        )
        for name, key in KEYS.items()
    }
    # JavaScript's numbers would round a long seed.
    return values | {"seed": str(preset.seed), "background": "preset", "hidden": [], "pixel": 1}


def percent(pixels: float, side: int) -> str:
    return f"{round(100 * pixels / side, 2):g}%"
