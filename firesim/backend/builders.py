"""Has kernels compiled by builder processes, each of which is kept for the next kernel.

So the user's process never imports numba, and survives whatever LLVM does to the builder.
"""

import os
import subprocess
import threading
from contextlib import suppress

from firesim import system
from firesim.backend.cache import Uncached

OBJECT = "firesim-object "  # starts a builder's answer
IDLE_SECONDS = 20.0  # after which a builder leaves, and gives its memory back


class Builder:
    def __init__(self) -> None:
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")
        }
        environment["NUMBA_OPT"] = "0"  # `codegen` optimises each kernel once, whole
        environment["PYTHONIOENCODING"] = "utf-8"
        self._process = system.start_module(
            "firesim.backend.build", environment=environment, stderr=subprocess.STDOUT
        )
        self._timer: threading.Timer | None = None

    def build(self, name: str, symbol: str) -> bytes:
        assert self._process.stdin and self._process.stdout
        if self._timer:
            self._timer.cancel()
        with suppress(OSError):  # if it is dead, its output says why
            self._process.stdin.write(f"{name} {symbol}\n".encode())
            self._process.stdin.flush()
        last = "the compiler's process died"
        for line in self._process.stdout:
            last = line.decode(errors="replace").strip() or last
            if last.startswith(OBJECT):
                self._rest()
                return bytes.fromhex(last.removeprefix(OBJECT))
        self._close()
        raise RuntimeError(last)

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
        with suppress(OSError), self._process:
            self._process.kill()


_idle: list[Builder] = []
_failures: list[Exception] = []
system.at_fork(after_in_child=_idle.clear)  # they are the parent's


def build(name: str, symbol: str) -> bytes:
    """Threads that call at once get a builder each. After a failure, this process tries no more."""
    if not _failures:
        try:
            return _builder().build(name, symbol)
        except (OSError, RuntimeError) as error:
            _failures.append(error)
    raise Uncached(f"the cache could not be built ({_failures[0]})")


def _builder() -> Builder:
    with suppress(IndexError):
        return _idle.pop()
    return Builder()
