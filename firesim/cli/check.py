"""`firesim check` reports every mistake that would stop a preset's render before it began."""

import click

from firesim.batch.provenance import assets
from firesim.errors import InputError
from firesim.job.plan import Plan, make_plan
from firesim.job.request import Request, Size
from firesim.notes import Notes
from firesim.preset.files import is_bundled
from firesim.scene import resolve
from firesim.scene.inputs import picture_faults
from firesim.scene.loader import load
from firesim.scene.workload import fluid_costs


@click.command("check")
@click.argument("presets", metavar="PRESET...", nargs=-1, required=True)
def command(presets: tuple[str, ...]) -> None:
    """Find the mistakes in presets and the files that they read. Nothing is written.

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


def _checked(source: str) -> tuple[str, Notes]:
    """A remark on a valid preset, and the notes that a render of it would give."""
    preset, notes = load(source), Notes()
    if preset.burn and not preset.plate.file:
        notes.extend(resolve(preset).notes)
        return ", as a fuel. It was tried on no picture", notes
    plans = [make_plan(Request(preset), in_memory=kind) for kind in ("frames", "still")]
    scene = resolve(plans[0].preset).preset
    if faults := list(picture_faults(scene, thorough=True)):
        raise preset.origin.error(preset.origin.problem(*fault) for fault in faults)
    notes.extend(plans[0].notes)
    _try_files(plans[0], notes)
    if not (scene.emitters or scene.props):
        return ", but it has no emitter, so it draws nothing", Notes()
    return fluid_costs(resolve(plans[0].preset)), notes


def _try_files(plan: Plan, notes: Notes) -> None:
    """Some damage shows only when a file is used, so a small first frame is drawn from them."""
    if all(map(is_bundled, assets(plan.preset))):
        return
    from firesim.backend.threads import Pool
    from firesim.job.run import prepared

    preset, (clip,) = plan.preset, plan.products
    quick = preset.replace(quality="draft", time=preset.time.replace(warmup=0.0))
    small = plan._replace(preset=quick, products=(clip._replace(size=Size(32, 32)),))
    with prepared(small, Pool(), notes) as run:
        list(run.stream(lambda frame: frame.picture(), range(1)))
