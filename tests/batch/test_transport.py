"""A packed task holds all that its job reads, in a form that any machine can open."""

import shutil
from pathlib import Path, PureWindowsPath

import cloudpickle
import pytest
from PIL import Image

from firesim.batch import cluster, provenance, tasks
from firesim.job.plan import make_plan
from firesim.job.request import Request
from firesim.media.fonts import default_font
from firesim.scene.loader import load

GLOW = 'extends = "../glow.toml"\nquality = "draft"\n'
PRESETS = {
    "effect": '[image]\nwidth = 64\nheight = 48\n[effect.a]\npreset = "inner.toml"',
    "title": GLOW + '[adjust]\ntext = "Hi"\nfont = "face.ttf"\n'
    '[emitter.fire]\nshape = "image"\nimage = "f1.png"\nextent = { x = 30, y = 16 }',
    "plate": GLOW + '[plate]\nfile = "f%d.png"\nholdout = "f1.png"\ntrack = "track.csv"',
    "palette": GLOW + '[style]\nkind = "pixel"\npalette = "colors.hex"',
    "mesh": GLOW + '[prop.a]\nshape = "mesh"\nfile = "meshes/a.obj"\nsize = { y = 30 }',
}
FILES = {
    "inner.toml": GLOW + '[emitter.fire]\nsprite = "f1.png"',
    "track.csv": "frame,x,y\n0,30,40\n1,34,40\n",
    "colors.hex": "000000\nff8000\nffffff\n",
    "meshes/a.obj": "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 9 0 0\nv 0 9 0\nvt 0 0\nf 1/1 2/1 3/1\n",
    "meshes/a.mtl": "newmtl a\nmap_Kd ../red.png\n",
}


@pytest.mark.parametrize("feature", PRESETS)
def test_it_renders_the_same_bytes_once_its_files_are_gone(firesim, feature):
    ((folder := Path("inputs")) / "meshes").mkdir(parents=True)
    Image.new("RGB", (2, 2), "red").save(folder / "red.png")
    for name, text in (FILES | {"job.toml": PRESETS[feature]}).items():
        (folder / name).write_text(text)
    for number in (1, 2):
        Image.radial_gradient("L").resize((64, 48)).save(folder / f"f{number}.png")
    shutil.copy(default_font(), folder / "face.ttf")
    firesim.ok("render inputs/job.toml -o here.png")

    plan = tasks.portable(make_plan(Request(load("inputs/job.toml"), ("a.png",))))
    images = provenance.assets(plan.preset)
    packed = cluster.pack(tasks.Task(0, 0, plan, PureWindowsPath("C:/out"), False), images)
    contents = [image.read_bytes() for image in images]
    shutil.rmtree(folder)
    Path("glow.toml").unlink()

    outcome, files = cluster.execute_packed(packed, 1, *contents)
    assert files == [("0/a.png", Path("here.png").read_bytes())], outcome
    assert b"pathlib" not in packed
    assert b"CodeType" not in cloudpickle.dumps(cluster._call(packed, 1))
