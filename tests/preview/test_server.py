import os
import signal
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest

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
    assert preview.ask("POST", "/view", '{"seed": "1"}', **headers).status == 403
    for path in ("/", "/states", f"/frames/{preview.clip()['id']}/0"):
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


def test_bad_calls_are_refused(preview, capsys):
    busy = ["my fire.toml", "--port", str(preview.address[1])]
    for words, cause in ((["-"], "pipe"), (["none.toml"], "no file"), (busy, "cannot be used")):
        assert run(["preview", "--no-open", *words]) == 2
        assert cause in capsys.readouterr().err


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_the_command_prints_its_address_and_ends_on_an_interrupt(start):
    command = [sys.executable, "-m", "firesim", "preview", "my fire.toml", "--no-open"]
    command += ["--duration", "0.2", "--set", "image.background=navy", "--size", "8x6"]
    call = rb"""--set 'image.background=\"navy\"' --duration 0.2 --quality draft --size 8x6"""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            with build_opener(ProxyHandler({})).open(f"{url}states", timeout=120) as states:
                assert any(call in line for line in states)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130
