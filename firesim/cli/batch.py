"""`firesim batch` runs a sweep or a file of jobs, on warm workers or a Dask cluster."""

import json
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from firesim import system
from firesim.batch import jobs, manifest, sweep
from firesim.batch.dispatch import Batch, Policy
from firesim.batch.jobs import Job, Shard
from firesim.batch.lines import JobFile
from firesim.batch.local import LocalExecutor, allocation
from firesim.batch.manifest import Manifest
from firesim.batch.sweep import Sweep
from firesim.batch.tasks import Executor
from firesim.cli import process
from firesim.cli.commands import from_table
from firesim.cli.console import Console
from firesim.errors import FiresimError, InputError, RenderError
from firesim.job.plan import make_plan
from firesim.options.jobs import Interpreter, job_from
from firesim.options.table import KEYED, Given
from firesim.output import files, formats
from firesim.preset import DEFAULT

if TYPE_CHECKING:
    from firesim.batch.contact_sheet import ContactSheet


SETTLING = {name: option.key for name, option in KEYED.items()} | {
    "warmup_frames": "time.warmup",
    "alpha": "image.transparent",
    "backgrounds": "image.background",
    "plates": "plate.file",
}
"""Options that settle a key, whatever else sets it."""


@from_table(
    "batch",
    'torch campfire --seeds 1-100 -o "out/{preset}-{seed}.png"',
    "--from jobs.jsonl --resume",
    argument=click.Argument(["presets"], metavar="[PRESET]...", nargs=-1),
)
def command(given: Given) -> None:
    """Render a job for each combination of PRESET, background, listed value and seed.

    Or render one job for each line of --from. The options of render and sheet apply to every job;
    one that only sheet has, such as --grid, makes it a sheet.
    """
    started = time.perf_counter()
    _check_options(given)
    given["shard"] = Shard(*given["shard"] or ())
    interpret, shard = Interpreter(), given["shard"]
    source = _sweep(given, interpret) if given["source"] is None else _job_file(given)
    total = None if source.count is None else len(shard.numbers(source.count))
    console = Console(quiet=given["quiet"], unit="jobs")
    policy = Policy(given["resume"], given["split"], detailed=given["manifest"] is not None)
    with Batch(interpret, policy, console, total, source.readers()) as batch:
        _reserve(batch, given)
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
            batch.claims.check_unread([given["contact_sheet"]])  # a piped job may have read it
            contact.write(console.note)
    if given["json"]:
        tally = {"done": batch.done, "skipped": batch.skipped, "failed": batch.failed}
        seconds = round(time.perf_counter() - started, 3)
        _print(json.dumps(tally | {"seconds": seconds}).encode() + b"\n")
    if batch.failed:
        raise RenderError(f"{batch.failed:,} {'job' if batch.failed == 1 else 'jobs'} failed.")


def _list(batch: Batch, stream: Iterable[Job | None], given: Given, console: Console) -> None:
    console.is_terminal = False  # a bar would run into the list
    if given["resume"]:
        batch.manifest = _manifest(batch, given, console)
    for assignment in filter(None, batch.pending(stream)):
        _print(manifest.encoded(assignment.job.options))


def _run(batch: Batch, stream: Iterable[Job | None], given: Given, console: Console) -> None:
    if given["manifest"] == "-":
        batch.listeners.append(lambda record: _print(manifest.encoded(record)))
    with closing(_executor(given, batch.total, console)) as executor:
        batch.manifest = _manifest(batch, given, console)
        with process.if_interrupted(batch.interrupt):
            batch.run(stream, executor)
    if not (batch.done or batch.skipped or batch.failed):
        console.note("there were no jobs to run.")


def _check_options(given: Given) -> None:
    for name, other, reason in (
        ("seeds", "seed", "set the same thing"),
        ("backgrounds", "background", "set the same thing"),
        ("plates", "plate", "set the same thing"),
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


def _sweep(given: Given, interpret: Interpreter) -> Sweep:
    """Whatever was typed is tried first, so that a slip costs no night's work."""
    axes = {name: given[name] for name in ("seeds", "vary", "backgrounds", "plates")}
    built = sweep.build(job_from(given), interpret, presets=given["presets"] or [DEFAULT], **axes)
    for job in built.samples():
        make_plan(jobs.resolved(job, interpret)[1], try_writing=False)
    built.check_names(interpret)
    make_plan(jobs.resolved(next(built.samples()), interpret)[1])
    return built


def _job_file(given: Given) -> JobFile:
    for name in ("presets", "seeds", "vary", "backgrounds", "plates"):
        if given[name]:
            shown = "PRESET" if name == "presets" else f"--{name}"
            raise InputError(
                f"--from reads the jobs, so it takes no {shown}. Put that in each line."
            )
    return JobFile(given["source"], job_from(given))


def _reserve(batch: Batch, given: Given) -> None:
    roles = {
        "source": "the job file",
        "manifest": "the manifest",
        "contact_sheet": "the contact sheet",
    }
    for option, role in roles.items():
        if given[option] not in (None, "-"):
            batch.reserve(given[option], role)
            if option != "source":
                batch.claims.check_unread([given[option]])
                files.check_writable(Path(given[option]))


def _contact_sheet(source: Sweep | JobFile, given: Given) -> "ContactSheet | None":
    if given["contact_sheet"] is None:
        return None
    from firesim.batch.contact_sheet import ContactSheet

    path = Path(given["contact_sheet"])
    format = formats.format_of(path).as_still
    if format.animated or format.linear or format.is_table:
        raise InputError(f"{path}: a contact sheet is a plain still, such as contact.png.")
    lengths = [len(axis.values) for axis in source.axes] if isinstance(source, Sweep) else []
    varied = [length for length in lengths if length > 1]
    return ContactSheet(
        path, format, varied[-1] if len(varied) > 1 and given["shard"].of == 1 else None
    )


def _manifest(batch: Batch, given: Given, console: Console) -> Manifest | None:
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


def _executor(given: Given, total: int | None, console: Console) -> Executor:
    if given["scheduler"] is not None:
        from firesim.batch.cluster import DaskExecutor

        return DaskExecutor(given["scheduler"], given["threads"] or 1, console.note)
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
