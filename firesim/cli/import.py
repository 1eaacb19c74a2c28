"""`firesim import`: saves a Particle Designer file as a preset, and its texture beside it."""

import os
from itertools import count
from pathlib import Path

import click

from firesim.designer import translated
from firesim.errors import InputError
from firesim.job.names import check_names
from firesim.limits import MAX_PRESET_BYTES
from firesim.output import files
from firesim.paths import shown_path
from firesim.preset.files import find_particle_file, read_bytes
from firesim.scene.loader import parse


@click.command("import")
@click.argument("file")
@click.option("-o", "--output", metavar="FILE", help="The preset to write; - is standard output.")
@click.option("--flip-y", is_flag=True, help="Take y to point the other way.")
@click.option("-q", "--quiet", is_flag=True, help="No notes; only errors.")
def command(file: str, output: str | None, flip_y: bool, quiet: bool) -> None:
    """Turn a Particle Designer, Cocos or Starling effect into a preset.

    FILE is a .pex, a .plist or its JSON form, or - for standard input. With no -o it writes
    NAME.toml, unless that exists. The texture is saved beside the preset, and replaces no file.
    """
    source = None if file == "-" else find_particle_file(file)
    label = shown_path(source) if source else "stdin"
    folder = source.parent if source else Path.cwd()
    effect = translated(read_bytes(source), label, folder, flip_y)
    parse(effect.text(), f"{label} (imported)")  # nothing is written that would not load
    target = _target(output, source)
    if target is None and len(effect.text()) > MAX_PRESET_BYTES:
        raise InputError(f"{label} has too large a texture to go in a preset. Name a file with -o.")
    written, sprite = [], None
    if target:
        read = filter(None, (source, effect.texture_file))
        check_names([str(target)], [], read, try_writing=True)
        written.append(target)
        if effect.png is not None:
            written.append(_saved_texture(effect.png, target))
            sprite = written[-1].name
    with files.opened(target) as stream:
        stream.write(effect.text(sprite).encode())
    if not quiet:
        change = "Leave out --flip-y" if flip_y else "Add --flip-y"
        for note in (f"{effect.axis}. {change} if it is upside down.", *effect.notes):
            click.echo(f"firesim: {label}: {note}", err=True)
        if written:
            click.echo(f"Wrote {' and '.join(map(click.format_filename, written))}.", err=True)


def _target(output: str | None, source: Path | None) -> Path | None:
    """None is standard output."""
    if output == "-":
        return None
    if output is None:
        target = Path(f"{source.stem if source else 'stdin'}.toml")
        if os.path.lexists(target):
            shown = click.format_filename(target)
            raise InputError(f"{shown} exists already. Name it with -o to replace it.")
        return target
    target, shown = Path(output), click.format_filename(output)
    if not output.lower().endswith(".toml"):
        raise InputError(f'"{shown}" is not a name for a preset. End it with .toml.')
    return target


def _saved_texture(png: bytes, preset: Path) -> Path:
    """The name comes from the preset's alone. A file is reused only if it has the same bytes."""
    stem = "".join(c if c.isprintable() and c not in "\\:" else "-" for c in preset.stem)
    names = (f"{stem}-texture{f'-{number}' if number > 1 else ''}.png" for number in count(1))
    for path in map(preset.with_name, names):
        with files.reported(path):
            if not os.path.lexists(path):
                with files.opened(path) as stream:
                    stream.write(png)
                break
            if path.is_file() and path.stat().st_size == len(png) and path.read_bytes() == png:
                break
    return path
