"""The options that the rendering commands share, and the request that they stand for."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

import click

from firesim import preset as presets
from firesim.cli.values import Dimensions, Framing, Number, Rate, Setting, Times, Whole, choice
from firesim.errors import InputError
from firesim.job.passes import PASSES
from firesim.job.request import Request, Strip
from firesim.preset.files import read_standard_input
from firesim.scene import loader

F = TypeVar("F", bound=Callable[..., Any])
Options = dict[str, Any]  # as click parsed them; None where one was not given

MAX_THREADS = 1024
PRESET_KEYS = {
    "seed": "seed",
    "quality": "quality",
    "warmup": "time.warmup",
    "at": "time.at",
    "duration": "time.duration",
    "fps": "time.fps",
    "loop": "time.loop",
    "transparent": "image.transparent",
    "background": "image.background",
    "props": "image.props",
    "plate": "plate.file",
    "place": "plate.place",
    "height": "plate.height",
    "track": "plate.track",
    "holdout": "plate.holdout",
    "text": "adjust.text",
    "font": "adjust.font",
    "logo": "adjust.logo",
    "sweep": "adjust.sweep",
    "die_out": "adjust.die_out",
    "style": "style.kind",
    "palette": "style.palette",
    "zoom": "style.zoom",
}
"""Options that are short for `--set` of one key."""


def together(decorators: Iterable[Callable[[F], F]]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(list(decorators)):
            function = decorator(function)
        return function

    return decorate


def outputs(help: str) -> Callable[[F], F]:
    return click.option("-o", "--output", "outputs", multiple=True, metavar="FILE", help=help)


def no_size(instead: str) -> Callable[[F], F]:
    """Answers `--size` on a command whose size follows from other options."""

    def refuse(context: click.Context, _: click.Parameter, value: str | None) -> None:
        if value is not None:
            context.fail(f"{context.info_name} takes {instead} in place of --size.")

    return click.option("--size", hidden=True, expose_value=False, callback=refuse)


_seconds = partial(click.option, type=Number(), metavar="SECONDS")
_whole = partial(click.option, type=Whole(), metavar="N")

preset = click.argument("preset", default=presets.DEFAULT)
fit = click.option(
    "--fit",
    type=Framing(),
    metavar="auto|none|SCALE,X,Y",
    help="Frame the effect, keep the preset's camera, or take the camera that a sheet reported.",
)
passes = click.option(
    "--pass",
    "passes",
    type=choice(*PASSES),
    multiple=True,
    help="Also write this beside the colour, as NAME.PASS.png. Repeats.",
)
strip = together(
    [
        click.option(
            "--times", type=Times(), metavar="T,T,...", help="The panels' times, in seconds from 0."
        ),
        click.option(
            "--panel",
            type=Dimensions(Strip(()).panel),
            metavar="WxH",
            help=f"Size of a panel.  [default: {Strip(()).panel}]",
        ),
        fit,
    ]
)
title = together(
    [
        click.option("--text", help="Burn this in place of the preset's image. \\n starts a line."),
        click.option("--font", metavar="FILE|NAME", help="The font of --text."),
        click.option("--logo", metavar="IMAGE", help="Burn this in place of the preset's image."),
        click.option(
            "--sweep", metavar="FROM:SECONDS", help="Light from left, right, top, bottom or centre."
        ),
        _seconds("--die-out", help="Go out over this much of the clip's end."),
    ]
)
shared = together(
    [
        _whole("--seed", help="Picks one of the effect's variations."),
        _seconds("--warmup", help="Time simulated before the first frame."),
        _whole("--warmup-frames", help="The warm-up, in steps of the simulation."),
        _seconds("--at", help="The still's time after the warm-up."),
        _seconds("--duration", help="Length of the clip."),
        click.option(
            "--fps", type=Rate(), metavar="N", help="Frames a second, such as 25 or 30000/1001."
        ),
        click.option("--loop/--no-loop", default=None, help="Repeat exactly after the duration."),
        click.option(
            "--transparent/--no-transparent", default=None, help="Write alpha, not a background."
        ),
        click.option(
            "--props/--no-props", default=None, help="Without them, they still cut the effect out."
        ),
        click.option(
            "--alpha",
            type=choice("straight", "premultiplied"),
            help="The kind of alpha. Implies --transparent.",
        ),
        click.option(
            "--background",
            metavar="COLOUR|IMAGE",
            help="A colour, a gradient such as [navy,black], or an image file.",
        ),
        title,
        click.option("--bits", type=choice("8", "16"), help="Bits a channel.  [default: 8]"),
        click.option(
            "--quality", type=choice("draft", "normal", "high"), help="Fineness of flame and smoke."
        ),
        click.option(
            "--style", type=choice("toon", "pixel", "none"), help="Draw it in flat colours."
        ),
        click.option(
            "--palette", metavar="FILE", help="A style's colours: a .gpl, a .hex or an image."
        ),
        _whole("--zoom", type=Whole(1), help="Repeat each pixel of a style."),
        click.option(
            "--set",
            "settings",
            type=Setting(),
            multiple=True,
            metavar="KEY=VALUE",
            help="Change any key of the preset, such as emitter.ember.rate=80. Repeats.",
        ),
        click.option(
            "--format",
            metavar="NAME",
            help="The format of `-o -`, such as png, or png-frames for a stream of them.",
        ),
        _whole("--threads", type=Whole(1, MAX_THREADS), help="By default, one for each core."),
        click.option("--device", type=choice("cpu", "cuda"), help="cuda needs an NVIDIA GPU."),
        click.option("--json", is_flag=True, help="Print a report of what was written."),
        click.option("-q", "--quiet", is_flag=True, help="No progress and no notes; only errors."),
    ]
)


def request_from(preset: presets.Preset, options: Options) -> Request:
    """The request that the shared options stand for. A command adds its outputs."""
    return Request(
        preset,
        format=options["format"],
        premultiplied=options["alpha"] == "premultiplied",
        bits=16 if options["bits"] == "16" else 8,
        passes=options.get("passes", ()),
        device=options["device"] or "cpu",
    )


def strip_from(options: Options, names: tuple[str, ...]) -> Strip:
    given = {name: options[name] for name in ("panels", "times", "panel") if options.get(name)}
    return Strip(names, fit=options["fit"] or "auto", **given)


def preset_from(options: Options, read: Callable[[], str] = read_standard_input) -> presets.Preset:
    """The preset with its overrides. `read` gives the text of the preset "-"."""
    load: Callable[..., presets.Preset] = partial(loader.load, options["preset"])
    if options["preset"] == "-":  # it can be read only once
        load = partial(loader.parse, read(), "stdin")
    overrides = _overrides(options)
    preset = load(overrides=overrides)
    if (steps := options["warmup_frames"]) is None:
        return preset
    return load(overrides=overrides | {"time.warmup": steps / preset.time.steps_per_second})


def _overrides(options: Options) -> dict[str, object]:
    if options["warmup"] is not None and options["warmup_frames"] is not None:
        raise InputError("--warmup and --warmup-frames set the same thing. Give only one.")
    given = {**options, "transparent": _transparency(options)}
    if (background := options["background"]) and background.lstrip().startswith("["):
        _, given["background"] = presets.parse_setting(f"--background={background}")
    settings = list(options["settings"])
    settings += [
        (key, given[name]) for name, key in PRESET_KEYS.items() if given.get(name) is not None
    ]
    return in_order(settings)


def in_order(settings: Iterable[tuple[str, object]]) -> dict[str, object]:
    overrides: dict[str, object] = {}
    for key, value in settings:
        overrides.pop(key, None)  # the last one given is applied last
        overrides[key] = value
    return overrides


def _transparency(options: Options) -> bool | None:
    """--alpha asks for it and --background against it. With no word, the preset decides."""
    transparent: bool | None = options["transparent"]
    wanted = "--alpha" if options["alpha"] else "--transparent" if transparent else None
    unwanted = "--no-transparent" if transparent is False else None
    if options["background"] is not None:
        unwanted = "--background"
    if wanted and unwanted:
        raise InputError(f"{wanted} writes no background, so it cannot go with {unwanted}.")
    return bool(wanted) if wanted or unwanted else None
