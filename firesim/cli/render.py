"""`firesim render`: stills, numbered frames and animations, all from one simulation."""

from typing import Any

import click

from firesim.cli import options
from firesim.cli.console import carry_out
from firesim.cli.values import Dimensions
from firesim.errors import InputError


@click.command("render")
@options.preset
@options.outputs(
    "A still (.png .jpg .tif .tga .exr), numbered frames (such as 'f{frame:04}.png'), an "
    "animation (.gif .webp .apng .mp4 .webm .mov), or - for standard output. Repeats."
)
@click.option(
    "--size", type=Dimensions("1920x1080"), metavar="WxH", help="The same view at this resolution."
)
@options.passes
@options.shared
@click.option("--timeline", metavar="FILE", help="Also write the timeline strip.")
@options.strip
def command(**given: Any) -> None:
    """Render PRESET: a file, a bundled name, or - for standard input.

    With no -o it writes NAME.png, NAME-timeline.png and NAME.gif.
    """
    request = options.request_from(given)
    outputs, timeline = given["outputs"], given["timeline"]
    if not outputs:
        name = request.preset.name
        outputs, timeline = (f"{name}.png", f"{name}.gif"), timeline or f"{name}-timeline.png"
    for option in ("times", "panel", "fit"):
        if given[option] and timeline is None:
            raise InputError(f"--{option} shapes the timeline strip. Add --timeline FILE.")
    strip = None if timeline is None else options.strip_from(given, (timeline,))
    carry_out(request._replace(outputs=outputs, size=given["size"], strip=strip), given)
