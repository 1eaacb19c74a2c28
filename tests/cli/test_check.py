from click.testing import CliRunner

from firesim.cli.check import command
from firesim.errors import InputError


def test_every_file_is_checked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"a": "sede = 1", "b": "emitter.a.rate = 1", "c": "\nseed = -1"}.items():
        (tmp_path / f"{name}.toml").write_text(text)
    result = CliRunner().invoke(command, ["a.toml", "b.toml", "c.toml", "-"], input="seed = 1")
    assert result.stdout == "b.toml: ok\n-: ok, but it has no emitter, so it draws nothing\n"
    assert isinstance(result.exception, InputError)
    assert "a.toml:1: " in str(result.exception)
    assert "c.toml:2: " in str(result.exception)
