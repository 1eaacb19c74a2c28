import json

from click.testing import CliRunner

from firesim.cli.presets import schema


def test_json_by_default_and_markdown_on_request():
    printed = json.loads(CliRunner().invoke(schema).stdout)
    assert printed["properties"]["image"]["properties"]["width"]["default"] == 800
    assert "| `width` | `800` | pixels |" in CliRunner().invoke(schema, ["--markdown"]).stdout
