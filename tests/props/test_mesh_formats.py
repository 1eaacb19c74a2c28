"""Each mesh format is read as its specification says."""

import base64
import json
import struct

import numpy as np
import pytest
from PIL import Image

from firesim import InputError
from firesim.geometry.files import _sampled
from firesim.media.gltf import read_gltf
from firesim.media.mesh_formats import (
    CLAMP,
    MIRROR,
    REPEAT,
    Texture,
    read_obj,
    read_ply,
    read_stl,
    triangulated,
)
from firesim.scene import resolve
from firesim.scene.loader import parse

TRIANGLE = np.float32([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
DOORWAY = np.array([(0, 0), (1, 0), (1, 2), (2, 2), (2, 0), (3, 0), (3, 3), (0, 3)])  # of area 7
FRAME = np.array([(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)])
GREY = 0.21586  # level 128 as light


def area(corners):
    a, b, c = corners.swapaxes(0, 1)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


@pytest.mark.parametrize(("outline", "expected"), [(DOORWAY, 7), (FRAME, 8)])
def test_a_concave_face_keeps_its_area_however_it_lies(outline, expected):
    random = np.random.default_rng(1)
    for start in range(len(outline)):
        for turn in (np.eye(3), np.linalg.qr(random.normal(size=(3, 3)))[0]):
            corners = np.roll(outline, start, axis=0)[:: (-1) ** start] @ turn[:2]
            triangles = triangulated(corners, np.array([len(corners)]))
            assert area(corners[triangles]) == pytest.approx(expected)


def test_obj_counts_back_from_the_latest_vertex_and_joins_lines(tmp_path):
    piece = "v 0 0 {0} 1\nv 1 0 {0} # tip\nv\t0 1 {0}\nf -3//1 \\\n-2//1 -1//1\n"
    (tmp_path / "a.obj").write_text("# C:\\\n" + piece.format(0) + piece.format(5))
    (part,) = read_obj(tmp_path / "a.obj")
    assert part.places[part.faces].tolist() == [
        TRIANGLE.tolist(),
        np.add(TRIANGLE, [0, 0, 5]).tolist(),
    ]
    assert part.colors is None


def test_obj_has_only_the_colours_that_its_files_give(tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/t.png").touch()
    (tmp_path / "a.mtl").write_text(
        "newmtl Bare\nNs 9\nnewmtl Grey #2\nKd 0.50196\n"
        "newmtl Lost\nKd 1 0 0\nmap_Kd gone.png\nnewmtl Map\nKd 0 0 0\nmap_Kd -s 2 3 maps\\t.png"
    )
    faces = "".join(f"usemtl {one}\nf 1/1 2/1 3/1\n" for one in ("Bare", "Grey #2", "Lost", "Map"))
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt .25 .25\n{faces}")
    bare, grey, lost, mapped = read_obj(tmp_path / "a.obj")
    assert bare.colors is mapped.colors is None
    assert [*grey.colors, *lost.colors] == pytest.approx([GREY] * 3 + [1, 0, 0], abs=1e-4)
    assert mapped.texture.image == tmp_path / "maps/t.png"
    assert mapped.texture.uv[0, 0].tolist() == [0.5, 0.25]
    notes = resolve(parse('prop.a = { shape = "mesh", file = "a.obj" }', folder=tmp_path)).notes
    assert any("gone.png" in note for note in notes)


@pytest.mark.parametrize(("wrap", "texels"), [(REPEAT, "010"), (CLAMP, "011"), (MIRROR, "011")])
def test_a_texture_wraps_but_not_at_its_very_edge(wrap, texels):
    image = np.array([[[0] * 4, [255] * 4]], np.uint8)
    uv = np.array([[[0, 0], [1, 0], [1.25, 0]]])
    assert _sampled(image, Texture(b"", uv, (wrap, wrap)))[0, :, 0].tolist() == [*map(int, texels)]


def test_stl_is_told_apart_by_its_length(tmp_path):
    facet = bytes(12) + TRIANGLE.tobytes() + bytes(2)
    binary = b"solid vertex".ljust(80) + struct.pack("<I", 1) + facet
    text = "SOLID Würfel vertex\nFACET NORMAL 0 0 1\nOUTER LOOP\n"
    text += "".join(f" VERTEX {x:E} {y:E} {z:E}\r\n" for x, y, z in TRIANGLE) + "ENDSOLID"
    for content in (binary, text.encode("cp1252"), text.encode("utf-16")):
        (tmp_path / "a.stl").write_bytes(content)
        assert (next(read_stl(tmp_path / "a.stl")).places == TRIANGLE).all()
        (tmp_path / "a.stl").write_bytes(content[:-10])
        with pytest.raises(ValueError, match="cut short"):
            next(read_stl(tmp_path / "a.stl"))


@pytest.mark.parametrize("form", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_ply_mixes_polygons_and_colours_them(tmp_path, form):
    header = (
        f"ply\r\nformat {form} 1.0\r\ncomment an element binary_\r\nelement vertex 8\r\n"
        "property float x\r\nproperty float32 y\r\nproperty short z\r\nelement face 2\r\n"
        "property list uchar int vertex_indices\r\nproperty uchar red\r\nproperty uchar green\r\n"
        "property uchar blue\r\nend_header\r\n"
    )
    values = [*np.c_[DOORWAY, [0] * 8].ravel(), 3, 0, 1, 2, 1, 1, 1, 8, *range(8), 128, 128, 128]
    body = struct.pack("<>"["big" in form] + "ffh" * 8 + "B3i3BB8i3B", *values)
    body = " ".join(map(str, values)).encode() if form == "ascii" else body
    (tmp_path / "a.ply").write_bytes(header.encode() + body)
    (part,) = read_ply(tmp_path / "a.ply")
    assert area(part.places[part.faces]) == 8
    assert part.colors[:2, 0, 0] == pytest.approx([1 / 255 / 12.92, GREY], abs=1e-5)


@pytest.fixture
def gltf(tmp_path):
    """Array n has view n and accessor n. The first is the positions."""

    def read(*arrays, node=(), primitive=(), accessors=(), **more):
        kinds = {"float32": 5126, "uint8": 5121, "uint16": 5123}
        types = {1: "SCALAR", 16: "MAT4"}
        entries = [
            {"bufferView": n, "componentType": kinds[a.dtype.name], "count": len(a)}
            | {"type": types.get(a.shape[1], f"VEC{a.shape[1]}"), **dict(accessors).get(n, {})}
            for n, a in enumerate(arrays)
        ]
        document = {
            "asset": {"version": "2.0"},
            "nodes": [{"mesh": 0, **dict(node)}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, **dict(primitive)}]}],
            "buffers": [{"uri": f"data:;base64,{base64.b64encode(a).decode()}"} for a in arrays],
            "bufferViews": [{"buffer": n, "byteLength": a.nbytes} for n, a in enumerate(arrays)],
            "accessors": entries,
        }
        (tmp_path / "a.gltf").write_text(json.dumps(document | more))
        (part,) = read_gltf(tmp_path / "a.gltf")
        return part

    return read


def test_gltf_scales_then_turns_then_moves_within_its_parent(gltf):
    child = {"mesh": 0, "scale": [2, 1, 1], "rotation": [0, 0, 0.5**0.5, 0.5**0.5]}
    parent = {"children": [0], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 7, 0, 0, 1]}
    scenes = [{"nodes": [0]}, {"nodes": [1]}]
    part = gltf(
        TRIANGLE, nodes=[child | {"translation": [0, 0, 3]}, parent], scenes=scenes, scene=1
    )
    assert part.places == pytest.approx(np.array([[7, 0, 3], [7, 2, 3], [6, 0, 3]]))


def test_gltf_applies_strides_sparse_values_morphs_and_skins(gltf):
    views = [{"buffer": 0, "byteLength": 48, "byteStride": 16}]
    padded = np.pad(TRIANGLE, ((0, 0), (1, 0)))
    part = gltf(padded, accessors={0: {"type": "VEC3", "byteOffset": 4}}, bufferViews=views)
    assert (part.places == TRIANGLE).all()
    indices = {"bufferView": 1, "componentType": 5121}
    sparse = {"sparse": {"count": 1, "indices": indices, "values": {"bufferView": 2}}}
    part = gltf(TRIANGLE, np.uint8([[2]]), np.float32([[0, 9, 0]]), accessors={0: sparse})
    assert part.places[:, 1].tolist() == [0, 0, 9]
    part = gltf(TRIANGLE, node={"weights": [0.5]}, primitive={"targets": [{"POSITION": 0}]})
    assert (part.places == 1.5 * TRIANGLE).all()
    part = gltf(
        *(TRIANGLE, np.zeros((3, 4), np.uint8), np.full((3, 4), 0.25, np.float32)),
        np.float32(np.diag([2, 2, 2, 1]).reshape(1, 16)),
        nodes=[{"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, {"translation": [1, 1, 1]}],
        skins=[{"joints": [1], "inverseBindMatrices": 3}],
        primitive={"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}},
    )
    assert (part.places == 2 * TRIANGLE + 1).all()


@pytest.mark.parametrize(("mode", "second"), [(5, [1, 3, 2]), (6, [2, 3, 0])])
def test_gltf_strips_and_fans(gltf, mode, second):
    assert gltf(np.zeros((4, 3), np.float32), primitive={"mode": mode}).faces[1].tolist() == second


def test_gltf_colours_are_linear_and_multiply(gltf, tmp_path):
    Image.new("RGB", (1, 1)).save(tmp_path / "my map.png")
    moved = {"KHR_texture_transform": {"rotation": np.pi / 2, "offset": [0, 1], "texCoord": 1}}
    pbr = {"baseColorFactor": [0.5, 1, 1, 1], "baseColorTexture": {"index": 0, "extensions": moved}}
    part = gltf(
        *(TRIANGLE, np.full((3, 4), 51, np.uint8), TRIANGLE[:, :2].copy()),
        accessors={1: {"normalized": True}},
        primitive={"material": 0, "attributes": {"POSITION": 0, "COLOR_0": 1, "TEXCOORD_1": 2}},
        materials=[{"pbrMetallicRoughness": pbr}],
        textures=[{"source": 0}],
        images=[{"uri": "my%20map.png"}],
    )
    assert part.colors[0, 0] == pytest.approx([0.1, 0.2, 0.2])
    assert part.texture.image.is_file()
    assert part.texture.uv[0] == pytest.approx(np.array([[0, 1], [0, 0], [1, 1]]))
    assert gltf(TRIANGLE, primitive={"material": 0}, materials=[{}]).colors.tolist() == [1, 1, 1]
    assert gltf(TRIANGLE).colors is None


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "draco"),
        ({"extensionsUsed": ["EXT_mesh_gpu_instancing"]}, "instancing"),
        ({"asset": {"version": "1.0"}}, "is glTF 1.0"),
        ({"buffers": [{"uri": "gone.bin"}]}, "gone.bin, which does not exist"),
    ],
)
def test_gltf_that_cannot_be_read_is_refused_with_the_cause(gltf, more, cause):
    with pytest.raises(InputError, match=cause):
        gltf(TRIANGLE, **more)
