import json
import os
import re
import shutil
import signal
import subprocess
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Queue

import numpy as np
import pytest

from firesim.output.formats import SHEET_META, format_of
from firesim.output.sheet_meta import AtlasLayout, write_meta
from firesim.output.stills import Still, write_still

PHASER = "4.3.0"
AWKWARD = 'torch "№1" \\ {x} </script>\n[node]'
LAYOUT = AtlasLayout(AWKWARD, 3, 2, 20, 30, 12.0, True, (5.0, 27.0), False)
CORNERS = [(0, 0), (20, 0), (40, 0), (0, 30), (20, 30), (40, 30)]


def described(kind, sheet, layout=LAYOUT):
    write_meta(kind, sheet, layout)
    return sheet.with_suffix(SHEET_META[kind]).read_text(encoding="utf-8")


def test_each_kind_has_a_file_of_its_own():
    names = [Path("out/torch.v2.png").with_suffix(SHEET_META[kind]).name for kind in SHEET_META]
    assert names == ["torch.v2.json", "torch.v2.aseprite.json", "torch.v2.tres"]


def test_a_one_shot_says_so_in_every_kind(tmp_path):
    once = LAYOUT._replace(loop=False, premultiplied=True)
    atlas, aseprite, godot = (described(kind, tmp_path / "a.png", once) for kind in SHEET_META)
    meta = json.loads(atlas)["meta"]
    assert (meta["loop"], meta["premultipliedAlpha"]) == (False, True)
    assert (meta["image"], meta["size"]) == ("a.png", {"w": 60, "h": 60})
    assert json.loads(aseprite)["meta"]["frameTags"][0]["repeat"] == "1"
    assert '"loop": false' in godot


def test_godot_gets_a_region_for_each_cell_and_names_as_text(tmp_path):
    text = described("godot", tmp_path / "it's [a] sheet.png")
    header, image, *textures, resource = text.split("\n\n")
    assert header == '[gd_resource type="SpriteFrames" load_steps=8 format=3]'
    assert image == """[ext_resource type="Texture2D" path="it's [a] sheet.png" id="sheet"]"""
    regions = {
        re.search(r'id="(\w+)"', texture)[1]: re.search(r"region = Rect2(.*)", texture)[1]
        for texture in textures
    }
    (animation,) = godot_animations(resource)
    played = [regions[frame["texture"]] for frame in animation.pop("frames")]
    assert played == [str((*corner, 20, 30)) for corner in CORNERS]
    assert animation == {"loop": True, "name": AWKWARD, "speed": 12.0}
    assert "metadata/offset = Vector2(5, -12)" in resource


def godot_animations(text):
    literal = re.search(r"^animations = (.*?)^metadata", text, re.S | re.M)[1]
    return json.loads(re.sub(r'SubResource\(("\w+")\)', r"\1", literal).replace('&"', '"'))


def test_phases_are_three_animations_in_every_kind(tmp_path):
    phased = LAYOUT._replace(name="a", phases=(1, 3, 2))
    atlas, aseprite, godot = (described(kind, tmp_path / "a.png", phased) for kind in SHEET_META)
    cells = {"start": [0], "loop": [1, 2, 3], "end": [4, 5]}
    names = {name: [f"a_{cell:04}" for cell in span] for name, span in cells.items()}
    assert json.loads(atlas)["animations"] == names
    tags = json.loads(aseprite)["meta"]["frameTags"]
    assert [(tag["name"], tag["from"], tag["to"], tag.get("repeat")) for tag in tags] == [
        ("start", 0, 0, "1"),
        ("loop", 1, 3, None),
        ("end", 4, 5, "1"),
    ]
    assert {
        one["name"]: ([frame["texture"] for frame in one["frames"]], one["loop"])
        for one in godot_animations(godot)
    } == {name: ([f"cell_{n}" for n in span], name == "loop") for name, span in cells.items()}


def test_uneven_cells_have_their_durations_in_every_kind(tmp_path):
    paced = LAYOUT._replace(durations=(0.025, 0.025, 0.05, 0.1, 0.1, 0.2))
    *atlases, godot = (described(kind, tmp_path / "a.png", paced) for kind in SHEET_META)
    for atlas in atlases:
        durations = [frame["duration"] for frame in json.loads(atlas)["frames"].values()]
        assert durations == [25, 25, 50, 100, 100, 200]
    (played,) = godot_animations(godot)
    seconds = [frame["duration"] / played["speed"] for frame in played["frames"]]
    assert seconds == pytest.approx(paced.durations)


@pytest.fixture
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip("needs Chromium")


@pytest.fixture
def phaser(request, fetch):
    """The engine's script, fetched once with npm and kept in pytest's cache."""
    folder = request.config.cache.mkdir("phaser")
    script = folder / f"phaser-{PHASER}.js"
    if not script.exists():
        npm = shutil.which("npm") or pytest.skip("needs npm, to fetch Phaser")
        fetch(npm, "pack", "--fetch-retries=1", f"phaser@{PHASER}", cwd=folder)
        with tarfile.open(script.with_suffix(".tgz")) as package:
            script.write_bytes(package.extractfile("package/dist/phaser.min.js").read())
        script.with_suffix(".tgz").unlink()
    return script


def report_of_page(browser, site, profile):
    """Open the site's index page, and return the JSON that it posts."""
    reports = Queue()

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = f"http://127.0.0.1:{server.server_port}/"
        command = [browser, *flags, f"--user-data-dir={profile}", page]
        with subprocess.Popen(command, start_new_session=True) as process:
            try:
                return reports.get(timeout=90)
            finally:
                os.killpg(process.pid, signal.SIGKILL)
                server.shutdown()


@pytest.mark.skipif(os.name != "posix", reason="stops the browser by its process group")
def test_phaser_plays_both_atlases_in_order_on_time_and_on_the_pivot(tmp_path, browser, phaser):
    site = tmp_path / "site"
    colors = [[40 * cell, 255 - 30 * cell, 7] for cell in range(6)]
    sheet = np.full((60, 60, 4), 255, np.uint8)
    for (x, y), color in zip(CORNERS, colors, strict=True):
        sheet[y : y + 30, x : x + 20, :3] = color
    write_still(site / "sheet.png", format_of("png"), Still(sheet))
    for name, layout in (("sheet", LAYOUT), ("phases", LAYOUT._replace(phases=(1, 3, 2)))):
        for kind in ("texturepacker", "aseprite"):
            write_meta(kind, site / f"{name}.png", layout)
    shutil.copy(phaser, site / "phaser.js")
    shutil.copy(Path(__file__).with_name("phaser.html"), site / "index.html")

    # The sprite stands at (50, 50), so a cell's first and last pixels lie here.
    frames = [{"color": color, "box": [45, 23, 64, 52]} for color in colors]
    whole = [{"name": AWKWARD, "duration": 500, "frames": frames}]
    phases = [
        {"name": "start", "duration": 83, "frames": frames[:1]},
        {"name": "loop", "duration": 250, "frames": frames[1:4]},
        {"name": "end", "duration": 167, "frames": frames[4:]},
    ]
    assert report_of_page(browser, site, tmp_path / "profile") == {
        "sheet": {"texturepacker": whole, "aseprite": whole},
        "phases": {"texturepacker": phases, "aseprite": phases},
    }
