"""`firesim new`: writes a starter preset, and beside it the schema that editors complete from."""

import os
from pathlib import Path

import click

from firesim.errors import InputError, RenderError

SCHEMA_FILE = "firesim.schema.json"


@click.command("new")
@click.argument("name")
def command(name: str) -> None:
    """Start a preset of your own, as NAME.toml.

    Also writes firesim.schema.json beside it, from which editors complete keys.
    No file is ever overwritten.
    """
    from firesim.preset import reference

    if name in ("", "-", ".", "..") or name.endswith(("/", os.sep)):
        raise InputError(f'"{name}" is not a name for a file. Try: firesim new my-fire')
    path = Path(name if name.lower().endswith(".toml") else f"{name}.toml")
    shown = click.format_filename(path)
    if not _create(path, reference.starter(SCHEMA_FILE)):
        raise InputError(f"{shown} exists already. Choose another name, or remove it.")
    _create(path.with_name(SCHEMA_FILE), reference.json_schema())
    word = f'"{shown}"' if " " in shown else shown
    click.echo(f"Wrote {shown}. To watch it as you edit, run: firesim preview {word}", err=True)


def _create(path: Path, text: str) -> bool:
    """Writes a new file. False if there is one already."""
    shown = click.format_filename(path)
    try:
        if not path.parent.exists():
            path.parent.mkdir(parents=True)
        stream = path.open("x", encoding="utf-8")
    except FileExistsError:
        return False
    except OSError as error:
        raise InputError(f"{shown} cannot be made: {error.strerror}.") from None
    try:
        with stream:
            stream.write(text)
    except OSError as error:
        path.unlink()
        raise RenderError(f"{shown} could not be written: {error.strerror}.") from None
    return True
