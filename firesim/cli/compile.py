"""Defines `firesim compile`, which fills the cache of kernels, as for a container's build."""

import click

from firesim.backend import cache, loader, precompile
from firesim.cli.console import Console
from firesim.errors import RenderError
from firesim.notes import Notes


@click.command("compile")
@click.option("-q", "--quiet", is_flag=True, help="Do not say that it is compiling.")
def command(quiet: bool) -> None:
    """Compile all the kernels for this CPU, unless that is done, and print the cache's folder.

    That is in $FIRESIM_CACHE_DIR, or else in this system's usual place for caches.
    """
    try:
        with loader.noting(Notes(Console(quiet=quiet).note)):
            click.echo(precompile.build_all())
    except cache.Uncached as reason:
        raise RenderError(f"each run will compile for itself, because {reason}.") from None
