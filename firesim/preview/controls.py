"""Defines the page's controls that each set one key, and the options that they stand for."""

import re
from collections.abc import Mapping
from functools import reduce
from typing import Any, NamedTuple

from firesim.job.plates import size_of
from firesim.preset import Preset
from firesim.preset.color import RAMPS
from firesim.preset.table import Table


class Change(NamedTuple):
    """One departure from the file, in both of its forms."""

    options: tuple[str, ...]
    overrides: Mapping[str, object]


class Control:
    """Takes text that fits a pattern, so that no choice can name a file."""

    def __init__(self, key: str, pattern: str = "", option: str = "") -> None:
        self.key, self.pattern, self.option = key, pattern, option

    def takes(self, value: object) -> bool:
        return isinstance(value, str) and bool(re.fullmatch(self.pattern, value))

    def value_in(self, preset: Preset) -> object:
        """As the page has it; None for a value that the control cannot show, such as keyframes."""
        return self.shown(reduce(Table.value_of, self.key.split("."), preset))

    def shown(self, value: Any) -> object:
        return value if self.takes(value) else None

    def change(self, value: Any) -> Change:
        options = (self.option, str(value)) if self.option else ("--set", f"{self.key}={value}")
        return Change(options, {self.key: value})


class Seed(Control):
    """Travels as text, because JavaScript's numbers would round a long one."""

    def shown(self, value: int) -> str:
        return str(value)

    def change(self, value: str) -> Change:
        return super().change(int(value))


class Switch(Control):
    def takes(self, value: object) -> bool:
        return isinstance(value, bool)

    def change(self, value: bool) -> Change:
        option = self.option if value else self.option.replace("--", "--no-")
        return Change((option,), {self.key: value})


class Slider(Control):
    """A number, over the part of its range that is of everyday use."""

    def __init__(self, key: str, low: float, high: float, step: float = 0.05) -> None:
        super().__init__(key)
        table, name = key.split(".")
        entry = type(Preset().value_of(table)).entries[name]
        self.described = {"name": key, "label": name, "title": entry.help}
        self.described |= {"min": low, "max": high, "step": step}

    def takes(self, value: object) -> bool:
        return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e6


class PlateHeight(Slider):
    """In per cent of the plate's."""

    def value_in(self, preset: Preset) -> object:
        height = size_of(preset).height if preset.plate.file else 1
        return 100 * preset.plate.height.of(height) / height

    def change(self, value: float) -> Change:
        return Change(("--height", f"{value:g}%"), {self.key: f"{value:g}%"})


COLORS = "blackbody", *RAMPS
PERCENT = r"-?[0-9]{1,4}(\.[0-9])?%"
SLIDERS = [
    Slider("adjust.height", 0.25, 3),
    Slider("adjust.width", 0.25, 3),
    Slider("adjust.turbulence", 0, 3),
    Slider("adjust.wind", -3, 3),
    Slider("adjust.smoke", 0, 4),
    PlateHeight("plate.height", 2, 100, 1),
    Slider("plate.light", 0, 3),
]
CONTROLS = {
    "quality": Control("quality", "draft|normal|high", "--quality"),
    "seed": Seed("seed", "[0-9]{1,19}", "--seed"),
    "loop": Switch("time.loop", option="--loop"),
    "props": Switch("image.props", option="--props"),
    "style": Control("style.kind", "none|toon|pixel", "--style"),
    "plate.place": Control("plate.place", f"{PERCENT},{PERCENT}", "--place"),
    **{slider.key: slider for slider in SLIDERS},
    "adjust.color": Control("adjust.color", "|".join(COLORS)),
}
