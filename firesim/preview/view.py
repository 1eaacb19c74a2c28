"""What is chosen on the page in; the same as overrides and as options of `firesim render` out."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from firesim.errors import InputError
from firesim.preset import Preset
from firesim.preset.wording import quoted

MAX_SEED = 2**63 - 1
CHOICES = {
    "quality": ("draft", "normal", "high"),
    "background": ("preset", "black", "white", "chequered"),
}


class Change(NamedTuple):
    """One departure from the file, in both of its forms."""

    options: tuple[str, ...]
    overrides: dict[str, object]


class View(NamedTuple):
    """A seed or loop of None leaves it to the file."""

    seed: int | None = None
    loop: bool | None = None
    quality: str = "draft"
    background: str = "preset"
    hidden: tuple[str, ...] = ()
    solo: str | None = None

    def chosen(self, choices: Mapping[str, object]) -> "View":
        """With some of its fields set from the page's JSON."""
        return self._replace(**{name: _checked(name, value) for name, value in choices.items()})

    def after_save(self, before: Preset, after: Preset) -> "View":
        """A key that was just edited outranks the page, or else the edit would seem to be lost."""
        old, new = before.image, after.image
        is_same_behind = (old.background, old.transparent) == (new.background, new.transparent)
        return View(
            seed=self.seed if before.seed == after.seed else None,
            loop=self.loop if before.time.loop == after.time.loop else None,
            quality=self.quality if before.quality == after.quality else after.quality,
            background=self.background if is_same_behind else "preset",
            hidden=tuple(name for name in self.hidden if name in after.emitters),
            solo=self.solo if self.solo in after.emitters else None,
        )

    def changes(self, preset: Preset) -> Iterator[Change]:
        if self.quality != preset.quality:
            yield Change(("--quality", self.quality), {"quality": self.quality})
        if self.seed not in (None, preset.seed):
            yield Change(("--seed", str(self.seed)), {"seed": self.seed})
        if self.loop not in (None, preset.time.loop):
            yield Change(("--loop" if self.loop else "--no-loop",), {"time.loop": self.loop})
        if self.background == "chequered":
            yield Change(("--transparent",), {"image.transparent": True})
        elif self.background != "preset":
            overrides = {"image.transparent": False, "image.background": self.background}
            yield Change(("--background", self.background), overrides)
        for name, emitter in preset.emitters.items():
            if name != self.solo if self.solo in preset.emitters else name in self.hidden:
                # Unlike `enabled = false`, this leaves the emitter's children in place.
                for key in ("alpha", "alpha_end") if emitter.alpha.end else ("alpha",):
                    path = f"emitter.{name}.{key}"
                    yield Change(("--set", f"{path}=0"), {path: 0})


def _checked(name: str, value: object) -> Any:
    match name, value:
        case "seed" | "loop" | "solo", None:
            return None
        case "seed", str(digits):  # text, because JavaScript's numbers would round a long seed
            if digits.isdecimal() and len(digits) < 20 and int(digits) <= MAX_SEED:
                return int(digits)
            raise InputError(f"A seed is a whole number from 0 to {MAX_SEED}.")
        case ("loop", bool()) | ("solo", str()):
            return value
        case "hidden", list(names) if all(isinstance(one, str) for one in names):
            return tuple(names)
        case _ if value in CHOICES.get(name, ()):
            return value
    raise InputError(f"{quoted(name)} cannot be set to that.")
