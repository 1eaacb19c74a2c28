"""Turns given options into the preset and the request that they stand for."""

from collections.abc import Callable, Iterable
from functools import partial

from firesim.errors import InputError
from firesim.job.request import Atlas, Request, Strip
from firesim.options.table import KEYED, Given
from firesim.options.values import frames_in
from firesim.output.formats import Writing
from firesim.paths import with_frame_field
from firesim.preset import DEFAULT, Preset, parse_setting
from firesim.preset.files import read_standard_input
from firesim.scene import loader


def preset_from(given: Given, read: Callable[[], str] = read_standard_input) -> Preset:
    """Loads the preset with its overrides. `read` gives the text of the preset "-"."""
    name = _preset_name(given)
    load: Callable[..., Preset] = partial(loader.load, name)
    if name == "-":  # it can be read only once
        load = partial(loader.parse, read(), "stdin")
    if given["warmup"] is not None and given["warmup_frames"] is not None:
        raise InputError("--warmup and --warmup-frames set the same thing. Give only one.")
    overrides = overrides_from(given)
    preset = load(overrides=overrides)
    if (steps := given["warmup_frames"]) is None:
        return preset
    return load(overrides=overrides | {"time.warmup": steps / preset.time.steps_per_second})


def default_fuel(given: Given) -> str:
    keys = overrides_from(given)
    if keys.get("burn.away") or keys.get("burn.into"):
        return "paper"
    return "grass" if "burn.horizon" in keys else "building"


def _preset_name(given: Given) -> str:
    """The options of a burn choose a fuel, unless a preset is named."""
    name, fuel = str(given["preset"]), given.get("fuel")
    if fuel and name not in (DEFAULT, fuel):
        raise InputError(f"--fuel takes the place of a preset, so it cannot go with {name}.")
    if name == DEFAULT and any(KEYED[one].key.startswith("burn.") for one in stated(given, KEYED)):
        name = default_fuel(given)
    return fuel or name


def overrides_from(given: Given) -> dict[str, object]:
    """The keys that the options set. An option with a key of its own wins over `--set`."""
    given = given | {"transparent": _transparency(given)}
    if (background := given.get("background")) and background.lstrip().startswith("["):
        _, given["background"] = parse_setting(f"--background={background}")
    keyed = [
        (KEYED[name].key, list(value) if KEYED[name].repeats else value)
        for name, value in stated(given, KEYED).items()
    ]
    return in_order([*given.get("settings", ()), *keyed])


def render_request(preset: Preset, given: Given) -> Request:
    strip_name = given.get("timeline")
    for option in ("times", "panel", "fit"):
        if given.get(option) and strip_name is None:
            raise InputError(f"--{option} shapes the timeline strip. Add --timeline FILE.")
    return _request(preset, given)._replace(
        outputs=tuple(map(with_frame_field, given["outputs"])),
        strip=None if strip_name is None else _strip(given | {"outputs": (strip_name,)}),
    )


def timeline_request(preset: Preset, given: Given) -> Request:
    panels, times = given["panels"], given["times"]
    if panels and times and panels != len(times):
        raise InputError(f"--times names {len(times)} panels and --frames {panels}. Give only one.")
    return _request(preset, given)._replace(strip=_strip(given))


def sheet_request(preset: Preset, given: Given) -> Request:
    if given["phases"] and given["loop"] is False:
        raise InputError("--phases has a loop in its middle, so it cannot go with --no-loop.")
    given = given | {"meta": tuple(dict.fromkeys(given["meta"]))}
    sheet = Atlas(())._replace(**stated(given, Atlas._fields))
    return _request(preset, given)._replace(sheet=sheet)


def stated(given: Given, names: Iterable[str]) -> Given:
    """Those of the named options that were given."""
    return {name: given[name] for name in names if given.get(name) not in (None, (), [])}


def in_order(settings: Iterable[tuple[str, object]]) -> dict[str, object]:
    overrides: dict[str, object] = {}
    for key, value in settings:
        overrides.pop(key, None)  # the last one given is applied last
        overrides[key] = value
    return overrides


def _request(preset: Preset, given: Given) -> Request:
    """Fills each field from the option of its name. The caller adds the outputs."""
    converted = {
        "preset": preset,
        "outputs": (),
        "writing": Writing(**stated(given, Writing._fields)),
        "premultiplied": given["alpha"] == "premultiplied",
        "bits": given["bits"] and int(given["bits"]),
        "frame_range": frames_in(given.get("frame_range") or ""),
    }
    return Request(**stated(given | converted, Request._fields))


def _strip(given: Given) -> Strip:
    return Strip(**stated(given, Strip._fields))


def _transparency(given: Given) -> bool | None:
    """--alpha asks for it and --background against it. With neither, the preset decides."""
    transparent: bool | None = given.get("transparent")
    wanted = "--alpha" if given.get("alpha") else "--transparent" if transparent else None
    unwanted = "--no-transparent" if transparent is False else None
    if given.get("background") is not None:
        unwanted = "--background"
    if wanted and unwanted:
        raise InputError(f"{wanted} writes no background, so it cannot go with {unwanted}.")
    return bool(wanted) if wanted or unwanted else None
