"""Between the options of `render` and `sheet` as click holds them, and as a batch's jobs do.

A job names an option as the command line does, without the dashes, and gives it a JSON value.
"""

import json
import re
from functools import cache, lru_cache
from typing import Any

import click

from firesim.batch.jobs import Options as JobOptions
from firesim.batch.sweep import MAX_SEED
from firesim.cli import options, render, sheet
from firesim.cli.options import Options
from firesim.errors import InputError
from firesim.job.request import Request, Size
from firesim.preset import DEFAULT, Preset
from firesim.preset.files import read_standard_input
from firesim.wording import quoted, suggestion

_RENDER, _SHEET = (
    {
        max(option.opts, key=len).lstrip("-"): option
        for option in command.params
        if option.expose_value
    }
    for command in (render.command, sheet.command)
)
OF_THE_BATCH = ("threads", "json", "quiet")
OPTIONS = {name: option for name, option in (_RENDER | _SHEET).items() if name not in OF_THE_BATCH}
DEFAULTS: Options = {
    str(option.name): () if option.multiple else None for option in OPTIONS.values()
}
DEFAULTS |= {"preset": DEFAULT}
SHAPING_THE_PRESET = {"preset", "settings", "alpha", "warmup_frames", *options.PRESET_KEYS}
UNNAMEABLE = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")  # the other surrogates stand for bytes


def stated(given: Options) -> JobOptions:
    """The options of a job that a command line gave."""
    job: JobOptions = {}
    for name, option in OPTIONS.items():
        value = given.get(str(option.name))
        if value not in (None, ()):
            if name == "set":
                job[name] = options.in_order(value)
            elif isinstance(value, Size):
                job[name] = str(value)
            else:
                job[name] = list(value) if isinstance(value, tuple) else value
    return job


class Interpreter:
    """Turns a job into its request. Jobs that differ only in seed share one reading of a preset."""

    def __init__(self) -> None:
        self._read = cache(read_standard_input)
        self._preset = lru_cache(maxsize=256)(self._load)

    def __call__(self, job: JobOptions) -> Request:
        given: Options = DEFAULTS | dict(_converted(name, value) for name, value in job.items())
        shaping = {name: given[name] for name in sorted(SHAPING_THE_PRESET)}
        if is_reseeded := given["seed"] is not None and given["seed"] <= MAX_SEED:
            shaping["seed"] = None
        preset = self._preset(json.dumps(shaping))
        if is_reseeded:
            preset = preset.replace(seed=given["seed"])
        stating = {name.replace("_", "-") for name, value in job.items() if value != []}
        if not (for_sheet := sorted(stating - _RENDER.keys())):
            return render.request(preset, given)
        if for_render := sorted(stating - _SHEET.keys()):
            raise InputError(f"{for_sheet[0]} asks for a sheet, which takes no {for_render[0]}.")
        return sheet.request(preset, given)

    def _load(self, shaping: str) -> Preset:
        return options.preset_from(json.loads(shaping), self._read)


def _converted(name: str, value: object) -> tuple[str, Any]:
    option = OPTIONS.get(name.replace("_", "-"))
    if option is None:
        if name in OF_THE_BATCH:
            raise InputError(f"{quoted(name)} is for the whole batch. Give it as --{name}.")
        hint = "Its keys are the options of render and sheet, without their dashes."
        if "." in name:
            hint = f'Give a key of the preset as "set": {{{quoted(name)}: ...}}.'
        known = () if "." in name else OPTIONS
        raise InputError(f"a job has no {quoted(name)}. {suggestion(name, known, hint)}")
    try:
        return str(option.name), _value(option, value)
    except click.BadParameter as error:
        raise InputError(f"{quoted(name)}: {error.message}") from None


def _value(option: click.Parameter, value: object) -> object:
    if option.name == "settings":
        if not isinstance(value, dict):
            raise click.BadParameter('it must be an object, such as {"emitter.ember.rate": 80}.')
        return list(value.items())
    if option.multiple:
        values = value if isinstance(value, list) else [value]
        return tuple(_scalar(option, item) for item in values)
    if isinstance(value, list):
        if option.name == "background":
            return json.dumps(value)
        if separator := getattr(option.type, "separator", None):
            value = separator.join(map(str, value))
    return _scalar(option, value)


def _scalar(option: click.Parameter, value: object) -> object:
    if option.type is click.STRING and not isinstance(value, str):
        raise click.BadParameter(f"{quoted(value)} must be text, in quotes.")
    if isinstance(value, list | dict):
        raise click.BadParameter(f"it takes one value, not {quoted(value)}.")
    if UNNAMEABLE.search(str(value)):
        raise click.BadParameter(f"{quoted(value)} holds a character that no name can.")
    return option.type.convert(str(value), option, None)
