"""Drives headless Chromium through the DevTools protocol, on a pair of pipes."""

import base64
import json
import os
import select
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

PATIENCE = 120  # seconds; only a failure waits this long
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-extensions",
    "--disable-features=BackForwardCache,RenderDocument",
    "--process-per-site",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
KEY_CODES = {" ": 32, "Tab": 9, "Enter": 13}  # those on which the browser itself acts


class Browser:
    """One tab. `events` keeps all that the browser has said unasked."""

    def __init__(self, profile):
        names = "chromium", "chromium-browser", "google-chrome"
        program = next(filter(None, map(shutil.which, names)), None)
        if not program:
            pytest.skip("needs Chromium")
        flags = [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        # The protocol is spoken on descriptors 3 and 4.
        shell = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        self._process = subprocess.Popen(
            ["sh", "-c", shell, "sh", program, *flags, "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        self.events, self._unread, self._calls, self._session = [], b"", 0, {}

    def __enter__(self):
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Runtime", "Network", "Log", "Page"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(1280, 800)
        return self

    def __exit__(self, *_):
        with self._process:
            os.killpg(self._process.pid, signal.SIGKILL)

    def call(self, method, **params):
        self._calls += 1
        message = {"id": self._calls, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        while (reply := self._receive()).get("id") != self._calls:
            self.events.append(reply)
        assert "error" not in reply, reply
        return reply["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], PATIENCE)[0], "Chromium is silent"
            more = self._process.stdout.read(1 << 20)
            assert more, "Chromium has ended"
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)

    def value(self, script):
        found = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in found, found
        return found["result"].get("value")

    def text(self, selector):
        return self.value(f"document.querySelector({selector!r})?.innerText ?? ''")

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            assert time.monotonic() < deadline, self.text("body")
            time.sleep(0.08)
        return found

    def click(self, selector, across=0.5):
        self.drag(selector, (across, 0.5))

    def drag(self, selector, *path):
        """Through points given as shares of an element's box."""
        element = f"document.querySelector({selector!r})"
        self.value(f"{element}.scrollIntoView({{ block: 'nearest' }})")
        box = self.value(f"{element}.getBoundingClientRect().toJSON()")
        kinds = ["mousePressed", *["mouseMoved"] * (len(path) - 1), "mouseReleased"]
        for kind, (across, down) in zip(kinds, [*path, path[-1]], strict=True):
            at = {"x": box["x"] + box["width"] * across, "y": box["y"] + box["height"] * down}
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **at)

    def press(self, key, shift=False):
        event = {"key": key, "code": f"Digit{key}" if key.isdigit() else "", "modifiers": 8 * shift}
        event["windowsVirtualKeyCode"] = KEY_CODES.get(key, 0)
        text = "\r" if key == "Enter" else key if len(key) == 1 else ""
        self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
        self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def type(self, text):
        self.call("Input.insertText", text=text)

    def pick(self, selector, file):
        """Clicks something that asks for a file, and answers with this one."""
        self.call("Page.setInterceptFileChooserDialog", enabled=True)
        first = len(self.events)
        self.click(selector)

        def asked():
            self.value("0")
            events = self.events[first:]
            return [one for one in events if one.get("method") == "Page.fileChooserOpened"]

        node = self.until(asked)[0]["params"]["backendNodeId"]
        self.call("DOM.setFileInputFiles", files=[str(Path(file).absolute())], backendNodeId=node)

    def drop(self, file, x, y):
        """Drags a file in from the desktop, to a point of the window."""
        data = {"items": [], "files": [str(Path(file).absolute())], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "dragOver", "drop"):
            self.call("Input.dispatchDragEvent", type=kind, x=x, y=y, data=data)

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
