"""Starts a real preview of a small preset, in an empty folder."""

import http.client
import json
import shlex
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import quote

import pytest
from browser import Browser
from pages import showing
from PIL import Image

from firesim.cli.main import run
from firesim.preview import gallery
from firesim.preview.server import Server
from firesim.preview.stage import Stage
from firesim.preview.subject import Subject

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

    def post(self, path, **posted):
        return self.ask("POST", path, json.dumps(posted), **{"Content-Type": "application/json"})

    def choose(self, **choices):
        return self.post("/view", **choices)

    def open(self, role, name, data, **choices):
        headers = {"File-Name": quote(name), "Choices": quote(json.dumps(choices))}
        headers["Content-Type"] = "application/octet-stream"
        return self.ask("POST", f"/open/{role}", data, **headers)

    def save(self, **order):
        """Downloads into the folder `saved`, and gives the file and what the page is told of it."""
        assert (response := self.post("/save", **order)).status == 200, response.data
        saving = self.until(lambda now: now["saving"]["bytes"] or now["saving"]["failure"])[
            "saving"
        ]
        assert not saving["failure"]
        Path("saved").mkdir(exist_ok=True)
        (file := Path("saved", saving["name"])).write_bytes(
            self.ask("GET", f"/saved/{saving['id']}").data
        )
        return file, saving

    def changed(self, **choices):
        """The whole clip that follows from these choices."""
        assert (response := self.choose(**choices)).status == 200, response.data
        return self.clip()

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
            is_done = is_new and state["clip"]["id"] == state["wanted"]
            return is_done and state["activity"] == "idle" and not state["mistake"]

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

        def started(source="my fire.toml", port=0, **given):
            stop = running.enter_context(ExitStack())
            stage = stop.enter_context(Stage(Subject(source, given), 1))
            server = stop.enter_context(Server(stage, port))
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stop.callback(server.shutdown)
            return Preview(server, stop.close)

        yield started


@pytest.fixture
def preview(start):
    return start()


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("profile")) as browser:
        motion = {"name": "prefers-reduced-motion", "value": "reduce"}  # the page starts paused
        browser.call("Emulation.setEmulatedMedia", features=[motion])
        yield browser


@pytest.fixture
def visit(browser, start, tmp_path, monkeypatch):
    """Opens a preview's page. Afterwards that has raised nothing, and asked no other site."""
    urls, thumbnail = [], gallery.thumbnail
    monkeypatch.setattr(gallery, "thumbnail", lambda _: thumbnail("classic"))  # the cheapest

    def visited(preview):
        urls.append(preview.url)
        browser.call("Page.navigate", url=preview.url)
        browser.until(lambda: browser.text("nav [aria-pressed=true]"))
        browser.press("Home")
        showing(browser, "--at 0 ")
        return browser

    browser.events.clear()
    browser.resize(840, 520)  # drawing a window takes most of the time
    downloads = str(tmp_path / "downloads")
    browser.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=downloads)
    yield visited
    events = browser.events.copy()
    browser.call("Page.navigate", url="about:blank")
    browser.until(lambda: browser.value("location.href") == "about:blank")  # and asks no more
    for event in events:
        assert event.get("method") != "Runtime.exceptionThrown", event
        assert "Content Security Policy" not in str(event)
        if event.get("method") == "Network.requestWillBeSent":
            assert event["params"]["request"]["url"].startswith((*urls, "data:"))
