from click.testing import CliRunner
from PIL import Image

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


def test_an_image_that_is_cut_short_is_found(tmp_path):
    Image.effect_noise((64, 64), 50).save(sky := tmp_path / "sky.png")
    sky.write_bytes(sky.read_bytes()[:-900])
    result = CliRunner().invoke(command, ["-"], input=f"image.background = '{sky}'")
    assert "stdin:1: image.background: " in str(result.exception)
    assert "sky.png is damaged" in str(result.exception)
