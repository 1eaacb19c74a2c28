import json

from click.testing import CliRunner

from firesim.cli.presets import command
from firesim.preset import files


def test_names_and_descriptions(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "PACKAGE", tmp_path)
    (tmp_path / "presets").mkdir()
    (tmp_path / "presets/torch.toml").write_text('description = "Held high"')
    (tmp_path / "presets/ash.toml").write_text('description = "Cold"')
    assert CliRunner().invoke(command).stdout == "ash    Cold\ntorch  Held high\n"
    ash, _ = json.loads(CliRunner().invoke(command, ["--json"]).stdout)["presets"]
    assert ash == {"name": "ash", "description": "Cold", "path": str(tmp_path / "presets/ash.toml")}
