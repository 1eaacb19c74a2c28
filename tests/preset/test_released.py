"""A released preset keeps its look, since users' files extend and place it.

released.sha256 holds the digest of each released preset, image and golden picture. A release adds
its new files with `sha256sum`. No line is ever changed: a new look gets a new name.
"""

import hashlib
from pathlib import Path

import pytest

from firesim.errors import InputError
from firesim.preset import bundled
from firesim.scene.loader import load, parse

ROOT = Path(__file__).parents[2]
DIGESTS = [
    line.split() for line in (ROOT / "tests/preset/released.sha256").read_text().splitlines()
]


def test_no_released_file_has_changed():
    def digest(name):
        content = (ROOT / name).read_bytes()
        if name.endswith((".toml", ".txt")):  # git may check them out with CRLF
            content = content.replace(b"\r\n", b"\n")
        return hashlib.sha256(content).hexdigest()

    assert len(DIGESTS) > 90
    assert [name for stored, name in DIGESTS if digest(name) != stored] == []


def folders(preset):
    return {source.file.parent.name for source in preset.sources if source.file}


@pytest.mark.parametrize("name", bundled("0.1"))
def test_an_earlier_preset_stands_wherever_a_name_may_and_builds_on_its_own_release(name):
    alone = load(f"{name.upper()}@0.1")
    extending = parse(f'extends = "{name}@0.1"')
    placing = parse(f'effect.a.preset = "{name}@0.1"')
    assert folders(alone) == folders(extending) == folders(placing) == {"0.1"}
    assert alone.emitters == extending.emitters == placing.placed["a"].emitters


def test_the_release_does_not_spread_to_the_file_that_names_it():
    scene = parse('extends = "bonfire@0.1"\neffect.a.preset = "bonfire"')
    assert folders(scene.placed["a"]) == {"presets"}


def test_a_file_may_be_read_with_the_presets_of_a_release(write):
    write("base.toml", 'extends = "bonfire"')
    file = write("mine.toml", 'extends = "base.toml"')
    assert load(f"{file}@0.1").emitters == load("bonfire@0.1").emitters != load(file).emitters


@pytest.mark.parametrize(
    ("name", "hint"),
    [("campfier@0.1", '"campfire@0.1"'), ("fire-pit@0.1", '"fire-pit"'), ("torch@0.2", '"torch"')],
)
def test_a_name_that_no_release_has_is_refused_with_the_nearest(name, hint):
    with pytest.raises(InputError, match=hint):
        load(name)


def test_earlier_presets_are_not_listed():
    assert not any("0.1" in name for name in bundled())
