"""`firesim preview`: serves a page that plays a preset, and renders it again at every save."""

import threading
from pathlib import Path
from typing import Any

import click

from firesim import system
from firesim.cli import options, render
from firesim.cli.values import Whole
from firesim.errors import InputError
from firesim.preset.files import find_preset
from firesim.wording import written

# The options of `render` that shape what is previewed. The page has controls for most others.
BORROWED = "size settings warmup duration plate place height track holdout style palette zoom"
BORROWED += " text font logo sweep die_out"
OPTIONS = {str(one.name): one for one in render.command.params if one.name in BORROWED.split()}


@click.command("preview", params=list(OPTIONS.values()))
@options.preset
@click.option(
    "--port", type=Whole(0, 65_535), default=0, metavar="N", help="By default, any that is free."
)
@click.option("--open/--no-open", "opens", default=True, help="Open the page in a browser.")
@click.option(
    "--threads", type=Whole(1, options.MAX_THREADS), metavar="N", help="By default, one a core."
)
def command(preset: str, port: int, opens: bool, threads: int | None, **given: Any) -> None:
    """Play PRESET in a browser, and render it again whenever it is saved.

    Prints the page's address, which only this machine can reach. Ctrl-C stops it.
    """
    if preset == "-" or not find_preset(preset, Path.cwd()).is_file():
        raise InputError("preview watches a file, so it cannot read a pipe. Save the preset first.")

    from firesim.preview.controls import Change
    from firesim.preview.server import Server
    from firesim.preview.stage import Stage
    from firesim.preview.view import Subject

    size, settings = given.pop("size"), given.pop("settings")
    changes = [
        Change(("--set", f"{key}={written(value)}"), {key: value}) for key, value in settings
    ]
    changes += [
        Change((OPTIONS[name].opts[0], str(value)), {options.PRESET_KEYS[name]: value})
        for name, value in given.items()
        if value is not None
    ]
    stage = Stage(Subject(preset, tuple(changes), size), threads)
    with Server(stage, port) as server, stage:
        click.echo(f"Watching {click.format_filename(preset)}. Ctrl-C stops the preview.", err=True)
        click.echo(server.url)
        if opens and system.has_desktop():  # or a text browser would take the terminal over
            import webbrowser

            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
