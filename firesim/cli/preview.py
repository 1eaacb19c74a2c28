"""`firesim preview`: serves a page that plays a preset, and renders it again at every save."""

import threading
from pathlib import Path

import click

from firesim import system
from firesim.cli import options
from firesim.cli.values import Whole
from firesim.errors import InputError
from firesim.preset.files import find_preset


@click.command("preview")
@options.preset
@click.option(
    "--port", type=Whole(0, 65_535), default=0, metavar="N", help="By default, any that is free."
)
@click.option("--open/--no-open", "opens", default=True, help="Open the page in a browser.")
@click.option(
    "--threads", type=Whole(1, options.MAX_THREADS), metavar="N", help="By default, one a core."
)
def command(preset: str, port: int, opens: bool, threads: int | None) -> None:
    """Play PRESET in a browser, and render it again whenever it is saved.

    Prints the page's address, which only this machine can reach. Ctrl-C stops it.
    """
    if preset == "-" or not find_preset(preset, Path.cwd()).is_file():
        raise InputError("preview watches a file, so it cannot read a pipe. Save the preset first.")

    from firesim.preview.server import Server
    from firesim.preview.stage import Stage

    stage = Stage(preset, threads)
    with Server(stage, port) as server, stage:
        click.echo(f"Watching {click.format_filename(preset)}. Ctrl-C stops the preview.", err=True)
        click.echo(server.url)
        if opens and system.has_desktop():  # or a text browser would take the terminal over
            import webbrowser

            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
