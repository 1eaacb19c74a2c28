import runpy
from pathlib import Path

import pytest
from PIL import Image

from firesim.cli.main import group
from firesim.options.jobs import JOB_KEYS
from firesim.options.table import KEYED
from firesim.preset import reference

ROOT = Path(__file__).parents[2]
KEYS = reference.markdown()
SHARED = """seed warmup warmup-frames at duration fps loop transparent props alpha background text
font logo sweep die-out bits quality style palette zoom set format device output fit"""
RENDER = f"""{SHARED} size pass frame-range first-frame layers half plays plate place height track
holdout timeline times panel"""
SHEET = f"{SHARED} pass grid cell gutter feather phases pace motion-y motion-scale meta"
RELEASED = {
    "render": f"{RENDER} threads json quiet",
    "sheet": f"{SHEET} threads json quiet",
    "timeline": f"{SHARED} frames times panel threads json quiet",
    "batch": f"""{RENDER} {SHEET} threads json quiet seeds vary backgrounds from manifest
        contact-sheet resume dry-run jobs scheduler shard split""",
    "preview": """size set warmup duration plate place height track holdout style palette zoom text
        font logo sweep die-out port open threads""",
}


@pytest.mark.parametrize(("name", "released"), RELEASED.items())
def test_every_released_flag_stays_and_none_is_declared_twice(name, released):
    command = group.get_command(None, name)
    flags = [flag for param in command.params for flag in param.opts]
    assert {f"--{word}" for word in released.split()} <= set(flags)
    assert len(flags) == len(set(flags))


def test_every_released_job_key_stays():
    assert {"preset", *RENDER.split(), *SHEET.split()} <= set(JOB_KEYS)


@pytest.mark.parametrize("option", KEYED.values(), ids=KEYED)
def test_an_options_key_is_in_the_schema(option):
    table, _, key = option.key.rpartition(".")
    section = KEYS.split(f"## `{table}`\n" if table else "## Top level\n")[1].split("\n## ")[0]
    assert f"| `{key}` " in section


def test_the_reference_page_is_current():
    tool = runpy.run_path(str(ROOT / "tools" / "commands_page.py"))
    assert tool["PAGE"].read_text("utf-8") == tool["page"](), "run python tools/commands_page.py"


def test_help_is_grouped_and_has_examples(firesim):
    lines = firesim.ok("render --help").out.decode().splitlines()
    headings = [line for line in lines if line.endswith(":") and not line.startswith(" ")]
    wanted = ["Examples:", "Output:", "Time:", "Look:", "Plate:", "Titles:", "Machine:"]
    assert [heading for heading in headings if heading in wanted] == wanted


def test_a_second_place_wins_and_gets_a_note(firesim):
    Image.new("RGB", (48, 32), "grey").save("photo.png")
    line = "render glow.toml --plate photo.png"
    assert "effect.NAME.place" in firesim.ok(f"{line} --place 9,9 --place 30,20 -o a.png").err
    assert "effect.NAME.place" not in firesim.ok(f"{line} --place 30,20 -o b.png").err
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()
