"""A kernel's name in, its object out, from a builder process that is kept for the next kernel.

So the user's process never imports numba, and survives whatever LLVM does to the builder.
"""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from firesim import system

OBJECT, REFUSED = "firesim-object", "firesim-refused"
IDLE_SECONDS = 20.0  # after which a builder leaves, and gives its memory back


class BuildError(Exception):
    """A kernel could not be made into an object. If `lasting`, another try would fail too."""

    def __init__(self, reason: str, lasting: bool) -> None:
        super().__init__(reason)
        self.lasting = lasting


class Builder:
    def __init__(self) -> None:
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")
        }
        environment["NUMBA_OPT"] = "0"  # `codegen` optimises each kernel once, whole
        environment["PYTHONIOENCODING"] = "utf-8"
        root = str(Path(__file__).parents[2])
        environment["PYTHONPATH"] = os.pathsep.join([root, *filter(None, sys.path)])
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "firesim.backend.build"],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,  # a fork would copy a buffer's lock
        )
        self._timer: threading.Timer | None = None

    def build(self, name: str, symbol: str) -> bytes:
        assert self._process.stdin and self._process.stdout
        if self._timer:
            self._timer.cancel()
        with suppress(OSError):  # if it is dead, its output says why
            self._process.stdin.write(f"{name}\n".encode())
        last = "it was stopped"
        for line in self._process.stdout:
            last = line.decode(errors="replace").strip() or last
            if last.startswith((OBJECT, REFUSED)):
                verdict, built, content = last.split(" ", 2)
                self._rest()
                if built != symbol:
                    raise BuildError(f"{name} has changed since it was imported", lasting=False)
                if verdict == REFUSED:
                    raise BuildError(content, lasting=True)
                return bytes.fromhex(content)
        self._close()
        raise BuildError(last, lasting=system.crashed(self._process.returncode))

    def _rest(self) -> None:
        self._timer = threading.Timer(IDLE_SECONDS, self._retire)
        self._timer.daemon = True
        self._timer.start()
        _idle.append(self)

    def _retire(self) -> None:
        with suppress(ValueError):  # it has just been given work
            _idle.remove(self)
            self._close()

    def _close(self) -> None:
        with self._process:
            self._process.kill()


_idle: list[Builder] = []


def build(name: str, symbol: str) -> bytes:
    """Threads that call at once get a builder each."""
    try:
        builder = _idle.pop()
    except IndexError:
        try:
            builder = Builder()
        except OSError as error:
            raise BuildError(f"Python cannot be started: {error}", lasting=False) from error
    return builder.build(name, symbol)
