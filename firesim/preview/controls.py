"""The page's controls that each stand for one key of a preset, and the options that they become."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from firesim.preset import Preset
from firesim.preset.ramps import RAMPS
from firesim.preset.schema import Adjust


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
        value: Any = preset
        for key in self.key.split("."):
            value = value and value.value_of(key)
        return self.shown(value)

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
    """One of `[adjust]`, over the part of its range that is of everyday use."""

    def __init__(self, name: str, low: float, high: float) -> None:
        super().__init__(f"adjust.{name}")
        help = Adjust.entries[name].help
        self.described = {"name": self.key, "label": name, "help": help, "low": low, "high": high}

    def takes(self, value: object) -> bool:
        return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e6


COLORS = "blackbody", *RAMPS
SLIDERS = [
    Slider("height", 0.25, 3),
    Slider("width", 0.25, 3),
    Slider("turbulence", 0, 3),
    Slider("wind", -3, 3),
    Slider("smoke", 0, 4),
]
CONTROLS = {
    "quality": Control("quality", "draft|normal|high", "--quality"),
    "seed": Seed("seed", "[0-9]{1,19}", "--seed"),
    "loop": Switch("time.loop", option="--loop"),
    **{slider.key: slider for slider in SLIDERS},
    "adjust.color": Control("adjust.color", "|".join(COLORS)),
}
