import json

from click.testing import CliRunner

from firesim.cli.schema import command


def test_json_by_default_and_markdown_on_request():
    schema = json.loads(CliRunner().invoke(command).stdout)
    assert schema["properties"]["image"]["properties"]["width"]["default"] == 800
    assert "| `width` | `800` | pixels |" in CliRunner().invoke(command, ["--markdown"]).stdout
