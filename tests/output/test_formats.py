import sys
from pathlib import Path

import pytest

from firesim.errors import InputError
from firesim.output.formats import FORMATS, check, format_of

SOUND = {"width": 64, "height": 48, "frames": 10, "fps": 25, "alpha": "opaque", "bits": 8}


@pytest.mark.parametrize(
    ("given", "name"),
    [("png", "png"), ("a.b/Fire.JPEG", "jpg"), (Path("x.gif.TIFF"), "tif"), (".WebM", "webm")],
)
def test_a_format_is_found_by_name_or_extension(given, name):
    assert format_of(given).name == name


@pytest.mark.parametrize("given", ["fire.bmp", "fire", "", Path("png"), Path("out.png/fire")])
def test_an_unknown_format_lists_the_choices(given):
    with pytest.raises(InputError) as caught:
        format_of(given)
    assert all(f".{name}" in str(caught.value) for name in FORMATS)


@pytest.mark.parametrize(
    ("name", "largest", "too_much", "cure"),
    [
        ("webp", {"width": 16383}, {"width": 16384}, "16,383 pixels.*write .gif or .apng"),
        ("jpg", {"height": 65500}, {"height": 65501}, "smaller size"),
        ("mp4", {}, {"alpha": "straight"}, "--no-transparent.*webm"),
        ("jpg", {}, {"alpha": "premultiplied"}, "transparency.*png"),
        ("gif", {"alpha": "straight"}, {"alpha": "premultiplied"}, "--alpha straight"),
        ("tga", {}, {"bits": 16}, "8 bits.*png"),
        ("gif", {"fps": 1 / 600}, {"fps": 1 / 700}, "Raise --fps"),
        ("apng", {"frames": 1}, {"frames": 0}, "--duration"),
    ],
)
def test_what_a_format_cannot_hold_is_refused_with_a_cure(name, largest, too_much, cure):
    check(FORMATS[name], **SOUND | largest)
    with pytest.raises(InputError, match=cure):
        check(FORMATS[name], **SOUND | too_much)


@pytest.mark.parametrize(
    ("name", "module", "extra"), [("mov", "av", "video"), ("exr", "OpenEXR", "exr")]
)
def test_a_missing_extra_gets_a_one_line_hint(monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf'^.*pip install "firesim\[{extra}\]"$'):
        check(FORMATS[name], **SOUND)
