"""`firesim compile`: fills the cache of kernels, as a container's build would want."""

import click

from firesim.errors import RenderError


@click.command("compile")
@click.option("-q", "--quiet", is_flag=True, help="Do not say that it is compiling.")
def command(quiet: bool) -> None:
    """Compile the kernels for this CPU, unless that is done, and print the cache's file.

    The cache is in $FIRESIM_CACHE_DIR, or else in $XDG_CACHE_HOME/firesim or ~/.cache/firesim.
    """
    from firesim.backend import loader

    loader.quiet = quiet
    if (file := loader.prepare()) is None:
        raise RenderError("compiled kernels cannot be kept here, so each run will compile its own.")
    click.echo(file)
