"""`firesim check`: reads presets and reports every mistake, without rendering."""

import click

from firesim.errors import InputError


@click.command("check")
@click.argument("presets", metavar="PRESET...", nargs=-1, required=True)
def command(presets: tuple[str, ...]) -> None:
    """Find the mistakes in presets, without rendering.

    Each PRESET is a file, a bundled name, or - for standard input.
    """
    failures = []
    for source in presets:
        try:
            remark, notes = _checked(source)
        except InputError as error:
            failures.append(str(error))
        else:
            click.echo(f"{click.format_filename(source)}: ok{remark}")
            for note in notes:
                click.echo(f"firesim: {note}", err=True)
    if failures:
        raise InputError("\n".join(dict.fromkeys(failures)))


def _checked(source: str) -> tuple[str, list[str]]:
    """A remark on a valid preset, and the notes that a render of its clip would give."""
    from firesim.job.plan import picture_size, resolve_timing
    from firesim.job.request import Request
    from firesim.job.timing import notice
    from firesim.scene import resolve
    from firesim.scene.file_checks import picture_faults
    from firesim.scene.loader import load

    request = Request(load(source))
    preset, clip, notes = resolve_timing(request)
    scene = resolve(preset)
    if faults := list(picture_faults(scene.preset, thorough=True)):
        raise preset.origin.error(preset.origin.problem(*fault) for fault in faults)
    for prop in scene.preset.props.values():
        if prop.shape == "mesh" and prop.file and prop.enabled:
            from firesim.geometry.files import check_mesh

            check_mesh(prop)
    if not (scene.preset.emitters or scene.preset.props):
        return ", but it has no emitter, so it draws nothing", []
    return "", [*notes, *scene.notes, *notice(preset, picture_size(request), clip)]
