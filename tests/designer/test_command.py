"""Tests `firesim import`, and `firesim render` straight from a particle file."""

import io
import shlex
import sys
from pathlib import Path

import pytest
from PIL import Image

from firesim.cli.main import run

SPRAY = {"maxParticles": 80, "speed": 90, "angleVariance": 50, "rotationEndVariance": 90}


@pytest.fixture
def firesim(capsys):
    def command(line, status=0):
        ended, said = run(shlex.split(line)), capsys.readouterr()
        assert ended == status, said.err
        return said

    return command


def everything():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["my fire.pex", "my fire.plist"])
def test_the_preset_renders_as_its_source_does_wherever_it_is_moved(editor, firesim, name):
    editor.save(name, editor.effect(wobble=1, **SPRAY))
    said = firesim(f"import '{name}' -o new/a.toml").err
    Path("new").rename("moved")
    firesim("render moved/a.toml --size 80x60 -o a.png")
    for words in (said, firesim(f"render '{name}' --size 80x60 -o b.png").err):
        assert f"y was taken to point {'down' if name.endswith('pex') else 'up'}" in words
        assert "wobble" in words
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()
    assert Image.open("a.png").getbbox()
    assert max(map(len, Path("moved/a.toml").read_text().splitlines())) < 80


def test_flip_y(editor, firesim):
    editor.save("a.pex", editor.effect(angle=90, speed=5))
    said = firesim("import a.pex --flip-y -o -")
    assert 'direction = "up"' in said.out
    assert "point up. Leave out --flip-y" in said.err


def test_pipes_carry_the_texture(editor, firesim, monkeypatch):
    def pipe(data):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))

    source = Path(editor.save("a.plist", editor.effect(**SPRAY))).read_bytes()
    pipe(source)
    preset = firesim("import - -o - -q")
    assert not preset.err
    for name, data in (("a.png", preset.out.encode()), ("b.png", source)):
        pipe(data)
        firesim(f"render - --size 80x60 -o {name}")
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()


@pytest.mark.parametrize("name", ["../kept.png", "kept.png", "a.toml", "{here}/out/kept.png"])
def test_a_textures_name_decides_nothing_about_what_is_written(editor, write, firesim, name):
    editor.save("a.pex", editor.effect(textureFileName=name.format(here=Path.cwd())))
    for kept in ("kept.png", "out/kept.png", "out/a-texture.png"):
        write(kept, "precious")
    before = everything()
    for _ in range(2):  # the second finds its own texture there
        firesim("import a.pex -o out/a.toml")
    after = everything()
    assert before.items() < after.items()
    assert after.keys() - before.keys() == {"out/a.toml", "out/a-texture-2.png"}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("import a.pex", "a.toml exists already"),
        ("import a.pex -o a.pex", "End it with .toml"),
        ("import a.pex -o a.toml/b.toml", "cannot write"),
        ("import aa.pex", 'Did you mean "a.pex"'),
        ("import a.toml -o b.toml", "is not XML"),
        ("import .", "is a folder"),
        ("render a.pex -o square.png", "is an input of this run"),
    ],
)
def test_a_bad_call_changes_nothing(editor, write, firesim, line, words):
    editor.save("a.pex", editor.effect(textureImageData=None))
    write("square.png", editor.image())
    write("a.toml", "precious")
    before = everything()
    assert words in firesim(line, status=2).err
    assert everything() == before


def test_a_render_is_not_taken_for_the_lost_texture_of_its_name(editor, firesim):
    editor.save("a.pex", editor.effect(textureFileName="a.png", textureImageData=None, **SPRAY))
    assert "is missing. A soft dot" in firesim("render a.pex -o a.png").err
    first = everything()
    assert "earlier render" in firesim("render a.pex -o a.png").err
    assert everything() == first


def test_a_texture_too_large_for_a_preset_is_not_piped(editor, firesim):
    noise = Image.effect_noise((1200, 1200), 99)
    editor.save(
        "a.pex", editor.effect(textureImageData=editor.embedded(editor.image(noise), bytes))
    )
    assert "Name a file" in firesim("import a.pex -o -", status=2).err
    firesim("import a.pex")
    firesim("check a.toml a.pex")
