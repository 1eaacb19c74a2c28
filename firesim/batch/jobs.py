"""Defines a job as the user states it: the options of `render` or `sheet`, as JSON values."""

import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any, NamedTuple

from firesim.errors import InputError, suggestion
from firesim.job.request import DEFAULT_JOB_OUTPUT, STANDARD_OUTPUT, Request
from firesim.options.jobs import Interpreter
from firesim.preset import DEFAULT

Fields = Mapping[str, object]

FIELD = re.compile(r"\{(?!frame[:}])([^{}:/]+)(?::([^{}/]*))?\}")
FORMAT = re.compile(r"(?P<width>0?[0-9]{1,2})?(?:(?P<decimals>\.[0-9]{1,2}f)|d)?")
UNSAFE = re.compile(r'^\.|[/\\{}:*?"<>|\x00-\x1f\x7f]')  # in a name, on any common system

Options = dict[str, Any]
OTHER_FILES = (
    "timeline",
    "save-track",
    "save_track",
)  # what a job writes, beside its "output"


def filled_name(template: str, fields: Fields) -> str:
    """Fills a job's values into a name with fields, such as `out/{preset}-{seed:04}.png`.

    A value is only ever text within one part of the path. `{frame}` is left for the render to fill.
    """
    return FIELD.sub(lambda field: _text_of(field, fields), template)


def fields_in(template: str) -> set[str]:
    return {field[1] for field in FIELD.finditer(template)}


def _text_of(field: re.Match[str], fields: Fields) -> str:
    name, style = field[1], FORMAT.fullmatch(field[2] or "")
    if name not in fields:
        known = [f"{{{other}}}" for other in (*fields, "frame")]
        raise InputError(
            f"{field.string}: the job has no {field[0]}. {suggestion(f'{{{name}}}', known)}"
        )
    if not style:
        raise InputError(
            f"{field.string}: write {field[0]} as {{{name}}}, {{{name}:04}} or {{{name}:.2f}}."
        )
    value = fields[name]
    if style["decimals"] and isinstance(value, int | float):
        text = format(value, style["decimals"])
    else:
        text = spelled(value)
    return (UNSAFE.sub("_", text) or "_").zfill(int(style["width"] or 0))


def spelled(value: object) -> str:
    """A value in few characters. An image goes by its file's stem."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return ",".join(map(spelled, value))
    if isinstance(value, dict):
        return ",".join(f"{key}={spelled(item)}" for key, item in value.items())
    if isinstance(value, str) and is_image(value):
        return PurePath(value).stem
    return str(value)


def is_image(name: str) -> bool:
    extensions = ".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".tga", ".bmp", ".gif", ".avif"
    return name.lower().endswith((*extensions, ".svg", ".svgz"))


class Job(NamedTuple):
    number: int  # its index in the batch, from 0
    place: str  # how a message names it
    options: Options
    fault: str = ""  # why its line could not be read
    record: dict[str, Any] | None = None  # of a manifest, if the job replays one


class Shard(NamedTuple):
    """Every `of`-th job."""

    first: int = 0
    of: int = 1

    def holds(self, number: int) -> bool:
        return number % self.of == self.first

    def numbers(self, total: int) -> range:
        return range(self.first, total, self.of)


def overlaid(options: Options, later: Options) -> Options:
    """`later` wins, but the keys of `set` add up."""
    merged = options | later
    if isinstance(earlier := options.get("set"), dict) and "set" in later:
        kept = {key: value for key, value in earlier.items() if key not in later["set"]}
        merged["set"] = kept | later["set"]
    return merged


def templates(options: Options) -> list[str]:
    """The names of a job's files, with their fields still in them."""
    stated = (options.get(key) for key in ("output", *OTHER_FILES))
    names = (name for one in stated for name in (one if isinstance(one, list) else [one]))
    return [name for name in names if name and isinstance(name, str)]


def with_output(options: Options) -> Options:
    has_one = options.get("output") or options.get("timeline")
    return options if has_one else options | {"output": DEFAULT_JOB_OUTPUT}


def fields(job: Job, request: Request) -> Fields:
    preset = request.preset
    known = {"index": job.number, "preset": preset.name, "seed": preset.seed}
    if background := job.options.get("background"):
        known["background"] = background
    if plate := preset.plate.file:
        known["plate"] = plate.name.stem
    return {**job.options.get("set", {}), **known}


def resolved(job: Job, interpret: Interpreter) -> tuple[Job, Request]:
    """The job with its seed stated and its names filled in, and the request that it makes."""
    if job.fault:
        raise InputError(job.fault)
    options = {"preset": DEFAULT} | with_output(job.options)
    request = interpret(options)
    if STANDARD_OUTPUT in templates(options):
        raise InputError("jobs end in any order, so they cannot write to -o -. Name a file.")
    values = fields(job, request)

    def filled(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(filled_name(name, values) for name in names)

    sheet = request.sheet and request.sheet._replace(outputs=filled(request.sheet.outputs))
    strip = request.strip and request.strip._replace(outputs=filled(request.strip.outputs))
    request = request._replace(outputs=filled(request.outputs), sheet=sheet, strip=strip)
    options = options | {"seed": request.preset.seed, "output": list((sheet or request).outputs)}
    if request.preset.burn and options["preset"] == DEFAULT:  # a fuel has taken its place
        options["preset"] = options.get("fuel") or request.preset.name
    if request.save_track:
        options.pop("save_track", None)  # its other spelling
        (options["save-track"],) = filled((request.save_track,))
        request = request._replace(save_track=options["save-track"])
    if strip:
        (options["timeline"],) = strip.outputs
    return job._replace(options=options), request
