"""Turns the page's choices into options. The picture and its command both come from those."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from firesim import system
from firesim.errors import written
from firesim.job.plan import picture_size
from firesim.job.request import Request, Size
from firesim.options.jobs import DEFAULTS, converted
from firesim.options.requests import default_fuel, preset_from, stated
from firesim.options.table import KEYED, OPTIONS, Given
from firesim.paths import shown_path
from firesim.preset import Preset, parse_setting
from firesim.preset.kinds.plates import Media
from firesim.preview import choices as c
from firesim.preview.gallery import bundled_preset
from firesim.scene import resolve
from firesim.scene.titles import has_image

NOT_IN_A_BURN = *c.PLACING, "style", "palette", "zoom", "loop", "props"
ALWAYS_GIVEN = "place", "duration", "ignite", *c.FILES  # the preset's own value would not do
MAX_ZOOM = 64
LONGEST_CROSSING = 10  # seconds, unless chosen: a clip lasts at least as long as a stated one


class Subject(NamedTuple):
    """The preset and the options that the preview was started with."""

    source: str
    given: Mapping[str, Any] = {}

    def options(self, choices: c.Choices) -> Given:
        """Those that the chosen preset starts from. Another than the first gets what suits it."""
        given, name = DEFAULTS | stated(dict(self.given), DEFAULTS), choices.preset
        if name == c.ANY_FUEL:
            burn = {one: choices.shared[one] or None for one in c.BURNING if one in choices.shared}
            name = default_fuel(given | burn)
        if c.family(choices.preset) != c.family(self.source):
            unsuited = "settings", *_unsuited(bundled_preset(name))
            given |= {option: DEFAULTS[option] for option in unsuited if option in DEFAULTS}
        return given | {"preset": name, "fuel": None}


def with_choices(given: Given, base: Preset, choices: Mapping[str, Any]) -> Given:
    """`base` is what `given` loads. A choice that would change nothing is left out."""
    given, settings = dict(given), dict(given["settings"])
    has_plate = bool(choices.get("plate", base.plate.file))
    unsuited = *_unsuited(base), *(() if has_plate else c.ON_A_PLATE)
    standing = c.standing(base, Size(1, 1))  # any plate will do, to compare per cents
    for name, value in choices.items():
        key, is_cleared = c.KEYS.get(name), value is False or value == []
        is_same = standing[name] == value and name not in ALWAYS_GIVEN
        if not key or name in unsuited or is_same or (is_cleared and not standing[name]):
            continue
        if name == "ignite" and base.burn:  # without seconds, it takes the fuel's
            seconds = min(base.burn.ignite.seconds, LONGEST_CROSSING)
            value = re.sub(":$", f":{seconds:g}", str(value)).removeprefix(":")
        settings.pop(key, None)
        if name not in KEYED:
            settings[key] = parse_setting(f"{key}={value}")[1]
        elif not (is_cleared and KEYED[name].metavar):
            given[name] = converted(name, value)[1]
        elif stated(given, [name]):
            given[name] = DEFAULTS[name]
        else:
            settings[key] = value
    if base.burn and choices.get("region"):  # the page draws outlines, and leaves mattes alone
        mattes = (shown_path(one.name) for one in base.burn.region if isinstance(one, Media))
        given["region"] = *mattes, *choices["region"]
    if choices.get("plate") is False:
        given |= {name: None for name in c.ON_A_PLATE if name in given}

    has_backdrop = not has_plate or (base.burn and choices.get("away", base.burn.away))
    background = choices.get("background", "preset") if has_backdrop else "preset"
    if background == "chequered":
        given["transparent"] = True
    elif background != "preset":
        given["background"] = background
    if background == "white" and not (base.image.opacity or base.burn):
        settings["image.opacity"] = 1  # light adds nothing to white
    hidden = (name for name in resolve(base).preset.emitters if name in choices.get("hidden", ()))
    settings |= {f"emitter.{name}.visible": False for name in hidden}
    return given | {"settings": tuple(settings.items())}


def _unsuited(preset: Preset) -> tuple[str, ...]:
    return *(NOT_IN_A_BURN if preset.burn else c.BURNING), *(() if has_image(preset) else c.TITLING)


def sized(given: Given, size: Size | None, pixel: float | None) -> Given:
    """Asks for a picture of about this size, in which pixel art shows its pixels.

    `pixel` is their size in per cent of its height. By default a stated `zoom` holds, or else 1.
    """
    preset = preset_from(given)
    whole, zoom = picture_size(Request(preset, size=given["size"])), preset.style.repeats
    wanted = size or whole
    if preset.style.kind == "pixel":
        share = pixel / 100 if pixel else zoom / whole.height if zoom > 1 else 0.01
        zoom = min(max(round(share * wanted.height), 1), MAX_ZOOM)
    if wanted == whole and zoom == preset.style.repeats:
        return given
    is_whole_plate = preset.plate.file and not (size or given["size"])
    return given | {
        "size": None if is_whole_plate else Size(*(max(side // zoom, 1) for side in wanted)),
        "zoom": given["zoom"] if zoom == preset.style.repeats else zoom,
    }


def command_line(given: Given, is_burn: bool = False) -> str:
    """The command that has these options. A `grid` makes it a sheet's."""
    name, plate = (
        f"./{word}" if word.startswith("-") else word
        for word in (given["preset"], given["plate"] or "")
    )
    if is_burn and plate:
        words, given = ["burn", plate, "--fuel", name], given | {"plate": None}
    else:
        words = ["sheet" if given["grid"] else "render", name]
    return system.command_line(["firesim", *words, *_words(given)])


def _words(given: Given) -> Iterator[str]:
    options = {option.name: option for option in OPTIONS if option.name != "outputs"}
    for name, value in stated(given, options).items():
        if name == "settings":
            value = [_setting(*pair) for pair in value]
        is_whole = isinstance(value, float) and value.is_integer()
        yield from options[name].words(int(value) if is_whole else value)
    for name in given["outputs"]:
        yield from ("-o", name)


def _setting(key: str, value: object) -> str:
    """Without quotes, where it is read the same."""
    quoted = f"{key}={written(value)}"
    bare = quoted.replace('"', "").replace(", ", ",")
    is_plain = re.fullmatch(r"[\w.=#,\[\]-]+", bare) and parse_setting(bare)[1] == value
    return bare if is_plain else quoted
