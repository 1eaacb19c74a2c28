"""`firesim presets` lists the bundled presets, each with its description."""

import json

import click

from firesim.preset import bundled
from firesim.scene.loader import load


@click.command("presets")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(as_json: bool) -> None:
    """List the bundled presets."""
    library = bundled()
    descriptions = {name: load(name).description for name in library}
    if as_json:
        presets = [
            {"name": name, "description": description, "path": str(library[name])}
            for name, description in descriptions.items()
        ]
        click.echo(json.dumps({"presets": presets}))
        return
    width = max(map(len, descriptions), default=0)
    for name, description in descriptions.items():
        click.echo(f"{name:{width}}  {description}".rstrip())
