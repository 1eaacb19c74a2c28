"""`firesim render`: stills, numbered frames and animations, all from one simulation."""

from typing import Any

import click

from firesim.cli import options
from firesim.cli.console import carry_out
from firesim.cli.values import Dimensions, FrameRange, Whole, Written
from firesim.errors import InputError
from firesim.job.request import Request
from firesim.preset import Preset
from firesim.preset.numbering import with_frame_field

size = click.option(
    "--size", type=Dimensions("1920x1080"), metavar="WxH", help="The same view at this resolution."
)
timeline = click.option("--timeline", metavar="FILE", help="Also write the timeline strip.")
plate = options.together(
    [
        click.option(
            "--plate",
            metavar="FILE",
            help="Put the effect into this photograph, video, animation or numbered frames.",
        ),
        click.option(
            "--place",
            type=Written(),
            metavar="X,Y",
            help="Where it stands in the plate, in pixels or per cent.  [default: 50%,85%]",
        ),
        click.option(
            "--height",
            type=Written(),
            metavar="N",
            help="The flame's height there.  [default: 40%]",
        ),
        click.option("--track", metavar="FILE", help="CSV of frame,x,y[,scale] for it to follow."),
        click.option("--holdout", metavar="FILE", help="A matte; white is in front of the effect."),
    ]
)
delivery = options.together(
    [
        click.option(
            "--frame-range",
            type=FrameRange(),
            metavar="A-B",
            help="Only these frames of the clip, counted from 0.",
        ),
        click.option(
            "--first-frame",
            type=Whole(0, 999_999_999),
            metavar="N",
            help="The number that frame 0 gets in names.",
        ),
        click.option("--layers", is_flag=True, default=None, help="Put the passes inside the EXR."),
        click.option("--half", is_flag=True, default=None, help="Write EXR as 16-bit floats."),
        click.option(
            "--plays",
            type=Whole(0, 65_535),
            metavar="N",
            help="Stop a GIF, WebP or APNG after N plays. By default, or at 0, it never stops.",
        ),
    ]
)


@click.command("render")
@options.preset
@options.outputs(
    "A still (.png .jpg .tif .tga .exr), numbered frames (such as f%04d.png), an "
    "animation (.gif .webp .apng .mp4 .webm .mov), or - for standard output. Repeats."
)
@size
@options.passes
@delivery
@plate
@options.shared
@timeline
@options.strip
def command(**given: Any) -> None:
    """Render PRESET: a file, a bundled name, or - for standard input.

    With no -o it writes NAME.png, NAME-timeline.png and NAME.gif.
    """
    preset = options.preset_from(given)
    if not given["outputs"]:
        given["outputs"] = f"{preset.name}.png", f"{preset.name}.gif"
        if not preset.plate.file:
            given["timeline"] = given["timeline"] or f"{preset.name}-timeline.png"
    carry_out(request(preset, given), given)


def request(preset: Preset, given: options.Options) -> Request:
    strip_name = given["timeline"]
    for option in ("times", "panel", "fit"):
        if given[option] and strip_name is None:
            raise InputError(f"--{option} shapes the timeline strip. Add --timeline FILE.")
    strip = None if strip_name is None else options.strip_from(given, (strip_name,))
    shared = options.request_from(preset, given)
    return shared._replace(
        outputs=tuple(map(with_frame_field, given["outputs"])),
        size=given["size"],
        strip=strip,
        frame_range=FrameRange.frames_in(given["frame_range"] or ""),
        first_frame=given["first_frame"],
        layers=bool(given["layers"]),
        half=bool(given["half"]),
        plays=given["plays"],
    )
