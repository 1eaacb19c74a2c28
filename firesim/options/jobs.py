"""Translates between the options of a command line and the keys of a batch's job.

A job names an option as the command line does, without the dashes, and gives it a JSON value.
"""

import json
import re
from functools import cache, lru_cache
from typing import Any

import click

from firesim.errors import InputError, quoted, suggestion
from firesim.job.request import Request, Size
from firesim.limits import MAX_SEED
from firesim.options import requests
from firesim.options.table import BATCH, KEYED, OPTIONS, RENDER, SHEET, Given, Option
from firesim.options.values import LISTS
from firesim.preset import DEFAULT, Preset
from firesim.preset.files import read_standard_input

OF_THE_BATCH = ("threads", "json", "quiet")
JOB_KEYS = {"preset": Option("--preset NAME", "")} | {
    option.flag.removeprefix("--"): option
    for option in OPTIONS
    if (option.commands > BATCH and option.name not in OF_THE_BATCH) or option.name == "outputs"
}
_RENDER_KEYS, _SHEET_KEYS = (
    {"preset", *(option.flag.removeprefix("--") for option in OPTIONS if names & option.commands)}
    for names in (RENDER - BATCH, SHEET - BATCH)
)
DEFAULTS: Given = {option.name: () if option.repeats else None for option in JOB_KEYS.values()}
DEFAULTS |= {"preset": DEFAULT}
SHAPING_THE_PRESET = {"preset", "fuel", "settings", "alpha", "warmup_frames", *KEYED}
UNNAMEABLE = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")  # the other surrogates stand for bytes


def job_from(given: Given) -> dict[str, Any]:
    """The keys of a job that a command line gave."""
    job: dict[str, Any] = {}
    for name, option in JOB_KEYS.items():
        value = given.get(option.name)
        if value not in (None, ()):
            if name == "set":
                job[name] = requests.in_order(value)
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

    def __call__(self, job: dict[str, Any]) -> Request:
        given: Given = DEFAULTS | dict(converted(name, value) for name, value in job.items())
        shaping = {name: given.get(name) for name in sorted(SHAPING_THE_PRESET)}
        if is_reseeded := given["seed"] is not None and given["seed"] <= MAX_SEED:
            shaping["seed"] = None
        preset = self._preset(json.dumps(shaping))
        if is_reseeded:
            preset = preset.replace(seed=given["seed"])
        stating = {name.replace("_", "-") for name, value in job.items() if value != []}
        if not (for_sheet := sorted(stating - _RENDER_KEYS)):
            return requests.render_request(preset, given)
        if for_render := sorted(stating - _SHEET_KEYS):
            raise InputError(f"{for_sheet[0]} asks for a sheet, which takes no {for_render[0]}.")
        return requests.sheet_request(preset, given)

    def _load(self, shaping: str) -> Preset:
        return requests.preset_from(json.loads(shaping), self._read)


def converted(name: str, value: object) -> tuple[str, Any]:
    """One key of a job and its JSON value, as an entry of `Given`."""
    option = JOB_KEYS.get(name.replace("_", "-"))
    if option is None:
        if name in OF_THE_BATCH:
            raise InputError(f"{quoted(name)} is for the whole batch. Give it as --{name}.")
        hint = "Its keys are the options of render and sheet, without their dashes."
        if "." in name:
            hint = f'Give a key of the preset as "set": {{{quoted(name)}: ...}}.'
        known = () if "." in name else JOB_KEYS
        raise InputError(f"a job has no {quoted(name)}. {suggestion(name, known, hint)}")
    try:
        return option.name, _value(option, value)
    except click.BadParameter as error:
        raise InputError(f"{quoted(name)}: {error.message}") from None


def _value(option: Option, value: object) -> object:
    if option.name == "settings":
        if not isinstance(value, dict):
            raise click.BadParameter('it must be an object, such as {"emitter.ember.rate": 80}.')
        return list(value.items())
    if option.repeats:
        values = value if isinstance(value, list) else [value]
        return tuple(_scalar(option, item) for item in values)
    if isinstance(value, list):
        if option.name == "background":
            return json.dumps(value)
        if (is_size := option.metavar in ("WxH", "CxR")) or option.parser in LISTS:
            value = ("x" if is_size else ",").join(map(str, value))
    return _scalar(option, value)


def _scalar(option: Option, value: object) -> object:
    if option.type is click.STRING and not isinstance(value, str):
        raise click.BadParameter(f"{quoted(value)} must be text, in quotes.")
    if isinstance(value, list | dict):
        raise click.BadParameter(f"it takes one value, not {quoted(value)}.")
    if UNNAMEABLE.search(str(value)):
        raise click.BadParameter(f"{quoted(value)} holds a character that no name can.")
    return option.type(str(value))
