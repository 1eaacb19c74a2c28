"""Runs the manual's recipes in a shell, exactly as they are written."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from batch.conftest import PATIENCE, contents, records
from PIL import Image

import firesim as api

pytestmark = pytest.mark.skipif(os.name != "posix", reason="runs a POSIX shell")
DOCS = Path(__file__).parents[2] / "docs"
GUIDE = (DOCS / "automation.md").read_text(encoding="utf-8")
RECIPES = dict(part.split("\n", 1) for part in GUIDE.split("\n## Recipes")[1].split("\n### ")[1:])


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


@pytest.fixture
def cook(firesim):
    for folder in ("effects", "photos"):
        Path(folder).mkdir()
    for name in ("fire.toml", "effects/a.toml", "effects/b.toml"):
        shutil.copy("glow.toml", name)
    for color in ("navy", "teal"):
        Image.new("RGB", (8, 8), color).save(f"photos/{color}.jpg")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(title, needs="bash"):
        if not shutil.which(needs):
            pytest.skip(f"needs {needs}")
        for makefile in blocks(RECIPES[title], "make"):
            Path("Makefile").write_text(makefile)
        script = "".join(blocks(RECIPES[title], "sh"))
        command = ["bash", "-eo", "pipefail", "-c", script]
        subprocess.run(command, env=os.environ | {"PATH": path}, timeout=PATIENCE, check=True)

    return run


def test_every_recipe_is_run():
    assert RECIPES.keys() == set(re.findall(r'cook\("([\w ]+)"', Path(__file__).read_text()))


def test_xargs(firesim, cook):
    shutil.copy("dot.toml", "effects/é c.toml")
    cook("xargs")
    assert contents("stills").keys() == {"a.png", "b.png", "é c.png"}
    assert np.array_equal(firesim.read("seeds/3.png"), api.render("fire.toml", seed=3))


def test_make_renders_only_what_has_changed(cook):
    cook("make", needs="make")
    assert contents("build").keys() == {"a.png", "a.tres", "b.png", "b.tres"}
    os.utime("build/a.png", (0, 0))
    untouched = Path("build/b.png").stat()
    cook("make")
    assert Path("build/a.png").stat().st_mtime > 0
    assert os.path.samestat(Path("build/b.png").stat(), untouched)


def test_ffmpeg_gets_every_frame_unchanged(cook):
    cook("A pipe into ffmpeg", needs="ffmpeg")
    preset = api.load("fire.toml", {"time.fps": 30, "time.duration": 1})
    with av.open("fire.mkv") as film:
        assert film.streams.video[0].average_rate == 30
        shown = [frame.to_ndarray(format="rgba") for frame in film.decode()]
    assert np.array_equal(shown, list(api.frames(preset, alpha="straight")))


def test_jobs_from_a_program(firesim, cook):
    cook("Jobs from a program")
    corners = [firesim.read(f"tinted/{name}.png")[0, 0].tolist() for name in ("navy", "maroon")]
    assert corners == [[0, 0, 128], [128, 0, 0]]


def test_compare_settings(firesim, cook):
    cook("Compare settings")
    assert len(set(contents("tries").values())) == 6
    assert firesim.read("tries.png").shape[0] > 3 * 48


def test_labelled_pictures_and_one_of_them_again(cook):
    cook("Pictures with masks and boxes")
    assert len(contents("labelled")) == 2 * 3 * 3
    assert all(all(record["boxes"].values()) for record in records("labelled.jsonl"))
    cook("Render one job again")
    for kind in ("png", "mask-fire.png"):
        assert Path(f"again.{kind}").read_bytes() == contents("labelled")[f"navy-2.{kind}"]


def test_a_job_array(cook):
    cook("A job array")
    assert contents("array").keys() == {f"{seed}.png" for seed in range(1, 7)}


def test_the_manuals_job_file_is_sound(firesim):
    (jobs,) = blocks(GUIDE, "json")
    Path("jobs.jsonl").write_text(jobs)
    listed = firesim.ok("batch --from jobs.jsonl --dry-run").out.splitlines()
    assert [json.loads(job)["output"][0] for job in listed] == [
        *("torch.png", "camp 42.png", "sheet.png")
    ]


def test_no_option_in_the_manual_has_single_quotes_which_cmd_would_keep():
    for page in DOCS.glob("*.md"):
        lines = (line for block in blocks(page.read_text(), "sh") for line in block.splitlines())
        assert [line for line in lines if re.search(r"(firesim|^ +-).* '", line)] == []
