import json

from firesim.media.mesh_links import linked_files


def test_an_obj_links_its_libraries_and_their_textures(tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "near.png").touch()
    (tmp_path / "a.obj").write_text("# mtllib no.mtl\r\nmtllib my crate.mtl gone.mtl\r\nv 0 0 0")
    (tmp_path / "my crate.mtl").write_text(
        "newmtl a\n\tmap_Kd -s 2 2 1 -clamp on maps\\old wood.png\n"
        "newmtl b\nmap_Kd C:\\art\\near.png\n"
    )
    names = "my crate.mtl", "maps/old wood.png", "near.png", "gone.mtl"
    assert linked_files(tmp_path / "a.obj") == [tmp_path / name for name in names]


def test_gltf_links_its_buffers_and_images_but_not_embedded_ones(tmp_path):
    document = {
        "buffers": [{}, {"uri": "a%20b.bin"}, {"uri": "data:;base64,AA=="}],
        "images": [{"uri": "maps/c.png"}, {"bufferView": 0}],
    }
    text = json.dumps(document).encode()
    (tmp_path / "a.gltf").write_bytes(text)
    (tmp_path / "a.glb").write_bytes(
        b"glTF" + bytes(8) + len(text).to_bytes(4, "little") + b"JSON" + text + bytes(9)
    )
    for name in ("a.gltf", "a.glb"):
        assert linked_files(tmp_path / name) == [tmp_path / "a b.bin", tmp_path / "maps/c.png"]


def test_a_ply_links_its_texture_and_a_damaged_mesh_nothing(tmp_path):
    (tmp_path / "a.ply").write_bytes(b"ply\r\ncomment TextureFile skin.jpg\r\nend_header\r\n\xff")
    (tmp_path / "a.gltf").write_text("[1")
    assert linked_files(tmp_path / "a.ply") == [tmp_path / "skin.jpg"]
    assert linked_files(tmp_path / "a.gltf") == linked_files(tmp_path / "absent.obj") == []
