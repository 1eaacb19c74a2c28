from pathlib import Path

import pytest
from PIL import Image

from firesim import limits
from firesim.media import images
from firesim.scene.inputs import input_files
from firesim.scene.loader import parse


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('sprite = "atals.png"', 'does not exist. Did you mean "atlas.png"?'),
        ('sprite = "."', "is not a file"),
        ('image = "words.png"', "is not an image"),
        ('sprite = "long.png"', "the limit is 8192 a side"),
        ('sprite = { image = "atlas.png", columns = 4 }', "do not divide its 6x4 pixels"),
    ],
)
def test_a_bad_image_is_found_at_load(line, expected, refusal, write):
    Image.new("L", (6, 4)).save("atlas.png")
    Image.new("L", (limits.MAX_SPRITE_SIDE + 1, 1)).save("long.png")
    write("words.png", "not a picture")
    message = refusal(f"[emitter.a]\n{line}")
    assert message.startswith("fire.toml:2: ")
    assert expected in message


def test_a_huge_background_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(images, "MAX_PIXELS", 23)
    Image.new("L", (6, 4)).save("sky.png")
    assert "over the limit" in refusal('image.background = "sky.png"')


def test_the_grid_divides_a_photograph_as_it_is_seen():
    exif = Image.Exif()
    exif[images.ORIENTATION_TAG] = 6
    Path("art").mkdir()
    Image.new("RGB", (6, 4)).save("art/turned.jpg", exif=exif)
    preset = parse(r"emitter.a.sprite = { image = 'art\turned.jpg', columns = 4, rows = 3 }")
    assert input_files(preset) == (Path("art/turned.jpg").absolute(),)
