"""`firesim preview` serves a page that plays a preset, and renders it again at every save."""

import threading
from pathlib import Path

import click

from firesim import system
from firesim.cli.commands import from_table
from firesim.errors import InputError
from firesim.options.requests import overrides_from, stated
from firesim.options.table import KEYED, Given
from firesim.preset.files import find_preset
from firesim.wording import written


@from_table("preview", "my-fire.toml", "campfire --plate photo.jpg")
def command(given: Given) -> None:
    """Play PRESET in a browser, and render it again whenever it is saved.

    Prints the page's address, which only this machine can reach. Ctrl-C stops it.
    """
    preset = given["preset"]
    if preset == "-" or not find_preset(preset, Path.cwd()).is_file():
        raise InputError("preview watches a file, so it cannot read a pipe. Save the preset first.")

    from firesim.preview.controls import Change
    from firesim.preview.server import Server
    from firesim.preview.stage import Stage
    from firesim.preview.view import Subject

    changes = [
        Change(("--set", f"{key}={written(value)}"), {key: value})
        for key, value in given["settings"]
    ]
    changes += [
        Change(KEYED[name].words(value), overrides_from({name: value}))
        for name, value in stated(given, KEYED).items()
    ]
    stage = Stage(Subject(preset, tuple(changes), given["size"]), given["threads"])
    with Server(stage, given["port"] or 0) as server, stage:
        click.echo(f"Watching {click.format_filename(preset)}. Ctrl-C stops the preview.", err=True)
        click.echo(server.url)
        # Without a desktop, a text browser would take the terminal over.
        if given["open"] is not False and system.has_desktop():
            import webbrowser

            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
