"""Loads the presets that a preset's `[effect.NAME]` tables name."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from firesim.errors import InputError
from firesim.limits import MAX_EFFECT_DEPTH, MAX_EFFECTS
from firesim.paths import shown_path
from firesim.preset import files
from firesim.preset.library import release_in
from firesim.preset.origin import Problem, Source
from firesim.preset.schema import Preset
from firesim.wording import KeyPath, written

OUTERMOST_ONLY = ("plate", "style")  # tables that a placed preset leaves behind


class Setting(NamedTuple):
    """A `--set`, or one entry of an effect's `set`."""

    key: str
    value: object
    folder: Path  # from which its paths count
    delay: float = 0.0  # seconds to add to its keyframes' times


class Nesting:
    """The chain of presets from the outermost down to the one that is being loaded."""

    def __init__(
        self,
        load: Callable[[Path, str, Sequence[Setting], "Nesting"], Preset],
        chain: tuple[Source, ...],
    ) -> None:
        self._load, self._chain = load, chain
        self._loop = False  # the outermost preset's
        # Shared all the way down. A hundred candles are read once, and a mistake is told once.
        self._loaded: dict[object, tuple[Preset | None, int]] = {}
        self._count = [0]  # the effects in the scene so far

    def within(self, source: Source) -> "Nesting":
        inner = Nesting(self._load, (*self._chain, source))
        inner._loop, inner._loaded, inner._count = self._loop, self._loaded, self._count
        return inner

    def stripped(self, preset: Preset) -> Preset:
        """A placed preset without the files of its own picture, and looping if the scene does."""
        kept = {key: value for key, value in preset.stated.items() if key not in OUTERMOST_ONLY}
        preset = Preset().restated(kept).with_origin(preset.origin)
        image, time = preset.image.replace(background=()), preset.time.replace(loop=self._loop)
        return preset.replace(image=image, time=time)

    def with_effects(self, preset: Preset, invalid: Set[KeyPath]) -> tuple[Preset, list[Problem]]:
        """Loads the placed effects, except those that are switched off or have a mistake."""
        self._loop = preset.time.loop
        placed, problems, origin = {}, [], preset.origin
        for name, effect in preset.effects.items():
            if not (effect.enabled and effect.preset) or ("effect", name, "preset") in invalid:
                continue
            settings = list(_settings(preset, name))
            release = release_in(effect.preset.name) or self._chain[-1].release
            try:
                file = self._file(*effect.preset, release)
            except InputError as error:
                paths = [("effect", name, "preset")]
                problems.append(origin.problem(paths, f"effect.{name}: {error}"))
                continue
            try:
                if (inner := self._once(file, release, settings)) is not None:
                    placed[name] = inner
            except InputError as error:
                key = "set" if settings and str(error).startswith("override ") else "preset"
                problems.append(origin.placing(name, key, error))
            if self._count[0] > MAX_EFFECTS:
                if not problems:
                    message = (
                        f"effect.{name} takes the scene past the limit of {MAX_EFFECTS} effects."
                    )
                    problems.append(origin.problem([("effect", name)], message))
                break
        return preset.with_placed(placed), problems

    def _file(self, name: str, folder: Path, release: str) -> Path:
        file = files.find_preset(name, folder, release)
        if any(source.file and source.file.samefile(file) for source in self._chain):
            labels = [*(source.label for source in self._chain), shown_path(file)]
            raise InputError(f"effects go round in a circle: {' -> '.join(labels)}. Remove a link.")
        if len(self._chain) > MAX_EFFECT_DEPTH:
            raise InputError(f"effects lie deeper than the limit of {MAX_EFFECT_DEPTH} in another.")
        return file

    def _once(self, file: Path, release: str, settings: Sequence[Setting]) -> Preset | None:
        """Loads a file once for its settings. Returns None if its mistakes were reported."""
        stated = (one._replace(value=written(one.value)) for one in settings)
        key = file, release, len(self._chain), *stated
        before = self._count[0]
        self._count[0] += 1
        if key not in self._loaded:
            self._loaded[key] = None, 1
            self._loaded[key] = self._load(file, release, settings, self), self._count[0] - before
        preset, effects = self._loaded[key]
        self._count[0] = before + effects
        return preset


def _settings(preset: Preset, name: str) -> Iterator[Setting]:
    """Yields an effect's `set` entries, with keyframes shifted to the effect's own clock."""
    path = "effect", name, "set"
    for source in preset.origin.sources:
        depth, table = source.lookup(path)
        if depth == len(path) and isinstance(table, Mapping):
            for key, value in table.items():
                yield Setting(str(key), value, source.folder, -preset.effects[name].start)
