import json
import re
import tomllib
from pathlib import Path

import jsonschema
import pytest
from click.testing import CliRunner

from firesim import system
from firesim.cli.new import command
from firesim.errors import InputError
from firesim.preset import DEFAULT, files
from firesim.scene.loader import load, parse


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(files, "PACKAGE", tmp_path)
    Path("presets").mkdir()
    Path(f"presets/{DEFAULT}.toml").write_text("emitter.flame.rate = 5")


def test_the_starter_loads_and_meets_the_schema_that_it_names():
    assert CliRunner().invoke(command, ["fires/mine"]).exit_code == 0
    assert load("fires/mine.toml").emitters == load().emitters
    text = Path("fires/mine.toml").read_text(encoding="utf-8")
    schema = Path("fires", text.splitlines()[0].removeprefix("#:schema "))
    uncommented = re.sub(r"^# (?=\[|\w+ = )", "", text, flags=re.M)
    jsonschema.validate(tomllib.loads(uncommented), json.loads(schema.read_text()))
    assert list(parse(uncommented).emitters) == ["flame", "glitter"]


def test_it_starts_from_its_namesake_or_from_any_preset():
    Path("presets/torch.toml").write_text("emitter.rag.rate = 5\nadjust.height = 2")
    Path('o"ther.toml').write_text("emitter.other.rate = 5")
    for words, base in ((["torch"], "torch"), (["a/b", "--from", 'o"ther.toml'], 'o"ther.toml')):
        assert CliRunner().invoke(command, words).exit_code == 0
        made, wanted = load(f"{words[0]}.toml"), load(base)
        assert (made.emitters, made.adjust) == (wanted.emitters, wanted.adjust)
    assert "torch" in str(CliRunner().invoke(command, ["c", "--from", "troch"]).exception)
    assert not Path("c.toml").exists()


def test_it_shows_the_bases_emitters_and_a_command_that_can_be_pasted():
    Path("presets/pyre.toml").write_text(f'extends = "{DEFAULT}"\nemitter."a b".size = [1, 2]')
    said = CliRunner().invoke(command, ["it's (hot)", "--from", "pyre"]).output
    text = Path("it's (hot).toml").read_text()
    assert "# [emitter.flame]\n# rate = 5\n" in text
    assert '# [emitter."a b"]\n# size = [1, 2]\n' in text
    assert said.strip().endswith(system.command_line(["preview", "it's (hot).toml"]))


def test_nothing_is_overwritten():
    precious = [Path("mine.toml"), Path("firesim.schema.json")]
    for file in precious:
        file.write_text("precious")
    assert "exists already" in str(CliRunner().invoke(command, ["mine.toml"]).exception)
    assert CliRunner().invoke(command, ["other"]).exit_code == 0
    assert [file.read_text() for file in precious] == ["precious"] * 2


@pytest.mark.parametrize("name", ["", "folder/", "presets/campfire.toml/mine", "x" * 999 + "/a"])
def test_a_name_that_cannot_be_a_file_is_refused(name):
    assert isinstance(CliRunner().invoke(command, [name]).exception, InputError)
