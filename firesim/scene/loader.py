"""Loads a preset with its bases and overrides, and checks it for all its mistakes at once."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from firesim.errors import InputError
from firesim.limits import MAX_EXTENDS_DEPTH
from firesim.paths import shown_path
from firesim.preset import files
from firesim.preset import overrides as overriding
from firesim.preset.checks import contradictions, overcrowding
from firesim.preset.kinds.tables import Inline, homes
from firesim.preset.library import DEFAULT, release_in
from firesim.preset.lineage import living
from firesim.preset.origin import Finding, Origin, Problem, Source
from firesim.preset.reading import Mistake, Place
from firesim.preset.schema import Preset
from firesim.preset.syntax import parse_toml
from firesim.scene import resolve
from firesim.scene.file_checks import palette_faults, picture_faults
from firesim.scene.limit_errors import limit_errors, scene_limit_errors
from firesim.scene.nesting import Nesting, Setting
from firesim.scene.titles import with_fonts
from firesim.wording import KeyPath, quoted

Overrides = Mapping[str, object]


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
    assembly, here = _Assembly(name), Path.cwd()
    assembly.read(source, [Setting(key, value, here) for key, value in overrides.items()])
    assembly.check(Nesting(_placed, (source,)), is_outermost=True)
    return assembly.result()


def _placed(file: Path, release: str, settings: Sequence[Setting], nesting: Nesting) -> Preset:
    """Loads a placed preset. Its picture settings and limits are left to the outermost one."""
    assembly, source = _Assembly(file.stem), _opened(file, release)
    assembly.read(source, settings)
    assembly.preset = nesting.stripped(assembly.preset)
    assembly.check(nesting.within(source), is_outermost=False)
    return assembly.result()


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

    def __init__(self, name: str) -> None:
        self.preset = Preset().with_origin(Origin(name, ()))
        self.problems: list[Problem] = []
        self.invalid: set[KeyPath] = set()  # keys whose value was lost to a mistake; () is all

    def read(self, source: Source, settings: Iterable[Setting]) -> None:
        self.add_file(source, ())
        if () not in self.invalid:
            for setting in settings:
                self.add_setting(setting)

    def check(self, nesting: Nesting, *, is_outermost: bool) -> None:
        """Loads the placed effects, checks the whole, and drops what is switched off."""
        self.preset, unfound = with_fonts(self.preset)
        self.report(stoppers := [*overcrowding(self.preset), *unfound])
        # Text cannot be set without its font, and the default font must not take the blame.
        if stoppers or any(path[-1:] in ((), ("font",)) for path in self.invalid):
            return
        self.preset, problems = nesting.with_effects(self.preset, self.invalid)
        self.problems += problems
        contradicted = list(contradictions(self.preset))
        self.report(contradicted)
        if not contradicted:
            self.preset = living(self.preset)
            if is_outermost and len(self.preset.placed) == len(self.preset.effects):
                self.report(scene_limit_errors(resolve(self.preset)))
        if is_outermost:
            self.report(limit_errors(self.preset))
        self.report(picture_faults(self.preset))
        self.report(palette_faults(self.preset))

    def result(self) -> Preset:
        if self.problems:
            raise self.preset.origin.error(self.problems)
        return self.preset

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
                opened = _opened(_base_file(base, chain), release_in(base) or source.release)
            except InputError as error:
                self.problems.append(Problem(source, str(error), ("extends",)))
                self.invalid.add(())
            else:
                self.add_file(opened, chain)
        self.add(source)

    def add_setting(self, setting: Setting) -> None:
        key, value, folder, delay = setting
        try:
            source = overriding.override(key, value, self.preset, self.preset.origin.sources)
        except Mistake as mistake:
            source = Source(overriding.label(key, value), {}, Path())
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


def _base_file(name: str, chain: tuple[Source, ...]) -> Path:
    """The file that the last of a chain of sources extends."""
    if len(chain) > MAX_EXTENDS_DEPTH:
        raise InputError(f"extends goes deeper than the limit of {MAX_EXTENDS_DEPTH} bases.")
    file = files.find_preset(name, chain[-1].folder, chain[-1].release)
    if any(source.file and source.file.samefile(file) for source in chain):
        circle = " -> ".join([*(source.label for source in chain), shown_path(file)])
        raise InputError(f"extends goes round in a circle: {circle}. Remove one link.")
    return file
