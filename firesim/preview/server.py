"""Serves the page, its state and its frames over HTTP, on the loopback interface.

    GET  /, /page.css, /page.js, /link.js, ...            the page, held in memory
    GET  /states                                          the state, as server-sent events
    GET  /frames/RENDERING/INDEX                          a PNG, with its facts in a header
    POST /view                                            choices in and the state out, as JSON

No part of a request ever names a file. These routes are private to the page.
"""

import json
import re
import sys
from collections.abc import Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from socketserver import ThreadingTCPServer
from typing import Any

from firesim import system
from firesim.errors import InputError
from firesim.preview.stage import Stage

LOOPBACK = "127.0.0.1"
# Any port will do, as a tunnel may change it. It is the name that DNS rebinding gets wrong.
OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
FRAME = re.compile(r"/frames/(\w+)/([0-9]{1,9})")
PAGE = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/link.js": ("link.js", "text/javascript"),
    "/placing.js": ("placing.js", "text/javascript"),
    "/player.js": ("player.js", "text/javascript"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
FACTS = "particles", "command", "origin"  # of a frame
MOST_POSTED = 1 << 16  # bytes
HEARTBEAT = 15  # seconds; only a write finds out that a page has gone


class Server(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = system.CAN_REUSE_ADDRESS
    request_queue_size = 64

    def __init__(self, stage: Stage, port: int = 0) -> None:
        folder = files("firesim.preview") / "page"
        self.stage = stage
        self.page = {
            path: (kind, (folder / name).read_bytes()) for path, (name, kind) in PAGE.items()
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
        elif (asked := FRAME.fullmatch(path)) and (frame := stage.frame(asked[1], int(asked[2]))):
            facts = json.dumps({name: getattr(frame, name) for name in FACTS})
            self._send(HTTPStatus.OK, "image/png", frame.png, {"Frame-Facts": facts})
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "There is nothing here.")

    def do_POST(self) -> None:
        if self.path != "/view":
            self._refuse(HTTPStatus.NOT_FOUND, "There is nothing here.")
            return
        try:
            state = self.server.stage.choose(self._posted())
        except InputError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        else:
            self._send(HTTPStatus.OK, "application/json", json.dumps(state).encode())

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is left quiet."""

    def _posted(self) -> dict[str, object]:
        try:
            length = int(self.headers.get("Content-Length", ""))
            # No form can send this type, and no other site's script without asking first.
            is_json = self.headers.get_content_type() == "application/json"
            if is_json and 0 <= length <= MOST_POSTED:
                posted = json.loads(self.rfile.read(length))
                if isinstance(posted, dict):
                    return posted
        except (ValueError, RecursionError):
            pass
        raise InputError(f"Send a JSON object of at most {MOST_POSTED:,} bytes.")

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
