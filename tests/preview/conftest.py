"""Starts a real preview of a small preset, in an empty folder."""

import http.client
import json
import shlex
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from PIL import Image

from firesim.cli.main import run
from firesim.preview.server import Server
from firesim.preview.stage import Stage
from firesim.preview.view import Subject

PATIENCE = 120  # seconds; only a failure waits this long
PRESET = """\
description = "first"
image = { width = 64, height = 48, background = "#204060" }
time = { warmup = 1, duration = 1.2, fps = 10 }

[emitter.red]
rate = 20
position = { x = -16 }
speed = [5, 15]
spread = 90
color = "red"

[emitter.green]
rate = 30
position = { x = 16 }
speed = [5, 15]
size_end = 4
alpha_end = 0.5
color = "lime"
"""


class Preview:
    def __init__(self, server, stop):
        self.stop = stop
        self.stage, self.url, self.address = server.stage, server.url, server.server_address

    def ask(self, method, path, body=None, **headers):
        """The response, with its body as `data`."""
        with closing(http.client.HTTPConnection(*self.address, timeout=PATIENCE)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            response.data = response.read()
        return response

    def choose(self, **choices):
        kind = {"Content-Type": "application/json"}
        return self.ask("POST", "/view", json.dumps(choices), **kind)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        for state in self.stage.states(1):
            if condition(state):
                return state
            if time.monotonic() > deadline:
                break
        raise AssertionError(state)

    def clip(self, after=None):
        """The next whole one."""

        def is_whole(state):
            is_new = state["clip"] and state["clip"]["id"] != (after and after["id"])
            return is_new and state["activity"] == "idle" and not state["mistake"]

        return self.until(is_whole)["clip"]

    def frame(self, clip, index):
        """The PNG, and the facts that come with it."""
        response = self.ask("GET", f"/frames/{clip['id']}/{index}")
        assert response.status == 200
        return response.data, json.loads(response.headers["Frame-Facts"])

    @staticmethod
    def edit(old, new, name="my fire.toml"):
        """Saves by renaming, as many editors do."""
        text = Path(name).read_text()
        assert old in text
        Path("draft").write_text(text.replace(old, new))
        Path("draft").replace(name)

    @staticmethod
    def carry_out(command):
        """Runs a command that the page shows, and opens what it wrote."""
        program, *words = shlex.split(command)
        assert (program, run(words)) == ("firesim", 0)
        return Image.open(words[-1])


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my fire.toml").write_text(PRESET)
    with ExitStack() as running:

        def started(source="my fire.toml", port=0):
            stop = running.enter_context(ExitStack())
            server = stop.enter_context(Server(stop.enter_context(Stage(Subject(source), 1)), port))
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stop.callback(server.shutdown)
            return Preview(server, stop.close)

        yield started


@pytest.fixture
def preview(start):
    return start()
