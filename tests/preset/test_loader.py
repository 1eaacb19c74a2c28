import io
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from firesim.errors import InputError
from firesim.limits import MAX_EXTENDS_DEPTH, MAX_PRESET_BYTES
from firesim.preset import bundled, files
from firesim.preset.values import Span, Vector
from firesim.scene.inputs import input_files
from firesim.scene.loader import load, parse

BASE = """
[image]
width = 100
[emitter.smoke]
position = { x = 1, y = 2 }
sway = { strength = 5, phase = 10 }
stop = 4
[emitter.fire]
sprite = "dot.png"
"""


@pytest.fixture
def base(write):
    path = write("library/base.toml", BASE)
    Image.new("L", (4, 4)).save(path.with_name("dot.png"))
    return path


def test_tables_merge_and_vectors_replace(base, write):
    mine = write(
        "mine/mine.toml",
        """extends = "../library/base.toml"
        image.height = 50
        [emitter.ember]
        [emitter.fire]
        sprite.columns = 2
        [emitter.smoke]
        position = { y = 9 }
        sway.phase = 20
        stop = false""",
    )
    preset = load("mine/mine.toml")
    smoke, sprite = preset.emitters["smoke"], preset.emitters["fire"].sprite
    assert (preset.name, preset.image.width, preset.image.height) == ("mine", 100, 50)
    assert list(preset.emitters) == ["smoke", "fire", "ember"]
    assert smoke.position.middle == Vector(0, 9, 0)
    assert (smoke.sway.strength, smoke.sway.phase, smoke.stop) == (5, 20, None)
    assert sprite.columns == 2
    assert sprite.image.is_absolute()
    assert [file.resolve() for file in input_files(preset)] == [
        base,
        mine,
        base.with_name("dot.png"),
    ]


def test_a_mistake_is_placed_in_the_file_that_made_it(write, refusal):
    write("base.toml", "[emitter.a]\nstop = 2\nsiez = 1")
    message = refusal('extends = "base.toml"\n[emitter.a]\nstart = 3')
    assert [row.split()[0] for row in message.splitlines()[::2]] == ["base.toml:3:", "fire.toml:3:"]


def test_a_missing_base_is_the_only_complaint(base, refusal):
    message = refusal('extends = "library/bsae.toml"\n[emitter.a]\nparent = "fire"')
    assert message.count("fire.toml:") == 1
    assert 'Did you mean "library/base.toml"?' in message


def test_cycles_and_depth_of_extends_are_refused(write):
    write("a.toml", 'extends = "b.toml"')
    write("b.toml", 'extends = "./a.toml"')
    with pytest.raises(InputError, match=r"b.toml:1: .* a.toml -> b.toml -> a.toml"):
        load("a.toml")
    write("0.toml", "seed = 7")
    for depth in range(1, MAX_EXTENDS_DEPTH + 2):
        write(f"{depth}.toml", f'extends = "{depth - 1}.toml"')
    assert load(f"{MAX_EXTENDS_DEPTH}.toml").seed == 7
    with pytest.raises(InputError, match="deeper than the limit"):
        load(f"{MAX_EXTENDS_DEPTH + 1}.toml")


def test_a_newer_format_is_not_picked_apart(refusal):
    message = refusal("format = 2\nnovelty = 1")
    assert "Upgrade firesim" in message
    assert "novelty" not in message


@pytest.mark.parametrize("folder", ["firesim/presets", "presets"])
def test_bundled_names_in_a_wheel_and_in_a_checkout(folder, write, monkeypatch):
    file = write(f"{folder}/torch.toml", "seed = 5")
    monkeypatch.setattr(files, "PACKAGE", Path("firesim").absolute())
    write("torch", "seed = 6")
    assert bundled() == {"torch": file}
    assert (load("Torch").seed, load("Torch").name, load("./torch").seed) == (5, "torch", 6)
    assert parse('extends = "torch"').seed == 5
    with pytest.raises(InputError, match='Did you mean "torch"'):
        load("troch")


def test_standard_input(base, monkeypatch):
    data = 'extends = "library/base.toml"\nemitter.fire.burst = 3'.encode("utf-16")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    preset = load("-")
    assert (preset.name, preset.emitters["fire"].burst) == ("stdin", Span(3, 3))


def test_what_is_not_a_preset_file(base, write):
    write("big.toml", "#" * (MAX_PRESET_BYTES + 1))
    write("empty.toml", "\n")
    causes = {
        "empty.toml": "is empty",
        "big.toml": "limit",
        "library": "folder",
        "library/dot.png": "not text",
        "x" * 999: "no file",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            load(name)


def test_loading_imports_nothing_slow():
    slow = ["numpy", "PIL", "json", "difflib", "dataclasses", "inspect", "logging"]
    script = (
        "import sys; from firesim.scene.loader import parse;"
        "parse('emitter.a.color = \"1850K\"');"
        f"print(sys.modules.keys() & {slow})"
    )
    root = files.PACKAGE.parent
    run = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)
    assert run.stdout == "set()\n"
