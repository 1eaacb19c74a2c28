"""`firesim preview` serves a page on which a preset is picked, placed, tuned and saved."""

import threading
from pathlib import Path

import click

from firesim import system
from firesim.cli.commands import from_table
from firesim.cli.process import if_interrupted
from firesim.errors import InputError
from firesim.options.requests import stated
from firesim.options.table import Given
from firesim.preset import DEFAULT
from firesim.preset.files import find_preset
from firesim.scene.loader import load


@from_table("preview", "", "my-fire.toml", "torch --plate photo.jpg", "--burn photo.jpg")
def command(given: Given) -> None:
    """Pick, place, tune and save effects in a browser, starting from PRESET.

    A preset's file is rendered again whenever it is saved. Prints the page's address, which only
    this machine can reach. Ctrl-C stops it.
    """
    from firesim.preview.choices import ANY_FUEL, BURNING
    from firesim.preview.server import Server
    from firesim.preview.stage import Stage
    from firesim.preview.subject import Subject

    if given["burn"] and given["plate"]:
        raise InputError("--burn and --plate both name the picture. Give only one.")
    if given["fuel"] and given["preset"] != DEFAULT:
        raise InputError(f"--fuel takes the place of a preset, so leave out {given['preset']}.")
    source = given["fuel"] or given["preset"]
    if source == "-" or not find_preset(source, Path.cwd()).is_file():
        raise InputError("preview watches a file, so it cannot read a pipe. Save the preset first.")
    if source == DEFAULT and stated(given, ["burn", *BURNING]):
        source = ANY_FUEL
    elif given["burn"] and not load(source).burn:
        raise InputError(f"{source} is no fuel. To put it into the picture, use --plate.")
    given["plate"] = given["burn"] or given["plate"]

    stage = Stage(Subject(source, given), given["threads"])
    with Server(stage, given["port"] or 0) as server, stage, if_interrupted(stage.uploads.clear):
        click.echo("Ctrl-C stops the preview.", err=True)
        click.echo(server.url)
        # Without a desktop, a text browser would take the terminal over.
        if given["open"] is not False and system.has_desktop():
            import webbrowser

            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
