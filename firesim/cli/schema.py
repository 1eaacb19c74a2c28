"""`firesim schema` prints every key of a preset, for editors or for people."""

import click

from firesim.preset import reference


@click.command("schema")
@click.option("--markdown", is_flag=True, help="Print the reference page of keys instead.")
def command(markdown: bool) -> None:
    """Print the JSON Schema of presets."""
    text = reference.markdown() if markdown else reference.json_schema()
    click.echo(text.encode(), nl=False)  # as bytes, so that it is UTF-8 whatever the locale
