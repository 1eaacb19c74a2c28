"""Fills a job's values into a name with fields, such as `out/{preset}-{seed:04}.png`.

A value is only ever text within one part of the path. `{frame}` is left for the render to fill.
"""

import re
from collections.abc import Mapping
from pathlib import PurePath

from firesim.errors import InputError, suggestion

Fields = Mapping[str, object]

FIELD = re.compile(r"\{(?!frame[:}])([^{}:/]+)(?::([^{}/]*))?\}")
FORMAT = re.compile(r"(?P<width>0?[0-9]{1,2})?(?:(?P<decimals>\.[0-9]{1,2}f)|d)?")
UNSAFE = re.compile(r'^\.|[/\\{}:*?"<>|\x00-\x1f\x7f]')  # in a name, on any common system


def fill(template: str, fields: Fields) -> str:
    return FIELD.sub(lambda field: text_of(field, fields), template)


def names_in(template: str) -> set[str]:
    return {field[1] for field in FIELD.finditer(template)}


def text_of(field: re.Match[str], fields: Fields) -> str:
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
    return name.lower().endswith(extensions)
