import json
import os
import signal
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest
from PIL import Image

from firesim.cli.main import run


def test_it_listens_on_loopback_and_keeps_the_page_to_itself(preview):
    assert preview.address[0] == "127.0.0.1"
    page = preview.ask("GET", "/", Host=f"localhost:{preview.address[1]}")
    assert page.status == 200
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "fire.example"},
        {"Host": "127.0.0.1.fire.example"},
        {"Host": ""},
        {"Origin": "http://fire.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_other_sites_are_refused(preview, headers):
    headers = {"Content-Type": "application/json", **headers}
    frame, saving = f"/frames/{preview.clip()['id']}/0", preview.save(kind="preset")[1]
    for path in ("/view", "/save", "/cancel", "/open/plate"):
        assert preview.ask("POST", path, '{"seed": "1"}', **headers).status == 403
    for path in ("/", "/states", frame, "/gallery", "/gallery/torch", f"/saved/{saving['id']}"):
        assert preview.ask("GET", path, **headers).status == 403
    assert preview.until(bool)["view"]["seed"] == "42"


def test_no_file_is_served(preview):
    frames = f"/frames/{preview.clip()['id']}"
    for path in (
        "/my%20fire.toml",
        "/../server.py",
        "/page/page.js",
        f"{frames}/12",
        "/frames/a/0",
        "/gallery/my%20fire.toml",
        "/gallery/../my%20fire.toml",
        "/saved/my%20fire.toml",
    ):
        assert preview.ask("GET", path).status == 404


def test_bad_choices_are_refused_and_change_nothing(preview):
    clip, view = preview.clip(), preview.until(bool)["view"]
    bad = [{"seed": "-1"}, {"seed": str(2**63)}, {"background": "a.png"}, {"hidden": [1]}]
    for choices in [*bad, {"playhead": -1}, {"source": "torch"}, {"loop": True, "quality": {}}]:
        assert preview.choose(**choices).status == 400
    form = {"Content-Type": "text/plain"}
    assert preview.ask("POST", "/view", '{"seed": "1"}', **form).status == 400
    assert (preview.clip(), preview.until(bool)["view"]) == (clip, view)


def test_no_request_can_name_a_file(preview):
    Image.new("RGB", (8, 8), "white").save("a.png")
    clip = preview.clip()
    names = "plate", "into", "logo", "font", "holdout", "track", "palette", "fuel", "plate.file"
    for choices in [{name: "a.png"} for name in names] + [{"region": ["a.png"]}]:
        assert preview.choose(**choices).status == 400
    assert preview.choose(preset="my fire.toml").status == 400
    for order in ({"kind": "../b.png"}, {"kind": "png", "output": "b.png"}):
        assert preview.post("/save", **order).status == 400
    assert preview.open("palette", "a.png", b"").status == 404
    assert preview.clip() == clip


def test_bad_calls_are_refused(preview, capsys):
    busy = ["my fire.toml", "--port", str(preview.address[1])]
    calls = (["-"], "pipe"), (["none.toml"], "no file"), (busy, "cannot be used")
    for words, cause in (*calls, (["torch", "--burn", "a.png"], "no fuel")):
        assert run(["preview", "--no-open", *words]) == 2
        assert cause in capsys.readouterr().err


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_the_command_prints_its_address_and_leaves_nothing_behind(start, tmp_path):
    Image.new("RGB", (16, 12), "grey").save("a.png")
    command = [sys.executable, "-m", "firesim", "preview", "--burn", "a.png", "--no-open"]
    command += ["--duration", "0.1", "--set", "burn.ash=2", "--size", "8x6", "--away"]
    call = b"burn a.png --fuel paper --size 8x6 --away --duration 0.1 --set burn.ash=2 --quality"
    (scratch := tmp_path / "scratch").mkdir()
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            url = process.stdout.readline().strip()
            with build_opener(ProxyHandler({})).open(f"{url}states", timeout=120) as states:
                line = next(line for line in states if b'"command"' in line)
            assert call in line
            folder = scratch / json.loads(line[5:])["uploads"]["folder"]
            assert folder.is_dir()
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert not folder.exists()
