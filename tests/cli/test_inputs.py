"""No command destroys a file that it reads: every command, over every kind of input."""

import io
import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

from firesim.errors import RenderError
from firesim.media.fonts import default_font
from firesim.output import files
from firesim.preset import kinds as k
from firesim.preset.kinds.plates import Media
from firesim.preset.record import Mistake, Place
from firesim.preset.schema import Preset
from firesim.scene.inputs import input_files
from firesim.scene.loader import load

TRIANGLE = "v 0 0 0\nv 9 0 0\nv 0 9 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"
SHAPE = 'emitter.dot = { shape = "image", image = "%s" }\n'
# The kind of input: the preset's keys, and the file that must survive.
INPUTS = {
    "preset": ("", "job.toml"),
    "base": ("", "dot.toml"),
    "placed preset": ('effect.a.preset = "glow.toml"', "glow.toml"),
    "placed sprite": (
        'effect.a = { preset = "glow.toml", set = { "emitter.fire.sprite" = "f0.png" } }',
        "f0.png",
    ),
    "background": ('image.background = "f0.png"', "f0.png"),
    "sprite": ('emitter.dot.sprite = "f0.png"', "f0.png"),
    "shape": (SHAPE % "f0.png", "f0.png"),
    "logo": (SHAPE % "f1.png" + 'adjust.logo = "f0.png"', "f0.png"),
    "font": (SHAPE % "f1.png" + 'adjust = { text = "I", font = "face.otf" }', "face.otf"),
    "plate": ('plate.file = "f0.png"', "f0.png"),
    "plate's frame": ('plate.file = "f%d.png"', "f1.png"),
    "holdout": ('plate = { file = "f0.png", holdout = "f1.png" }', "f1.png"),
    "track": ('plate = { file = "f0.png", track = "track.csv" }', "track.csv"),
    "palette": ('style = { kind = "pixel", palette = "colors.hex" }', "colors.hex"),
    "mesh": ('prop.a = { shape = "mesh", file = "a.obj" }', "a.obj"),
    "materials": ('prop.a = { shape = "mesh", file = "a.obj" }', "a.mtl"),
    "texture": ('prop.a = { shape = "mesh", file = "a.obj" }', "f0.png"),
}
# `out.png` and its kin are links to the input, so that any input can stand as any output.
COMMANDS = {
    "still": "render job.toml -o out.png",
    "animation": "render job.toml -o out.gif",
    "frames": "render job.toml -o {frame}out.png --first-frame 6",
    "pass": "render job.toml -o x.png --pass mask",
    "strip": "render job.toml -o x.gif --timeline out.png",
    "timeline": "timeline job.toml -o out.png",
    "sheet": "sheet job.toml --grid 2x1 -o out.png",
    "metadata": "sheet job.toml --grid 2x1 -o y.png --meta godot",
    "sweep": "batch job.toml -o out.png",
    "contact sheet": "batch job.toml -o z.png --contact-sheet out.png",
    "manifest": "batch job.toml -o z.png --manifest out.png",
    "later job": "batch --from writer-first.jsonl --dry-run",
    "other shard": "batch --from writer-first.jsonl --shard 0/2",
    "earlier job in a pipe": "batch --from - --dry-run",
    "job file's contact sheet": "batch --from reader.jsonl --contact-sheet out.png",
}
LINKS = "out.png out.gif 7out.png x.mask-dot.png y.tres"
READER = json.dumps({"preset": "job.toml", "output": "z.png"}) + "\n"
WRITER = json.dumps({"preset": "plain.toml", "output": "out.png"}) + "\n"


@pytest.fixture
def assets(firesim):
    for number in (0, 1):
        Image.radial_gradient("L").resize((32, 24)).save(f"f{number}.png")
    shutil.copy(default_font(), "face.otf")
    texts = {
        "track.csv": "frame,x,y\n" + "".join(f"{frame},9,9\n" for frame in range(30)),
        "colors.hex": "000000\nff8000\nffffff\n",
        "a.obj": "mtllib a.mtl\n" + TRIANGLE,
        "a.mtl": "newmtl a\nmap_Kd f0.png\n",
        "plain.toml": "emitter.a.rate = 1",
        "reader.jsonl": READER,
        "writer-first.jsonl": WRITER + READER,
    }
    for name, text in texts.items():
        Path(name).write_text(text)


@pytest.mark.parametrize("kind", INPUTS)
def test_no_command_overwrites_an_input(firesim, assets, monkeypatch, kind):
    keys, precious = INPUTS[kind]
    Path("job.toml").write_text(f'extends = "dot.toml"\n{keys}')
    for link in LINKS.split():
        Path(link).symlink_to(precious)
    piped = (READER + WRITER).encode()
    monkeypatch.setattr(
        "firesim.system.standard_input", lambda: io.BufferedReader(io.BytesIO(piped))
    )
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("state").absolute()))
    before = Path(precious).read_bytes()
    for name, line in COMMANDS.items():
        status, _, err = firesim(line)
        assert (status > 0, "is an input of" in err) == (True, True), f"{name}: {err}"
        assert Path(precious).read_bytes() == before, name


def test_a_sweep_spares_what_only_some_of_its_combinations_read(firesim, assets):
    vary = "--vary emitter.dot.sprite=f0.png,f1.png --vary emitter.dot.enabled=false,true"
    line = f"batch dot.toml {vary} --seeds 1-999999999 --shard 0/999999999 --dry-run"
    assert "f1.png is an input of job" in firesim(f"{line} --contact-sheet f1.png").err


def test_what_a_job_with_a_mistake_names_is_spared(firesim, assets):
    broken = {"preset": "dot.toml", "sede": 1, "set": {"plate.file": "f0.png"}}
    Path("jobs.jsonl").write_text(WRITER.replace("out.png", "f0.png") + json.dumps(broken))
    assert "f0.png is an input of jobs.jsonl:2" in firesim("batch --from jobs.jsonl --dry-run").err


def test_a_meshs_files_are_in_the_manifest_and_a_change_to_one_is_resumed(firesim, assets):
    Path("job.toml").write_text(f'extends = "dot.toml"\n{INPUTS["mesh"][0]}')
    line = "batch job.toml --manifest m.jsonl --resume"
    firesim.ok(line)
    inputs = json.loads(Path("m.jsonl").read_text())["inputs"]
    assert list(inputs) == ["dot.toml", "job.toml", "a.obj", "a.mtl", "f0.png"]
    assert firesim.ok(f"{line} --dry-run").out == b""
    shutil.copy("f1.png", "new.png")
    Path("a.mtl").write_text("newmtl a\nmap_Kd new.png\n")
    assert Path("new.png").absolute() in input_files(load("job.toml"))
    assert firesim.ok(f"{line} --dry-run").out.count(b"\n") == 1


def file_keys(table=Preset):
    """Each key whose kind takes a file's name for a file, as (table, key, value)."""
    for key, entry in table.entries.items():
        kind = entry.kind.kind if isinstance(entry.kind, k.Optional) else entry.kind
        if isinstance(kind, k.Inline | k.ByName | k.Several):
            yield from file_keys(kind.table)
            continue
        try:
            value = kind.read("./f0.png", Place((), Path.cwd(), [], {}))
        except Mistake:
            continue
        if repr(Path("f0.png").absolute()) in repr(value):
            yield table, key, value


def test_every_key_that_names_a_file_is_on_the_list(firesim, assets):
    found = list(file_keys())
    assert {"background", "track", "holdout", "font", "logo"} <= {key for _, key, _ in found}
    nested = ("region", [Media(Path("f%d.png"), (Path("f0.png").absolute(),))])
    for table, key, value in [*found, (Preset, "description", nested)]:
        preset = Preset().restated({"image": table().restated({key: value})})
        assert input_files(preset) == (Path("f0.png").absolute(),), key


def test_a_sheet_and_its_metadata_are_replaced_together_or_not_at_all(firesim, monkeypatch):
    line = "sheet glow.toml --cell 16x16 --meta aseprite --meta godot --pass motion -o s.png"
    firesim.ok(f"{line} --grid 2x1")
    before = {name: Path(name).read_bytes() for name in firesim.written()}

    def opened(path, opened=files.opened, **options):
        if path.suffix == ".tres":
            raise RenderError("no space left on device")
        return opened(path, **options)

    monkeypatch.setattr(files, "opened", opened)
    status, _, err = firesim(f"{line} --grid 2x2")
    assert (status, "no space left" in err) == (1, True)
    assert {name: Path(name).read_bytes() for name in firesim.written()} == before


@pytest.mark.parametrize(
    "line",
    [
        "burn f0.png -o f0.png",
        "burn f1.png --region f0.png -o f0.png",
        "burn f1.png --into f0.png -o f0.png",
        "burn f1.png --track track.csv --duration 0.2 -o a.gif --save-track track.csv",
        "render dot.toml --plate f0.png --track track.csv -o a.gif --save-track track.csv",
    ],
)
def test_a_burn_and_a_saved_track_spare_their_inputs(firesim, assets, line):
    before = {name: Path(name).read_bytes() for name in firesim.written()}
    status, _, err = firesim(line)
    assert (status, "is an input of" in err) == (2, True), err
    assert {name: Path(name).read_bytes() for name in firesim.written()} == before
