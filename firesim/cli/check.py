"""`firesim check`: reads presets and reports every mistake, without rendering."""

import click

from firesim.errors import InputError


@click.command("check")
@click.argument("presets", metavar="PRESET...", nargs=-1, required=True)
def command(presets: tuple[str, ...]) -> None:
    """Find the mistakes in presets, without rendering.

    Each PRESET is a file, a bundled name, or - for standard input.
    """
    from firesim.preset import load
    from firesim.preset.pictures import picture_faults

    failures = []
    for source in presets:
        try:
            preset = load(source)
            if faults := list(picture_faults(preset, thorough=True)):
                raise preset.origin.error(preset.origin.problem(*fault) for fault in faults)
        except InputError as error:
            failures.append(str(error))
        else:
            remark = "" if preset.emitters else ", but it has no emitter, so it draws nothing"
            click.echo(f"{click.format_filename(source)}: ok{remark}")
    if failures:
        raise InputError("\n".join(dict.fromkeys(failures)))
