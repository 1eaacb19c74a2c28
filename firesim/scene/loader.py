"""Loads a preset with its bases, overrides and placed effects, and finds all its mistakes."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from firesim.errors import InputError, KeyPath, quoted, written
from firesim.limits import MAX_EFFECT_DEPTH, MAX_EFFECTS, MAX_EXTENDS_DEPTH
from firesim.paths import shown_path
from firesim.preset import files
from firesim.preset.checks import contradictions, overcrowding
from firesim.preset.files import DEFAULT, release_in
from firesim.preset.kinds.tables import Inline, homes
from firesim.preset.lineage import living
from firesim.preset.origin import Finding, Origin, Problem, Source
from firesim.preset.record import Mistake, Place
from firesim.preset.schema import Preset
from firesim.preset.syntax import override, override_label, parse_toml
from firesim.scene import resolve
from firesim.scene.inputs import palette_faults, picture_faults
from firesim.scene.limit_errors import limit_errors, scene_limit_errors
from firesim.scene.titles import with_fonts

Overrides = Mapping[str, object]
OUTERMOST_ONLY = ("plate", "style")  # tables that a placed preset leaves behind


class Setting(NamedTuple):
    """A `--set`, or one entry of an effect's `set`."""

    key: str
    value: object
    folder: Path  # from which its paths count
    delay: float = 0.0  # seconds to add to its keyframes' times


def load(source: str | os.PathLike[str] = DEFAULT, overrides: Overrides | None = None) -> Preset:
    """Reads a file, a bundled preset, or "-" for standard input. A file may be a .pex or .plist.

    `overrides` maps dotted keys, such as "emitter.fire.rate", to values as TOML would give them.
    Raises `InputError` with every mistake that was found.
    """
    if source == "-":
        return parse(files.read_standard_input(), "stdin", overrides=overrides)
    file = files.find_preset(os.fspath(source), Path.cwd())
    return _finished(file.stem, _opened(file, release_in(os.fspath(source))), overrides or {})


def parse(
    text: str,
    name: str = "preset",
    folder: str | os.PathLike[str] = ".",
    overrides: Overrides | None = None,
) -> Preset:
    """Reads a preset's text. Files that it names are found from `folder`."""
    source = _source(text, name, Path(folder).absolute())
    return _finished(name, source, overrides or {})


def _finished(name: str, source: Source, overrides: Overrides) -> Preset:
    settings = [Setting(key, value, Path.cwd()) for key, value in overrides.items()]
    return _Assembly(name, source).finished(settings)


def _opened(file: Path, release: str) -> Source:
    source = _source(files.read_bytes(file), shown_path(file), file.parent)
    return source._replace(file=file, release=release)


def _source(contents: bytes | str, label: str, folder: Path) -> Source:
    if not files.is_particle_file(contents, label):
        text = contents if isinstance(contents, str) else files.text_of(contents, label)
        return Source(label, {}, folder, text)

    from firesim.designer import translated

    effect = translated(contents, label, folder)
    axis = f"{effect.axis}. If it is upside down, use `firesim import --flip-y`."
    notes = tuple(f"{label}: {note}" for note in (axis, *effect.notes))
    # Lines in messages are those of the translation, so the label must not pass for the file's.
    source = Source(f"{label} (imported)", {}, folder, effect.text())
    return source._replace(texture=effect.texture_file, notes=notes)


class _Assembly:
    """A preset being built up source by source, with the problems met so far."""

    def __init__(self, name: str, source: Source, outer: "_Assembly | None" = None) -> None:
        """`outer` is the preset that places this one."""
        self.preset, self.outer = Preset().with_origin(Origin(name, ())), outer
        self.problems: list[Problem] = []
        self.invalid: set[KeyPath] = set()  # keys whose value was lost to a mistake; () is all
        self.chain: tuple[Source, ...] = (*outer.chain, source) if outer else (source,)
        self.outermost: _Assembly = outer.outermost if outer else self
        # Kept by the outermost. A hundred candles are read once, and a mistake is told once.
        self.loaded: dict[object, tuple[Preset | None, int]] = {}
        self.effects = 0  # in the scene so far

    def finished(self, settings: Iterable[Setting]) -> Preset:
        self.add_file(self.chain[-1], ())
        if () not in self.invalid:
            for setting in settings:
                self.add_setting(setting)
        if self.outer:
            self.preset = _stripped(self.preset, loop=self.outer.preset.time.loop)
        self.check()
        if self.problems:
            raise self.preset.origin.error(self.problems)
        return self.preset

    def check(self) -> None:
        """Checks the whole, and drops what is switched off. Limits are left to the outermost."""
        self.preset, unfound = with_fonts(self.preset)
        self.report(stoppers := [*overcrowding(self.preset), *unfound])
        # Text cannot be set without its font, and the default font must not take the blame.
        if stoppers or any(path[-1:] in ((), ("font",)) for path in self.invalid):
            return
        self.place_effects()
        self.report(contradicted := list(contradictions(self.preset)))
        if not contradicted:
            self.preset = living(self.preset)
            if not self.outer and len(self.preset.placed) == len(self.preset.effects):
                self.report(scene_limit_errors(resolve(self.preset)))
        if not self.outer:
            self.report(limit_errors(self.preset))
        self.report(picture_faults(self.preset))
        self.report(palette_faults(self.preset))

    def place_effects(self) -> None:
        """Loads the placed effects, except those that are switched off or have a mistake."""
        placed, problems, origin = {}, [], self.preset.origin
        for name, effect in self.preset.effects.items():
            path = "effect", name, "preset"
            if not (effect.enabled and effect.preset) or path in self.invalid:
                continue
            settings = list(_settings(self.preset, name))
            release = release_in(effect.preset.name) or self.chain[-1].release
            try:
                file = files.find_preset(*effect.preset, release)
                _check_chain(self.chain, file, "effects go", MAX_EFFECT_DEPTH)
            except InputError as error:
                problems.append(origin.problem([path], f"effect.{name}: {error}"))
                continue
            try:
                if (inner := self.load_once(file, release, settings)) is not None:
                    placed[name] = inner
            except InputError as error:
                key = "set" if settings and str(error).startswith("override ") else "preset"
                problems.append(origin.placing(name, key, error))
            if self.outermost.effects > MAX_EFFECTS:
                message = f"effect.{name} takes the scene past the limit of {MAX_EFFECTS} effects."
                problems = problems or [origin.problem([("effect", name)], message)]
                break
        self.preset, self.problems = self.preset.with_placed(placed), self.problems + problems

    def load_once(self, file: Path, release: str, settings: Sequence[Setting]) -> Preset | None:
        """Loads a file once for its settings. Returns None if its mistakes were reported."""
        stated = (one._replace(value=written(one.value)) for one in settings)
        key, scene = (file, release, len(self.chain), *stated), self.outermost
        before = scene.effects
        scene.effects += 1
        if key not in scene.loaded:
            scene.loaded[key] = None, 1
            inner = _Assembly(file.stem, _opened(file, release), self).finished(settings)
            scene.loaded[key] = inner, scene.effects - before
        preset, effects = scene.loaded[key]
        scene.effects = before + effects
        return preset

    def report(self, findings: Iterable[Finding]) -> None:
        for paths, message in findings:
            # A finding on a key that could not be read would only echo that mistake.
            if not any(
                path[:end] in self.invalid for path in paths for end in range(len(path) + 1)
            ):
                self.problems.append(self.preset.origin.problem(paths, message))

    def add_file(self, source: Source, extending: tuple[Source, ...]) -> None:
        source, problems, whole = parse_toml(source)
        self.problems += problems
        if not whole:
            self.invalid.add(())
        version = source.data.get("format")
        if isinstance(version, int | float) and Preset().format < version < float("inf"):
            message = (
                f"this preset is in format {quoted(version)}, and this firesim reads format "
                f"{Preset().format}. Upgrade firesim."
            )
            raise self.preset.origin.error([Problem(source, message, ("format",))])
        if isinstance(base := source.data.get("extends"), str):
            chain = (*extending, source)
            try:
                file = files.find_preset(base, source.folder, source.release)
                _check_chain(chain, file, "extends goes", MAX_EXTENDS_DEPTH)
                opened = _opened(file, release_in(base) or source.release)
            except InputError as error:
                self.problems.append(Problem(source, str(error), ("extends",)))
                self.invalid.add(())
            else:
                self.add_file(opened, chain)
        self.add(source)

    def add_setting(self, setting: Setting) -> None:
        key, value, folder, delay = setting
        try:
            source = override(key, value, self.preset, self.preset.origin.sources)
        except Mistake as mistake:
            source = Source(override_label(key, value), {}, Path())
            self.problems.append(Problem(source, str(mistake)))
        else:
            self.add(source._replace(folder=folder), delay)

    def add(self, source: Source, delay: float = 0.0) -> None:
        place = Place((), source.folder, [], homes(Preset))
        layer = Inline(Preset).read(source.data, place).delayed(delay)
        for path, message, meant in place.faults:
            self.problems.append(Problem(source, message, path))
            self.invalid.add(() if (meant or path) == ("extends",) else meant or path)
        origin = self.preset.origin
        origin = origin._replace(sources=(*origin.sources, source))
        self.preset = self.preset.merged(layer).with_origin(origin)


def _check_chain(chain: tuple[Source, ...], file: Path, subject: str, longest: int) -> None:
    """Refuses the next file of a chain of presets, in which each extends or places the next."""
    if any(source.file and source.file.samefile(file) for source in chain):
        circle = " -> ".join([*(source.label for source in chain), shown_path(file)])
        raise InputError(f"{subject} round in a circle: {circle}. Remove one link.")
    if len(chain) > longest:
        raise InputError(f"{subject} deeper than the limit of {longest} presets.")


def _stripped(preset: Preset, *, loop: bool) -> Preset:
    """A placed preset without the files of its own picture, and looping if the scene does."""
    kept = {key: value for key, value in preset.stated.items() if key not in OUTERMOST_ONLY}
    preset = Preset().restated(kept).with_origin(preset.origin)
    image, time = preset.image.replace(background=()), preset.time.replace(loop=loop)
    return preset.replace(image=image, time=time)


def _settings(preset: Preset, name: str) -> Iterator[Setting]:
    """Yields an effect's `set` entries, with keyframes shifted to the effect's own clock."""
    path = "effect", name, "set"
    for source in preset.origin.sources:
        depth, table = source.lookup(path)
        if depth == len(path) and isinstance(table, Mapping):
            for key, value in table.items():
                yield Setting(str(key), value, source.folder, -preset.effects[name].start)
