"""Serves the page, its state, its frames and its downloads over HTTP, on the loopback interface.

    GET  /, /page.css, /page.js, ...   the page, held in memory
    GET  /states                       the state, as server-sent events
    GET  /frames/RENDERING/INDEX       a PNG, with its facts in a header
    GET  /gallery, /gallery/NAME       the bundled presets as JSON, and one's thumbnail
    GET  /saved/SAVING                 the finished download
    POST /view, /save, /cancel         choices or an order as JSON, answered with the state
    POST /open/ROLE                    a file's bytes, with its name and more choices in headers

No part of a request is ever taken for a path. These routes are private to the page.
"""

import json
import re
import shutil
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import quote, unquote

from firesim import system
from firesim.errors import InputError
from firesim.preset import bundled
from firesim.preview import gallery
from firesim.preview.choices import FILES
from firesim.preview.stage import Stage, State

LOOPBACK = "127.0.0.1"
# Any port will do, as a tunnel may change it. It is the name that DNS rebinding gets wrong.
OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
FRAME = re.compile(r"/frames/(\w+)/([0-9]{1,9})")
TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
FACTS = "particles", "command", "anchor"  # of a frame
BYTES = "application/octet-stream"
MOST_POSTED = 1 << 16  # bytes
LULL = 0.04  # seconds between states, so that quick frames do not swamp the page
HEARTBEAT = 15  # seconds; only a write finds out that a page has gone


class Server(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = system.CAN_REUSE_ADDRESS
    request_queue_size = 64

    def __init__(self, stage: Stage, port: int = 0) -> None:
        folder = files("firesim.preview") / "page"
        self.stage = stage
        self.page = {
            f"/{file.name}".replace("/index.html", "/"): (kind, file.read_bytes())
            for file in folder.iterdir()
            if (kind := TYPES.get(file.name.rpartition(".")[2]))
        }
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except OSError as error:
            raise InputError(
                f"port {port} cannot be used: {error.strerror}. Leave out --port to get a free one."
            ) from None

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.server_address[1]}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError | TimeoutError):  # a closed tab
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 120

    def parse_request(self) -> bool:
        """Whatever the method, other sites get no further than this."""
        if not super().parse_request():
            return False
        host, origin = self.headers.get("Host", ""), self.headers.get("Origin")
        if OWN_HOST.fullmatch(host) and origin in (None, f"http://{host}"):
            return True
        self._refuse(HTTPStatus.FORBIDDEN, "The preview answers only its own page, on localhost.")
        return False

    def do_GET(self) -> None:
        path, stage = self.path.partition("?")[0], self.server.stage
        if path in self.server.page:
            kind, body = self.server.page[path]
            self._send(HTTPStatus.OK, f"{kind}; charset=utf-8", body)
        elif path == "/states":
            self._begin(HTTPStatus.OK, {"Content-Type": "text/event-stream", "Connection": "close"})
            for state in stage.states(HEARTBEAT):
                self.wfile.write(f"retry: 500\ndata: {json.dumps(state)}\n\n".encode())
                time.sleep(LULL)
        elif (asked := FRAME.fullmatch(path)) and (frame := stage.frame(asked[1], int(asked[2]))):
            facts = json.dumps({name: getattr(frame, name) for name in FACTS})
            self._send(HTTPStatus.OK, "image/png", frame.png, {"Frame-Facts": facts})
        elif path == "/gallery":
            self._send(HTTPStatus.OK, "application/json", json.dumps(gallery.listing()).encode())
        elif path.startswith("/gallery/") and (name := path.removeprefix("/gallery/")) in bundled():
            self._send(HTTPStatus.OK, "image/jpeg", gallery.thumbnail(name))
        elif (saving := stage.saving) and saving.is_done and path == f"/saved/{saving.id}":
            headers = {"Content-Type": BYTES, "Content-Length": str(saving.size)}
            disposition = f"attachment; filename*=UTF-8''{quote(saving.file.name)}"
            with saving.file.open("rb") as file:
                self._begin(HTTPStatus.OK, headers | {"Content-Disposition": disposition})
                shutil.copyfileobj(file, self.wfile)
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "There is nothing here.")

    def do_POST(self) -> None:
        stage = self.server.stage
        routes: dict[str, Callable[[], State]] = {
            "/view": lambda: stage.choose(self._posted()),
            "/save": lambda: stage.save(self._posted()),
            "/cancel": self._cancel,
            **{f"/open/{role}": partial(self._upload, role) for role in FILES},
        }
        if self.path not in routes:
            self._refuse(HTTPStatus.NOT_FOUND, "There is nothing here.")
            return
        try:
            state = routes[self.path]()
        except Exception as error:
            self._refuse(HTTPStatus.BAD_REQUEST, stage.message(error))
        else:
            self._send(HTTPStatus.OK, "application/json", json.dumps(state).encode())

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is left quiet."""

    def _posted(self) -> dict[str, object]:
        if (length := self._length("application/json")) > MOST_POSTED:
            raise InputError(f"Send at most {MOST_POSTED:,} bytes.")
        return _object(self.rfile.read(length))

    def _cancel(self) -> State:
        self._posted()
        return self.server.stage.cancel()

    def _upload(self, role: str) -> State:
        name, choices = (unquote(self.headers.get(key, "")) for key in ("File-Name", "Choices"))
        length, posted = self._length(BYTES), _object(choices or "{}")
        return self.server.stage.open(role, name, self.rfile, length, posted)

    def _length(self, kind: str) -> int:
        """No form can send these types, and no other site's script without asking first."""
        length = self.headers.get("Content-Length", "")
        if self.headers.get_content_type() != kind or not re.fullmatch("[0-9]{1,18}", length):
            raise InputError(f"Send {kind}, with its length.")
        return int(length)

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        """Also hangs up, since a body may lie unread."""
        body = reason.encode(errors="replace")
        self._send(status, "text/plain; charset=utf-8", body, {"Connection": "close"})

    def _send(
        self, status: HTTPStatus, kind: str, body: bytes, more: Mapping[str, str] | None = None
    ) -> None:
        self._begin(
            status, {"Content-Type": kind, "Content-Length": str(len(body)), **(more or {})}
        )
        self.wfile.write(body)

    def _begin(self, status: HTTPStatus, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        for name, value in {**HEADERS, **headers}.items():
            self.send_header(name, value)
        self.end_headers()


def _object(text: str | bytes) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(posted := json.loads(text), dict):
            return posted
    raise InputError("Send a JSON object.")
