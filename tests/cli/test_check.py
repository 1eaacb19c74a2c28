from pathlib import Path

import pytest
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


REFUSED = {
    "short track": 'plate = { file = "f%d.png", track = "short.csv" }',
    "short holdout": 'plate = { file = "f0.png", holdout = "f%d.png" }',
    "cut plate": 'plate.file = "cut.jpg"',
    "cut holdout": 'plate = { file = "f0.png", holdout = "cut.jpg" }',
    "cut background": 'image.background = "cut.jpg"',
    "cut sprite": 'emitter.dot.sprite = "cut.jpg"',
    "mesh without faces": 'prop.a = { shape = "mesh", file = "points.obj" }',
    "cut texture": 'prop.a = { shape = "mesh", file = "a.obj" }',
}


@pytest.mark.parametrize("keys", REFUSED.values(), ids=REFUSED)
def test_it_refuses_what_render_does_in_the_same_words(firesim, keys):
    for name in ("f0.png", "f1.png", "f2.png", "cut.jpg"):
        Image.effect_noise((64, 48), 50).convert("RGB").save(name)
    Path("cut.jpg").write_bytes(Path("cut.jpg").read_bytes()[:-600])
    Path("short.csv").write_text("frame,x,y\n0,9,9\n1,9,9\n")
    Path("points.obj").write_text(points := "v 0 0 0\nv 9 0 0\nv 0 9 0\n")
    Path("a.obj").write_text(f"mtllib a.mtl\n{points}vt 0 0\nusemtl a\nf 1/1 2/1 3/1\n")
    Path("a.mtl").write_text("newmtl a\nmap_Kd cut.jpg\n")
    Path("job.toml").write_text(f'extends = "dot.toml"\n{keys}')
    before = firesim.written()
    checked, rendered = firesim("check job.toml"), firesim("render job.toml -o a.gif -q")
    assert (checked.status, rendered.status, firesim.written()) == (2, 2, before)
    assert rendered.err.splitlines()[0][-40:] in checked.err


def test_a_title_that_runs_off_its_plate_gets_a_note(firesim):
    Image.new("RGB", (96, 54)).save("plate.png")
    title = 'extends = "title"\nadjust.text = "WIDE TITLE"\nplate = {{ file = "plate.png", {} }}'
    for keys, is_cut in (('height = "60%"', True), ('height = "10%"', False), ("haze = 0", False)):
        Path("job.toml").write_text(title.format(keys))
        assert ("runs off the plate" in firesim.ok("check job.toml").err) == is_cut
        lit = firesim.picture("render job.toml --quality draft").max(axis=2) > 128
        assert (lit.any(), lit[:, :2].any() or lit[:, -2:].any()) == (True, is_cut)
