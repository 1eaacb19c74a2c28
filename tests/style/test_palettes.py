import re

import pytest
from PIL import Image

from firesim.errors import InputError
from firesim.media.palettes import read_palette
from firesim.scene.loader import parse
from firesim.scene.style import FIRE, matched

COLORS = (15, 56, 15), (139, 172, 15), (255, 0, 170)
SAVED = {
    "a.gpl": "GIMP Palette\nName: Étain\nColumns: 4\n#Colors: 3\n#facade\n"
    " 15  56  15\tdark 1\n139 172  15\t8bac0f\n255 0 170\n\n",
    "b.GPL": "GIMP Palette\nChannels: RGBA\n#\n0 0 0 0 clear\n15 56 15 255 a\n"
    "139 172 15 255 b\n255 0 170 255 c",
    "c.hex": "0f380f\n8BAC0F\nff00aa\n0f380f\n",
    "d.txt": ";paint.net Palette File\n;Colors: 3\nFF0f380f\nFF8bac0f\nFFff00aa\n",
    "e.pal": "JASC-PAL\n0100\n3\n15 56 15\n139 172 15\n255 0 170\n",
    "g.hex": "0f380fff\n8bac0fff\n00000000\nff00aaff",
    "h.txt": "; paint.net Palette File\n00FFFFFF\nFF0F380F\nC08BAC0F\n80FF00AA\n",
    "i.txt": "0xff0f380f, 0xff8bac0f, 0xffff00aa",
    "f.txt": '# mine\n"#0f380f", #8bac0fff, #F0A',
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]
)
def test_text_is_read_as_people_save_it(tmp_path, name, encoding, newline):
    (tmp_path / name).write_text(SAVED[name], encoding=encoding, newline=newline)
    assert read_palette(tmp_path / name) == COLORS


def test_an_image_gives_its_opaque_colours_in_reading_order(tmp_path):
    image = Image.new("RGBA", (4, 1), (9, 9, 9, 0))
    for x, color in enumerate(COLORS, 1):
        image.putpixel((x, 0), color)
    image.resize((32, 8), Image.NEAREST).save(tmp_path / "p.png")
    assert read_palette(tmp_path / "p.png") == COLORS


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.gpl", "GIMP Palette\n1 2 3\n1 2 300", 'line 3: "1 2 300" is not a colour'),
        ("p.hex", "0f380f\n0f38", "line 2"),
        ("p.hex", "\n", "has no colours"),
        ("p.hex", "\n".join(f"{n:06x}" for n in range(257)), "more than 256"),
        ("p.hex", "ff0000ff\nff8000ff", "AARRGGBB or RRGGBBAA"),
        ("p.pal", "RIFF\x10\x04\0\0PAL data", "binary palette"),
        ("p.act", "abc", "binary palette"),
        ("p.png", "0f380f", "is not an image"),
        ("q.gpl", "", "there is no file"),
    ],
)
def test_a_bad_palette_is_refused_when_the_preset_is_read(tmp_path, name, text, message):
    (tmp_path / name.replace("q", "p")).write_text(text)
    with pytest.raises(InputError, match=re.escape(message)):
        parse(f'style = {{ kind = "pixel", palette = "{name}" }}', folder=tmp_path)


def test_bands_stay_apart_and_in_order_in_a_palette_that_has_no_fire():
    greens = (15, 56, 15), (48, 98, 48), (139, 172, 15), (202, 220, 159), (240, 250, 230)
    assert matched(FIRE, greens[::-1]) == greens[1:]
    assert matched(FIRE, (*FIRE, *greens)) == FIRE
    assert matched(FIRE, greens[:1]) == greens[:1] * 4
