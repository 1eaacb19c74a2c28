"""Tests a user's mesh in each format and when damaged, and mistakes in a prop's keys."""

import numpy as np
import pytest

from firesim import InputError
from firesim.geometry import files
from firesim.scene import resolve
from firesim.scene.loader import parse

trimesh = pytest.importorskip("trimesh")
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def mesh(name, more=""):
    return f'prop.thing = {{ shape = "mesh", file = "{name}", size = {{ y = 30 }}{more} }}'


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply", "glb", "STL"])
def test_each_format_stands_on_its_position_at_its_size(linear, tmp_path, suffix):
    extents = (2, 1, 3) if suffix.lower() == "stl" else (2, 3, 1)  # whose z is up
    box = trimesh.creation.box(extents).apply_translation((1e4, 5, -7))
    box.export(tmp_path / f"box.{suffix}", suffix.lower())
    expected = np.zeros((64, 64))
    expected[2:32, 22:42] = 1
    assert linear(mesh(f"box.{suffix}"))[..., 3] == pytest.approx(expected)


def test_a_mesh_keeps_its_colours_unless_the_prop_has_its_own(linear, tmp_path):
    box = trimesh.creation.box()
    box.visual.vertex_colors = [255, 0, 0, 255]
    box.export(tmp_path / "red.ply")
    own = linear(mesh("red.ply"), "light.sky.intensity = 1")[20, 32]
    painted = linear(mesh("red.ply", ', color = "blue"'), "light.sky.intensity = 1")[20, 32]
    assert own[0] > 50 * own[2]
    assert painted[2] == pytest.approx(own[0], rel=0.01)


@pytest.mark.parametrize(
    "content",
    [
        TRIANGLE.replace("\n", "\r\n").encode(),
        TRIANGLE.encode("utf-8-sig"),
        f"# café\n{TRIANGLE}".encode("cp1252"),
    ],
)
def test_an_obj_as_windows_saves_it(linear, tmp_path, content):
    (tmp_path / "a.obj").write_bytes(content)
    assert linear(mesh("a.obj"))[..., 3].sum() == pytest.approx(450, rel=0.03)


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("a.obj", b"", "has no triangles"),
        ("a.obj", b"v 0 0 0\nv 1 1 1\n", "has no triangles"),
        ("a.obj", b"v 0 0 0\nv 1 1 1\nv 2 2 2\nf 1 2 3\n", "has no triangles"),
        ("a.obj", TRIANGLE.replace("f 1", "f 9").encode(), "is damaged"),
        ("a.obj", TRIANGLE.replace("v 1", "v nan").encode(), "not a number"),
        ("a.glb", b"glTF\2\0\0\0\xff\xff", "is damaged"),
        ("a.ply", b"ply\nformat binary_little_endian 1.0\nelement vertex 9\n", "is damaged"),
        ("a.fbx", b"anything", 'must end in ".obj"'),
    ],
)
def test_a_bad_mesh_is_refused_by_name(linear, tmp_path, name, content, complaint):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{complaint}"):
        linear(mesh(name))


def test_a_huge_mesh_is_refused(linear, tmp_path, monkeypatch):
    with (tmp_path / "huge.stl").open("wb") as file:
        file.truncate(100_000_001)
    with pytest.raises(InputError, match="Decimate"):
        parse(mesh("huge.stl"), folder=tmp_path)
    trimesh.creation.box().export(tmp_path / "box.stl")
    monkeypatch.setattr(files, "MAX_TRIANGLES", 11)
    with pytest.raises(InputError, match="12 triangles"):
        linear(mesh("box.stl"))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('prop.a = { shape = "logs", count = 49 }', "has 49 logs, and the limit is 48"),
        ('prop.a.shape = "mesh"', 'Add file = "FILE"'),
        ('prop.a = { shape = "mesh", file = "none.obj" }', "none.obj does not exist"),
        ('prop.wood.shape = "logs"\nemitter.a.prop = "wod"', 'Did you mean "wood"'),
        ('prop.b = {}\nemitter.a = { prop = "b", rate = 9, sheet = {} }', "needs rings"),
        ("\n".join(f'prop.p{n} = {{ shape = "logs", count = 48 }}' for n in range(11)), "vertices"),
    ],
)
def test_a_mistake_names_its_cure(text, complaint):
    with pytest.raises(InputError, match=complaint):
        parse(text)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ('prop.a = { shape = "box", count = 3 }', 'prop.a.count has no effect on the shape "box"'),
        ("prop.a = {}\ncamera.defocus = 4", "camera.defocus has no effect without a fov"),
        ("emitter.a = { rate = 1, firelight = 2 }", "firelight has no effect without props"),
    ],
)
def test_a_key_with_no_effect_gets_a_note(text, note):
    assert any(note in one for one in resolve(parse(text)).notes)
