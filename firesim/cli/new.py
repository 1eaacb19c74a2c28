"""`firesim new`: writes a starter preset, and beside it the schema that editors complete from."""

import os
from pathlib import Path

import click

from firesim import system
from firesim.errors import InputError
from firesim.output import files
from firesim.preset import DEFAULT, Preset, reference
from firesim.preset.files import find_bundled, find_preset, release_in
from firesim.scene.loader import load

SCHEMA_FILE = "firesim.schema.json"


@click.command("new")
@click.argument("name")
@click.option(
    "--from", "base", metavar="PRESET", help="The preset to start from: a name or a file."
)
def command(name: str, base: str | None) -> None:
    """Start a preset of your own, as NAME.toml.

    It extends the one given with --from, or else the bundled preset of that NAME, or else the
    default. Also writes firesim.schema.json beside it, from which editors complete keys.
    No file is ever overwritten.
    """
    if name in ("", "-", ".", "..") or name.endswith(("/", os.sep)):
        raise InputError(f'"{name}" is not a name for a file. Try: firesim new my-fire')
    path = Path(name if name.lower().endswith(".toml") else f"{name}.toml")
    shown = click.format_filename(path)
    if not _create(path, reference.starter(SCHEMA_FILE, *_base(base, path))):
        raise InputError(f"{shown} exists already. Choose another name, or remove it.")
    _create(path.with_name(SCHEMA_FILE), reference.json_schema())
    word = system.command_line([f"./{shown}" if shown.startswith("-") else shown])
    click.echo(f"Wrote {shown}. To watch it as you edit, run: firesim preview {word}", err=True)


def _base(given: str | None, path: Path) -> tuple[str, Preset]:
    """How a preset at `path` names the one that it starts from, and that preset."""
    if given == "-":
        raise InputError("a preset cannot extend standard input. Save it to a file first.")
    if given is None:
        given = path.stem if find_bundled(path.stem) else DEFAULT
    preset = load(given)
    if find_bundled(given):
        return given.lower(), preset
    file = find_preset(given, Path.cwd())
    try:
        way = Path(os.path.relpath(file.parent.resolve() / file.name, path.parent.resolve()))
    except ValueError:  # on another drive
        way = file
    name = f"./{way}" if find_bundled(str(way)) else way.as_posix()
    return f"{name}@{release}" if (release := release_in(given)) else name, preset


def _create(path: Path, text: str) -> bool:
    """Writes a new file. False if there is one already."""
    if os.path.lexists(path):
        return False
    files.check_writable(path)
    with files.opened(path) as file:
        file.write(text.encode())
    return True
