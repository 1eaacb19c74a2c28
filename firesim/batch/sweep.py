"""Makes a job for each combination of presets, pictures, listed values and seeds.

Any job follows from its number, so a sweep of any size takes no time to begin and no memory.
"""

import hashlib
import json
import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain, islice, pairwise, product
from pathlib import Path
from typing import Any, NamedTuple

from firesim import paths
from firesim.batch import jobs
from firesim.batch.claims import Claims
from firesim.batch.jobs import Job, Options, Shard, overlaid
from firesim.errors import InputError, amount, printable, quoted
from firesim.job import names, timing
from firesim.job.plan import resolve_timing
from firesim.limits import MAX_SEED
from firesim.options.jobs import Interpreter
from firesim.preset import parse_setting

MAX_JOBS = 10**12
DIGITS = 5  # to which a drawn value resolves its range
JOBS_COMPARED, FRAMES_COMPARED = 100, 120  # even where the names look distinct
RUN_TOGETHER = re.compile(r"[0-9}]\{|\}[0-9]")  # a field that touches a digit or another field
ITEM = re.compile(r"""\s*(?:"(?:\\.|[^"\\])*"|'[^']*')\s*(?=,|$)|[^,]+""")  # of --vary


class Axis(NamedTuple):
    name: str  # as a field of a template
    values: "Sequence[Any] | Seeds"
    is_key: bool = False  # of the preset, as opposed to an option

    def stated(self, value: object) -> Options:
        return {"set": {self.name: value}} if self.is_key else {self.name: value}


class Draw(NamedTuple):
    """A key that takes a random value in each job."""

    key: str
    low: float
    high: float
    whole: bool = False

    def value(self, identity: str) -> float:
        digest = hashlib.blake2b(f"{self.key} {identity}".encode(), digest_size=8).digest()
        share, span = (int.from_bytes(digest) >> 11) / 2**53, self.high - self.low
        if self.whole:
            return int(self.low) + int(share * (span + 1))
        rounded = round(self.low + share * span, DIGITS - 1 - math.floor(math.log10(span)))
        return min(max(rounded, self.low), self.high)


class Seeds:
    """The seeds of `1-500` or `1,5,10-20`, in that order."""

    def __init__(self, text: str) -> None:
        self.runs: list[range] = []
        for part in text.split(","):
            ends = re.fullmatch(r"\s*([0-9]{1,19})\s*(?:-\s*([0-9]{1,19})\s*)?", part)
            if not ends or not int(ends[1]) <= int(ends[2] or ends[1]) <= MAX_SEED:
                raise InputError(
                    f"--seeds: {quoted(part)} must be a seed, or a rising range such as 1-100."
                )
            self.runs.append(range(int(ends[1]), int(ends[2] or ends[1]) + 1))
        for run, later in pairwise(sorted(self.runs, key=lambda run: run.start)):
            if later.start < run.stop:
                raise InputError(f"--seeds names {later.start} twice. Give each seed once.")
        self.count = _within_limit(sum(run.stop - run.start for run in self.runs))

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable(self.runs)

    def __getitem__(self, place: int) -> int:
        for run in self.runs:
            if place < len(run):
                return run[place]
            place -= len(run)
        raise IndexError(place)


class Sweep:
    """Later axes turn faster, as the digits of a number do."""

    def __init__(self, common: Options, axes: Sequence[Axis], draws: Sequence[Draw] = ()) -> None:
        self.common, self.axes, self.draws = common, axes, draws
        lengths = [len(axis.values) for axis in axes]
        self.count = _within_limit(math.prod(lengths))
        self.strides = [math.prod(lengths[place + 1 :]) for place in range(len(axes))]

    def jobs(self, shard: Shard) -> Iterator[Job]:
        return map(self.job, shard.numbers(self.count))

    def job(self, number: int) -> Job:
        options, chosen, label = self.common, {}, []
        for axis, stride in zip(self.axes, self.strides, strict=True):
            chosen[axis.name] = value = axis.values[number // stride % len(axis.values)]
            options = overlaid(options, axis.stated(value))
            if len(axis.values) > 1:
                label.append(f"{axis.name}={jobs.spelled(value)}")
        if self.draws:
            # Not by number, so that a job keeps its values when the sweep is widened.
            identity = json.dumps(chosen | {"seed": options.get("seed")}, sort_keys=True)
            drawn = {draw.key: draw.value(identity) for draw in self.draws}
            options = overlaid(options, {"set": drawn})
        place = f"job {number} ({', '.join(label)})" if label else f"job {number}"
        return Job(number, printable(place), options)

    def samples(self) -> Iterator[Job]:
        """Jobs that between them try each preset, listed value and end of a range."""
        first = self.job(0)
        yield first
        for axis, stride in zip(self.axes, self.strides, strict=True):
            if axis.is_key or axis.name == "preset":
                yield from (self.job(place * stride) for place in range(1, len(axis.values)))
        for key, *ends, _ in self.draws:
            for end in ends:
                yield first._replace(options=overlaid(first.options, {"set": {key: end}}))

    def readers(self) -> Iterator[Job]:
        """Jobs that between them read every input. Seeds and other numbers choose no file."""
        steps = [
            range(0, stride * len(axis.values), stride)
            for axis, stride in zip(self.axes, self.strides, strict=True)
            if axis.name != "seed" and any(type(one) not in (int, float) for one in axis.values)
        ]
        return (self.job(sum(chosen)) for chosen in product(*steps))

    def check_names(self, interpret: Interpreter) -> None:
        """Refuses a sweep in which two jobs would write one file.

        Jobs that an {index} or a {seed} sets apart are passed over, so that it begins at once.
        """
        for axis, stride in zip(self.axes, self.strides, strict=True):
            if len(axis.values) > 1:  # a field that was forgotten shows between neighbours
                _compare([self.job(0), self.job(stride)], interpret, 1, axis.name)
        stated = jobs.templates(jobs.with_output(self.common))
        fields = list(map(jobs.fields_in, stated))
        in_each, in_any = set.intersection(*fields), set.union(*fields)
        if any(map(RUN_TOGETHER.search, stated)) or not in_each & {"index", "seed"}:
            _compare(self.jobs(Shard()), interpret)
            return
        _compare(islice(self.jobs(Shard()), JOBS_COMPARED), interpret, FRAMES_COMPARED)
        if "index" not in in_each:
            is_alike = self.axes[-1].name == "seed" and not any(d.key in in_any for d in self.draws)
            step = len(self.axes[-1].values) if is_alike else 1  # one seed speaks for all
            _compare(self.jobs(Shard(0, step)), interpret, FRAMES_COMPARED)


def _compare(
    candidates: Iterable[Job],
    interpret: Interpreter,
    frames: int | None = None,
    difference: str = "",
) -> None:
    """`frames` is how many of each series to compare, and `difference` how the jobs differ."""
    with closing(Claims(interpret, ())) as claims:
        for job in candidates:
            for name in _files(job, interpret, frames):
                # A job that clashes with itself is refused by its plan.
                if (earlier := claims.claim("write", name, job.place)) not in (None, job.place):
                    stated = "".join(jobs.templates(jobs.with_output(job.options)))
                    hint = "Put {index} in -o, apart from other digits."
                    if difference and difference not in jobs.fields_in(stated):
                        hint = f"Put {{{difference}}} or {{index}} in each name."
                    raise InputError(f"{earlier} and {job.place} would both write {name}. {hint}")


def _files(job: Job, interpret: Interpreter, most_frames: int | None) -> Iterator[str]:
    with suppress(InputError):  # it will fail alone, and write nothing
        job, request = jobs.resolved(job, interpret)
        for name in jobs.templates(job.options):
            if names.is_numbered(name):
                frames = timing.excerpt(resolve_timing(request)[1], request).numbers
                yield from (paths.numbered(name, frame) for frame in frames[:most_frames])
            else:
                yield name


def build(
    common: Options,
    interpret: Interpreter,
    *,
    presets: Sequence[str],
    seeds: str | None = None,
    vary: Sequence[str] = (),
    backgrounds: str | None = None,
    plates: str | None = None,
) -> Sweep:
    axes, draws = [Axis("preset", presets)], []
    for name, folder in (("background", backgrounds), ("plate", plates)):
        if folder is not None:
            axes.append(Axis(name, images_in(folder, f"--{name}s")))
    variations = list(map(_variation, vary))
    keys = [variation[0] for variation in variations]
    for key in keys:
        if key == "seed":
            raise InputError("--vary cannot take the seed. Use --seeds, such as --seeds 1-100.")
        if keys.count(key) > 1:
            raise InputError(f"--vary names {key} twice. List its values once, as {key}=1,2,3.")
    for variation in variations:
        if isinstance(variation, Axis):
            axes.append(variation)
        else:
            options = Sweep(common, axes).job(0).options
            draws.append(variation._replace(whole=_is_whole(variation, options, interpret)))
    if seeds is not None:
        axes.append(Axis("seed", Seeds(seeds)))
    return Sweep(common, axes, draws)


def images_in(folder: str, option: str) -> list[str]:
    try:
        names = sorted(entry.name for entry in Path(folder).iterdir() if not entry.is_dir())
    except OSError as error:
        raise InputError(f"{option}: {folder} cannot be listed: {error.strerror}.") from None
    # Hidden files include the `._photo.jpg` that macOS leaves beside each picture.
    names = [name for name in names if jobs.is_image(name) and not name.startswith(".")]
    if not names:
        raise InputError(f"{option}: {folder} holds no images, such as .jpg or .png files.")
    paths = (os.fspath(Path(folder, name)) for name in names)
    # A background that starts with a bracket would be read as a gradient.
    return [f"./{path}" if path.lstrip().startswith("[") else path for path in paths]


def _variation(text: str) -> Axis | Draw:
    key, _, values = (part.strip() for part in text.partition("="))
    if not key or not values.strip(", "):
        raise InputError(f"--vary {printable(text)} must be KEY=A,B,C or KEY=LOW..HIGH.")
    try:
        low, high = map(float, values.split(".."))
    except ValueError:
        return Axis(key, _listed(key, values), is_key=True)
    if not 0 < high - low < math.inf or "..." in values:
        raise InputError(f"--vary {text}: a range must rise, such as 0.5..2.")
    return Draw(key, low, high)


def _listed(key: str, values: str) -> list[object]:
    """Each is written as for --set, so text needs quotes only if it holds a comma."""
    if not re.search(r"(?:^|,)\s*[\[{]", values):
        return [parse_setting(f"{key}={item}")[1] for item in ITEM.findall(values) if item.strip()]
    _, listed = parse_setting(f"{key}=[{values}]")
    assert isinstance(listed, list)
    return listed


def _is_whole(draw: Draw, options: Options, interpret: Interpreter) -> bool:
    """Whether the key counts things, which shows in its refusing a fraction."""
    if not (draw.low.is_integer() and draw.high.is_integer()):
        return False
    try:
        interpret(overlaid(options, {"set": {draw.key: draw.low + 0.5}}))
    except InputError as error:
        return "whole number" in str(error)
    return False


def _within_limit(jobs: int) -> int:
    if jobs > MAX_JOBS:
        raise InputError(f"a sweep of {amount(jobs)} jobs is over the limit of {amount(MAX_JOBS)}.")
    return jobs
