"""`firesim compile`: fills the cache of kernels, as a container's build would want."""

import click

from firesim.errors import RenderError


@click.command("compile")
@click.option("-q", "--quiet", is_flag=True, help="Do not say that it is compiling.")
def command(quiet: bool) -> None:
    """Compile all the kernels for this CPU, unless that is done, and print the cache's folder.

    That is in $FIRESIM_CACHE_DIR, or else in this system's usual place for caches.
    """
    from firesim.backend import loader, precompile

    loader.quiet = quiet
    try:
        click.echo(precompile.build_all())
    except loader.Uncached as reason:
        raise RenderError(f"each run will compile for itself, because {reason}.") from None
