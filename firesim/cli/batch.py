"""`firesim batch`: a sweep or a file of jobs, on warm workers or a Dask cluster."""

import json
import re
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from firesim.batch import clashes, jobs, manifest, sweep
from firesim.batch.dispatch import Batch, Policy
from firesim.batch.jobs import Job, Shard
from firesim.batch.lines import JobFile
from firesim.batch.manifest import Manifest
from firesim.batch.sweep import Sweep
from firesim.batch.tasks import Executor
from firesim.cli import options, process, render, sheet
from firesim.cli.console import Console
from firesim.cli.jobs import Interpreter, stated
from firesim.cli.options import Options
from firesim.cli.values import ParamType, Whole
from firesim.errors import FiresimError, InputError, RenderError
from firesim.job.plan import make_plan
from firesim.output import files, formats
from firesim.preset import DEFAULT

if TYPE_CHECKING:
    from firesim.batch.contact_sheet import ContactSheet


SETTLING = options.PRESET_KEYS | {
    "warmup_frames": "time.warmup",
    "alpha": "image.transparent",
    "backgrounds": "image.background",
}
"""Options that settle a key, whatever else sets it."""


class ShardType(ParamType[Shard]):
    """N stands for 0, since some job arrays count from 0 and some from 1."""

    name = "shard"

    def convert(self, value: object, param: click.Parameter | None, ctx: object) -> Shard:
        parts = re.fullmatch(r"([0-9]{1,9})/([1-9][0-9]{0,8})", str(value).strip())
        if not parts or int(parts[1]) > int(parts[2]):
            raise click.BadParameter(f"{value!r} must be I/N with I at most N, such as 3/8.")
        return Shard(int(parts[1]) % int(parts[2]), int(parts[2]))


@click.command("batch")
@click.argument("presets", metavar="[PRESET]...", nargs=-1)
@click.option("--seeds", metavar="A-B,C", help="A job for each of these seeds.")
@click.option(
    "--vary",
    multiple=True,
    metavar="KEY=VALUES",
    help="A job for each of A,B,C; or in each job a random value in LOW..HIGH. Repeats.",
)
@click.option("--backgrounds", metavar="FOLDER", help="A job for each image in this folder.")
@click.option("--from", "source", metavar="FILE", help="Read JSON Lines of jobs; - is stdin.")
@options.outputs(
    "As for render, with fields: {preset} {seed} {index} {background} and any {KEY} that is set. "
    f"Repeats.  [default: {jobs.DEFAULT_OUTPUT}]"
)
@click.option("--manifest", metavar="FILE", help="Record each job, as JSON Lines; - is stdout.")
@click.option("--contact-sheet", metavar="FILE", help="Show the jobs side by side, labelled.")
@click.option("--resume", is_flag=True, help="Skip the jobs that are done and up to date.")
@click.option("--dry-run", is_flag=True, help="List the jobs, and write nothing.")
@click.option(
    "-j", "--jobs", type=Whole(1), metavar="N", help="Workers.  [default: one for each core]"
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option(
    "--shard",
    type=ShardType(),
    default="1/1",
    metavar="I/N",
    help="Run only every Nth job, from I.",
)
@click.option("--split", type=Whole(1), metavar="FRAMES", help="Share out clips in such pieces.")
@render.size
@options.passes
@render.delivery
@render.plate
@options.shared
@render.timeline
@options.strip
@sheet.layout
def command(**given: Any) -> None:
    """Render a job for each combination of PRESET, background, listed value and seed.

    Or render one job for each line of --from. The options of render and sheet apply to every job;
    one that only sheet has, such as --grid, makes it a sheet.
    """
    started = time.perf_counter()
    _check_options(given)
    interpret, shard = Interpreter(), given["shard"]
    source = _sweep(given, interpret) if given["source"] is None else _job_file(given)
    total = None if source.count is None else len(shard.numbers(source.count))
    console = Console(quiet=given["quiet"], unit="jobs")
    policy = Policy(given["resume"], given["split"], detailed=given["manifest"] is not None)
    with Batch(interpret, policy, console, total) as batch:
        _reserve(batch, source, given)
        contact = _contact_sheet(source, given)
        try:
            if given["dry_run"]:
                _list(batch, source.jobs(shard), given, console)
            else:
                batch.listeners += [contact.add] if contact else []
                _run(batch, source.jobs(shard), given, console)
        finally:
            console.erase()
            sys.stderr.writelines(batch.failures())
    if contact and contact.records:
        contact.write(console.note)
    if given["json"]:
        tally = {"done": batch.done, "skipped": batch.skipped, "failed": batch.failed}
        seconds = round(time.perf_counter() - started, 3)
        _print(json.dumps(tally | {"seconds": seconds}).encode() + b"\n")
    if batch.failed:
        raise RenderError(f"{batch.failed:,} {'job' if batch.failed == 1 else 'jobs'} failed.")


def _list(batch: Batch, stream: Iterable[Job | None], given: Options, console: Console) -> None:
    console.is_terminal = False  # a bar would run into the list
    if given["resume"]:
        batch.manifest = _manifest(batch, given, console)
    for assignment in filter(None, batch.pending(stream)):
        _print(manifest.encoded(assignment.job.options))


def _run(batch: Batch, stream: Iterable[Job | None], given: Options, console: Console) -> None:
    if given["manifest"] == "-":
        batch.listeners.append(lambda record: _print(manifest.encoded(record)))
    with closing(_executor(given, batch.total, console)) as executor:
        batch.manifest = _manifest(batch, given, console)
        with process.if_interrupted(batch.interrupt):
            batch.run(stream, executor)
    if not (batch.done or batch.skipped or batch.failed):
        console.note("there were no jobs to run.")


def _check_options(given: Options) -> None:
    for name, other, reason in (
        ("seeds", "seed", "set the same thing"),
        ("backgrounds", "background", "set the same thing"),
        ("scheduler", "jobs", "both say what the workers are"),
    ):
        if given[name] is not None and given[other] is not None:
            raise InputError(f"--{name} and --{other} {reason}. Give only one.")
    if given["dry_run"] and given["json"]:
        raise InputError("--dry-run prints JSON already. Leave out --json.")
    if given["manifest"] == "-" and given["json"]:
        raise InputError("--manifest - and --json both need standard output. Give only one.")
    varied = {variation.partition("=")[0].strip() for variation in given["vary"]}
    for name, key in SETTLING.items():
        if key in varied and given[name] is not None:
            raise InputError(f"--{name.replace('_', '-')} would undo --vary {key}. Give only one.")


def _sweep(given: Options, interpret: Interpreter) -> Sweep:
    """Whatever was typed is tried first, so that a slip costs no night's work."""
    axes = {name: given[name] for name in ("seeds", "vary", "backgrounds")}
    built = sweep.build(stated(given), interpret, presets=given["presets"] or [DEFAULT], **axes)
    for job in built.samples():
        make_plan(jobs.resolved(job, interpret)[1], try_writing=False)
    clashes.check(built, interpret)
    make_plan(jobs.resolved(next(built.samples()), interpret)[1])
    return built


def _job_file(given: Options) -> JobFile:
    for name in ("presets", "seeds", "vary", "backgrounds"):
        if given[name]:
            shown = "PRESET" if name == "presets" else f"--{name}"
            raise InputError(
                f"--from reads the jobs, so it takes no {shown}. Put that in each line."
            )
    return JobFile(given["source"], stated(given))


def _reserve(batch: Batch, source: Sweep | JobFile, given: Options) -> None:
    roles = {
        "source": "the job file",
        "manifest": "the manifest",
        "contact_sheet": "the contact sheet",
    }
    for option, role in roles.items():
        if given[option] not in (None, "-"):
            batch.reserve(given[option], role)
            if option != "source":
                files.check_writable(Path(given[option]))
    for image in source.values_of("background") if isinstance(source, Sweep) else ():
        batch.reserve(image, "a background")


def _contact_sheet(source: Sweep | JobFile, given: Options) -> "ContactSheet | None":
    if given["contact_sheet"] is None:
        return None
    from firesim.batch.contact_sheet import ContactSheet

    path = Path(given["contact_sheet"])
    format = formats.format_of(path)
    if format.animated or format.linear:
        raise InputError(f"{path}: a contact sheet is a plain still, such as contact.png.")
    lengths = [len(axis.values) for axis in source.axes] if isinstance(source, Sweep) else []
    varied = [length for length in lengths if length > 1]
    return ContactSheet(
        path, format, varied[-1] if len(varied) > 1 and given["shard"].of == 1 else None
    )


def _manifest(batch: Batch, given: Options, console: Console) -> Manifest | None:
    is_named = given["manifest"] not in (None, "-")
    try:
        identity = given["source"], given["outputs"], given["timeline"], given["shard"]
        path = Path(given["manifest"]) if is_named else manifest.journal(*identity)
        journal = batch.enter_context(closing(Manifest(path)))
        if given["dry_run"]:
            journal.load()
        else:
            journal.begin(given["shard"])
    except (FiresimError, RuntimeError) as error:  # the second is for a user without a home
        if is_named:
            raise
        console.note(f"without --manifest this batch cannot be resumed: {error}")
        return None
    return journal


def _executor(given: Options, total: int | None, console: Console) -> Executor:
    if given["scheduler"] is not None:
        from firesim.batch.cluster import DaskExecutor

        return DaskExecutor(given["scheduler"], given["threads"] or 1, console.note)
    from firesim import system
    from firesim.batch.local import LocalExecutor, allocation

    cores = system.cores()
    share = allocation(cores, None if given["split"] else total, given["jobs"], given["threads"])
    if (given["jobs"] or 1) * (given["threads"] or 1) > cores:
        console.note(
            f"using --jobs {share.workers} --threads {share.threads}, to stay within the cores "
            f"allowed ({cores})."
        )
    return LocalExecutor(share, quiet=given["quiet"])


def _print(line: bytes) -> None:
    with files.opened(None) as stream:
        stream.write(line)
