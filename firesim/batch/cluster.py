"""Runs tasks on a Dask cluster. Their inputs go out with them, and their files come back."""

import io
import logging
import os
import pickle
import tempfile
import threading
import time
import warnings
from collections import ChainMap, OrderedDict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from queue import SimpleQueue
from typing import Any

from firesim import version
from firesim.batch import provenance
from firesim.batch.tasks import Outcome, Task, drained
from firesim.errors import InputError, RenderError

Reply = tuple[Outcome, list[tuple[str, bytes]]]  # with the files by their names in the folder
PROTOCOL = 5  # which every supported Python reads
TIMEOUT = 5  # seconds for the scheduler to answer
RECOUNT = 2.0  # seconds between counts of the workers, which come and go
SPARE = 16  # tasks under way beyond the workers' own, to cover the round trip
ASSETS_KEPT = 64  # on the cluster, for later jobs

# What a worker runs: it opens a task only under the right version, or else says what it has. It
# travels as text, so it runs where firesim is not installed, and under any version of Python.
ENTRY_POINT = """
try:
    from firesim.version import __version__ as found
except ImportError:
    found = ""
if found != wanted:
    import os, socket
    reply = {f"process {os.getpid()} on {socket.gethostname()}": found}
elif arguments:
    from firesim.batch.cluster import execute_packed
    reply = execute_packed(*arguments)
else:
    reply = {}
"""


class DaskExecutor:
    def __init__(self, address: str, threads: int, note: Callable[[str], None]) -> None:
        self._address, self._threads, self._note = address, threads, note
        self._client = _connect(address)
        self._under_way: dict[Any, Task] = {}  # by future
        self._ended: SimpleQueue[Any] = SimpleQueue()
        self._assets: OrderedDict[object, Any] = OrderedDict()  # futures, oldest first
        self._suspects: deque[Task] = deque()  # the first is being tried again
        self._unsent: list[tuple[Task, Outcome]] = []  # an asset of theirs has gone
        self._is_stopped = False
        self._unpacking = threading.Lock()
        self._slots, self._counted_at = 0, -RECOUNT
        try:
            self._check_workers()
            if self.capacity() == SPARE:
                note(f"{address} has no workers yet. Waiting for them.")
        except BaseException:
            self.close()
            raise

    def capacity(self) -> int:
        self._count_workers()
        return 2 * self._slots + SPARE

    def submit(self, task: Task) -> None:
        assets = provenance.assets(task.plan.preset)
        try:
            sent = list(map(self._asset, assets))
        except (InputError, OSError) as error:
            self._unsent.append((task, str(error)))
            return
        while len(self._assets) > max(ASSETS_KEPT, len(assets)):  # a plate may have many frames
            self._assets.popitem(last=False)
        future = self._send(*_call(pack(task, assets), self._threads, *sent))
        self._under_way[future] = task
        future.add_done_callback(self._ended.put)

    def collect(self, timeout: float) -> list[tuple[Task, Outcome]]:
        futures = drained(self._ended, timeout)
        if self._client.status != "running":
            raise self._lost()
        self._count_workers()
        replies = {}
        with suppress(Exception):  # one round trip for all; `_outcome` meets any failure again
            if sound := [future for future in futures if future.status == "finished"]:
                replies = dict(zip(sound, self._client.gather(sound), strict=True))
        ended, self._unsent = self._unsent, []
        for future in futures:
            task = self._under_way.pop(future)
            if (outcome := self._outcome(task, future, replies.get(future))) is not None:
                ended.append((task, outcome))
        return ended

    def stop(self) -> None:
        with self._unpacking:
            self._is_stopped = True

    def close(self) -> None:
        self.stop()
        with suppress(Exception):
            self._client.close(timeout=TIMEOUT)

    def _count_workers(self) -> None:
        if time.monotonic() - self._counted_at >= RECOUNT:
            earlier, self._slots = self._slots, sum(self._ask(self._client.nthreads).values())
            self._counted_at = time.monotonic()
            if earlier and not self._slots:
                self._note(
                    f"{self._address} has lost all its workers. Waiting for others; or stop the "
                    "batch, and add --resume when they are back."
                )

    def _outcome(self, task: Task, future: Any, reply: Any) -> Outcome | None:
        """None if the task is to be tried again."""
        from distributed import KilledWorker

        was_suspect = bool(self._suspects) and self._suspects[0] is task
        if was_suspect:
            self._suspects.popleft()
            if self._suspects:
                self.submit(self._suspects[0])
        try:
            reply = reply or future.result()
        except KilledWorker:
            if was_suspect:
                return "it ended every worker that tried it, as when memory runs out."
            # Dask blames all the tasks that a dying worker held, so each is tried once more, apart.
            self._suspects.append(task)
            if len(self._suspects) == 1:
                self.submit(task)
            return None
        except Exception as error:
            if future.cancelled() or self._client.status != "running":
                raise self._lost() from None
            return f"{type(error).__name__}: {error}"
        if isinstance(reply, dict):  # from a worker that joined after the start
            raise _refusal(reply)
        with self._unpacking:
            return None if self._is_stopped else _unpack(reply, task.folder)

    def _asset(self, asset: Path) -> Any:
        """An asset crosses to the cluster once, and the workers pass it on."""
        key = provenance.state(asset)
        if key not in self._assets:
            # As a task and not scattered, so that it outlives the workers that hold it.
            self._assets[key] = self._send(bytes, asset.read_bytes())
        self._assets.move_to_end(key)
        return self._assets[key]

    def _check_workers(self) -> None:
        answers = self._ask(self._client.run, *_call())
        if mismatched := dict(ChainMap(*answers.values())):
            raise _refusal(mismatched)

    def _send(self, function: Callable[..., object], *arguments: object) -> Any:
        with warnings.catch_warnings(action="ignore"):  # Dask frowns on an asset's size
            return self._ask(self._client.submit, function, *arguments, pure=False)

    def _ask(self, method: Callable[..., Any], *arguments: object, **keywords: object) -> Any:
        try:
            return method(*arguments, **keywords)
        except Exception as error:
            if isinstance(error, OSError) or self._client.status != "running":
                raise self._lost() from None
            raise RenderError(f"the cluster at {self._address} failed: {error!r}") from None

    def _lost(self) -> RenderError:
        return RenderError(
            f"lost the scheduler at {self._address}. When it is back, add --resume to go on."
        )


def _call(*arguments: object) -> tuple[Any, ...]:
    scope = {"script": ENTRY_POINT, "wanted": version.__version__, "arguments": list(arguments)}
    return eval, "exec(script) or reply", scope


def _refusal(versions: dict[str, str]) -> RenderError:
    found = ", ".join(
        f"{worker} has {f'firesim {other}' if other else 'no firesim'}"
        for worker, other in sorted(versions.items())
    )
    return RenderError(
        f"every worker needs firesim {version.__version__}, but {found}. "
        "Install that version there, and restart the worker."
    )


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError(
            '--scheduler needs the cluster extra: pip install "firesim[cluster]"'
        ) from None
    for logger in ("distributed", "distributed.client"):  # each failure gets one line here
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("--scheduler needs an address, such as tcp://HOST:8786.")
    answers: SimpleQueue[object] = SimpleQueue()
    client: Callable[..., object] = distributed.Client

    def call() -> None:
        try:
            answers.put(client(address, timeout=TIMEOUT, set_as_default=False))
        except Exception as error:
            answers.put(error)

    # Dask's own timeout does not cover a port that accepts the call and then says nothing.
    threading.Thread(target=call, daemon=True).start()
    (answer,) = drained(answers, TIMEOUT) or [TimeoutError()]
    if isinstance(answer, ValueError | TypeError | AssertionError):
        raise InputError(
            f"--scheduler {address} is not an address such as tcp://HOST:8786: {answer}"
        )
    if isinstance(answer, Exception):
        raise RenderError(
            f"no Dask scheduler answered at {address} within {TIMEOUT} s. "
            "Check the address, and that `dask scheduler` is running there."
        )
    return answer


def pack(task: Task, assets: Sequence[Path]) -> bytes:
    """A path travels as text, since its class depends on the system and on Python's version.

    Assets keep their places relative to each other, by which a mesh finds its textures.
    """
    places: dict[PurePath, str] = {asset: _place(asset) for asset in assets}

    class Packer(pickle.Pickler):
        def persistent_id(self, value: object) -> tuple[bool, str] | None:
            if not isinstance(value, PurePath):
                return None
            return value in places, places.get(value) or value.as_posix()

    stream = io.BytesIO()
    Packer(stream, PROTOCOL).dump((task, [*places.values()]))
    return stream.getvalue()


def _place(asset: Path) -> str:
    """Its whole path, made relative so that it can lie in any folder."""
    return Path(os.path.normpath(asset.absolute())).as_posix().replace(":", "_").lstrip("/")


def execute_packed(packed: bytes, threads: int, *assets: bytes) -> Reply:
    from firesim.batch.worker import execute

    with tempfile.TemporaryDirectory(prefix="firesim-task-") as scratch:

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, reference: tuple[bool, str]) -> Path:
                is_asset, name = reference
                return Path(scratch, "in", name) if is_asset else Path(name)

        task, places = Unpacker(io.BytesIO(packed)).load()
        for place, content in zip(places, assets, strict=True):
            (path := Path(scratch, "in", place)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        folder = Path(scratch, "out")
        outcome = execute(task._replace(folder=folder), threads)
        made = [] if isinstance(outcome, str) else folder.glob("*/*")
        return outcome, [(file.relative_to(folder).as_posix(), file.read_bytes()) for file in made]


def _unpack(reply: Reply, folder: Path) -> Outcome:
    outcome, files = reply
    try:
        for name, content in files:
            place, _, last = name.partition("/")
            path = folder / str(int(place)) / Path(last).name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
    except OSError as error:
        return f"cannot write in {folder.parent}: {error.strerror}"
    return outcome
