import gzip
import io
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from firesim.designer import texture, translated
from firesim.scene.inputs import input_files
from firesim.scene.loader import load

PICTURE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (6, 6, 4), np.uint8))


@pytest.fixture
def imported(editor):
    def effect(name="a.plist", **changes):
        editor.save(name, editor.effect(**changes))
        return translated(Path(name).read_bytes(), name, Path(name).parent)

    return effect


def assert_holds(effect, picture):
    seen = Image.open(io.BytesIO(effect.png), formats=["PNG"]).convert("RGBA")
    assert seen.tobytes() == picture.convert("RGBA").tobytes()


@pytest.mark.parametrize("pack", [gzip.compress, zlib.compress, bytes])
@pytest.mark.parametrize(("format", "mode"), [("PNG", "LA"), ("TIFF", "RGBA"), ("TIFF", "RGB")])
def test_embedded_textures_are_told_by_their_bytes(editor, imported, pack, format, mode):
    picture = PICTURE.convert(mode)
    data = editor.embedded(editor.image(picture, format), pack)
    effect = imported(textureImageData=f"\n\t{data[:40]}\n\t{data[40:].rstrip('=')}\n")
    assert_holds(effect, picture)
    assert not effect.notes


@pytest.mark.parametrize("name", ["a.plist", "a.bplist"])
def test_a_plist_may_hold_it_as_data(editor, imported, name):
    assert_holds(imported(name, textureImageData=editor.image(PICTURE)), PICTURE)


@pytest.mark.parametrize("stated", ["spark.png", "SPARK.PNG", r"C:\Users\me\spark.png"])
def test_a_file_is_found_beside_the_effect(editor, write, imported, stated):
    file = write("fx/spark.png", editor.image(PICTURE, "TIFF"))
    assert_holds(imported("fx/a.plist", textureFileName=stated, textureImageData=""), PICTURE)
    assert file in input_files(load("fx/a.plist"))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (None, '"square.png" is missing'),
        ("H4sIAAAAA", "embedded texture is damaged"),
        ("bm90IGFuIGltYWdl", "not an image"),
        ("é", "is damaged"),
    ],
)
def test_a_texture_that_cannot_be_had_gives_a_note_and_a_dot(imported, data, words):
    (note,) = imported(textureImageData=data).notes
    assert words in note
    assert "soft dot" in note
    assert load("a.plist").emitters["particles"].sprite is None


def test_a_file_stands_in_for_damaged_data(editor, write, imported):
    write("square.png", editor.image(PICTURE))
    effect = imported(textureImageData="H4sIAAAAA")
    assert_holds(effect, PICTURE)
    assert 'the file "square.png" is used' in effect.notes[0]


@pytest.mark.parametrize(
    ("name", "is_used"), [("a.plist", True), ("a.pex", False), ("square.plist", False)]
)
def test_cocos_prefers_the_file_unless_it_may_be_a_render(editor, write, imported, name, is_used):
    write("square.png", editor.image(PICTURE))
    effect = imported(name)
    assert_holds(effect, PICTURE if is_used else Image.new("RGBA", (8, 8), "white"))
    assert ("in place of the embedded" in str(effect.notes)) == is_used


def test_unpacking_has_limits(editor, imported):
    endless = editor.embedded(bytes(texture.MAX_BYTES + 1))
    assert "limit of 20,000,000 bytes" in imported(textureImageData=endless).notes[0]
    vast = editor.embedded(editor.image(Image.new("1", (texture.MAX_SIDE + 1, 1))))
    assert "limit of 2048 pixels" in imported(textureImageData=vast).notes[0]
