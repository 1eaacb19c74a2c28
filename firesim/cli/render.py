"""`firesim render` writes stills, numbered frames and animations, all from one simulation."""

from firesim.cli.commands import from_table
from firesim.cli.console import carry_out
from firesim.options.requests import preset_from, render_request
from firesim.options.table import Given


@from_table(
    "render",
    "torch --loop --transparent -o torch.webm",
    "campfire --plate photo.jpg --place 40%,80% -o shot.png",
)
def command(given: Given) -> None:
    """Render PRESET: a file, a bundled name, or - for standard input.

    With no -o it writes NAME.png, NAME-timeline.png and NAME.gif.
    """
    preset = preset_from(given)
    if not given["outputs"]:
        given["outputs"] = f"{preset.name}.png", f"{preset.name}.gif"
        if not preset.plate.file:
            given["timeline"] = given["timeline"] or f"{preset.name}-timeline.png"
    carry_out(render_request(preset, given), given)
