"""Refuses a sweep in which two jobs would write one path, without listing it where it can."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import product

from firesim.batch import jobs, template
from firesim.batch.claims import Claims
from firesim.batch.jobs import Interpreter, Job
from firesim.batch.sweep import Sweep
from firesim.errors import InputError
from firesim.job import names, timing
from firesim.job.plan import resolve_timing
from firesim.preset import numbering

# Stand-ins for the fields that take very many values, all of them digits. No name holds these.
INDEX, SEED, FRAME = "\x01", "\x02", "\x03"
HOLES = INDEX + SEED + FRAME
NUMBER = re.compile(f"[0-9{HOLES}]+")


def check(sweep: Sweep, interpret: Interpreter) -> None:
    if _surely_distinct(sweep, interpret):
        return
    # A field that was forgotten shows between the first job and its neighbour on some axis.
    for axis, stride in zip(sweep.axes, sweep.strides, strict=True):
        if len(axis.values) > 1:
            _compare([sweep.job(0), sweep.job(stride)], interpret, axis.name)
    _compare(sweep.jobs(jobs.Shard()), interpret)


def _compare(candidates: Iterable[Job], interpret: Interpreter, difference: str = "") -> None:
    with closing(Claims()) as claims:
        for job in candidates:
            for name in _files(job, interpret):
                # A job that clashes with itself is refused by its plan.
                if (earlier := claims.claim(name, job.place)) not in (None, job.place):
                    stated = "".join(jobs.templates(jobs.with_output(job.options)))
                    hint = "Put {index} in -o, apart from other digits."
                    if difference and difference not in template.names_in(stated):
                        hint = f"Put {{{difference}}} or {{index}} in each name."
                    raise InputError(f"{earlier} and {job.place} would both write {name}. {hint}")


def _files(job: Job, interpret: Interpreter) -> Iterator[str]:
    try:
        job, request = jobs.resolved(job, interpret)
        for name in jobs.templates(job.options):
            frames = (
                timing.excerpt(resolve_timing(request)[1], request).numbers
                if names.is_numbered(name)
                else [0]
            )
            yield from (numbering.numbered(name, frame) for frame in frames)
    except InputError:
        return  # it will fail alone, and write nothing


def _surely_distinct(sweep: Sweep, interpret: Interpreter) -> bool:
    """Whether each name can be read back to one job, which needs no look at any seed.

    Names can be equal only if they match once their runs of digits are blanked. Within such a
    group the numeric fields must be whole runs, at the same places, so that they can be read.
    """
    varied = {axis.name for axis in sweep.axes if len(axis.values) > 1}
    layouts: dict[str, list[str]] = {}
    seen: dict[str, int] = {}
    for output, name in enumerate(jobs.templates(jobs.with_output(sweep.common))):
        used = template.names_in(name)
        if used & {draw.key for draw in sweep.draws} or not ("index" in used or varied <= used):
            return False
        if "/../" in name.partition("{")[2]:  # it may undo a field
            return False
        for pattern in _patterns(sweep, name, interpret):
            runs = NUMBER.findall(pattern)
            layout = ["" if run.isdigit() else run for run in runs]
            if any(len(hole) > 1 for hole in layout):
                return False
            if layouts.setdefault(NUMBER.sub("0", pattern), layout) != layout:
                return False
            if pattern in seen and (INDEX not in pattern or seen[pattern] != output):
                return False
            seen[pattern] = output
    return True


def _patterns(sweep: Sweep, name: str, interpret: Interpreter) -> Iterator[str]:
    """The name as filled in for each combination of the listed values that it shows."""
    used, first = template.names_in(name), sweep.job(0)
    axes = [axis for axis in sweep.axes if axis.name in used and axis.name != "seed"]
    choices = [list(axis.values) for axis in axes]
    if "preset" in used:  # the first axis, whose field is the preset's name and not its path
        starts = range(0, sweep.count, sweep.strides[0])
        choices[0] = [interpret(sweep.job(start).options).preset.name for start in starts]
    fixed = jobs.fields(first, interpret(first.options))
    for combination in product(*choices):
        values = {**fixed, **dict(zip((axis.name for axis in axes), combination, strict=True))}
        yield os.path.normpath(
            _pattern(numbering.FRAME.sub(FRAME, numbering.with_frame_field(name)), values)
        )


def _pattern(name: str, values: template.Fields) -> str:
    holes = {"index": INDEX, "seed": SEED}
    return template.FIELD.sub(
        lambda field: holes.get(field[1]) or template.text_of(field, values), name
    )
