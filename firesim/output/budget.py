"""Encodes the same pixels more than once, as to find the best picture that fits `--max-bytes`.

A writer that can shrink its file takes a `squeeze`: 0 is its usual picture, and 1 the poorest that
is worth having. It returns a few words on the settings that it used.
"""

import math
import os
import pickle
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeVar

import numpy as np

from firesim.errors import InputError
from firesim.output import files
from firesim.output.clip import Spec

T = TypeVar("T")

PLAIN_BYTES = 1 << 28
"""Bytes that may wait on disk as they are. Later items are deflated, which takes a little time."""

MOST_TRIALS = 7  # after the usual picture
FULL = 0.95  # a file with this share of the budget is not worth improving on
FINEST = 0.01  # squeezes closer than this give much the same file
SLOWEST = 8  # frames a second, below which no frame is dropped


@contextmanager
def spooled(items: Iterable[T], output: Path | None) -> Iterator[Callable[[], Iterator[T]]]:
    """Stores the items on the disk of `output`, and yields a function that replays them."""
    with tempfile.TemporaryFile(dir=files.scratch_folder(output)) as file:
        for item in items:
            data, is_deflated = pickle.dumps(item, 5), file.tell() >= PLAIN_BYTES
            pickle.dump((is_deflated, zlib.compress(data, 1) if is_deflated else data), file, 5)
        end = file.tell()

        def replay() -> Iterator[T]:
            file.seek(0)
            while file.tell() < end:
                is_deflated, data = pickle.load(file)
                yield pickle.loads(zlib.decompress(data) if is_deflated else data)

        yield replay


class Trial(NamedTuple):
    squeeze: float
    size: int  # bytes
    settings: str  # what was given up


def fit_still(file: BinaryIO, path: Path | None, most: int, write: Callable[[float], str]) -> str:
    """Leaves in `file` the best that `write` makes in `most` bytes. Returns a note, if any."""
    return _verdict(_search(file, path, most, write), path, most, "a smaller --size")


def fit_clip(
    file: BinaryIO,
    clip: Spec,
    frames: Iterator[np.ndarray],
    write: Callable[[BinaryIO, Spec, Iterator[np.ndarray]], str],
) -> tuple[Spec, str]:
    """The same for an animation, which also returns what was written.

    Only if its poorest picture is too large does it keep every second frame, or third, and so on.
    """
    most, own = clip.writing.max_bytes, clip
    assert most

    def attempt(squeeze: float) -> str:
        kept = {number * clip.frames // own.frames for number in range(own.frames)}
        chosen = (pixels for number, pixels in enumerate(replay()) if number in kept)
        return write(file, own._replace(squeeze=squeeze), chosen)

    with spooled(frames, clip.path) as replay:
        for stride in range(1, max(min(clip.fps // SLOWEST, clip.frames), 1) + 1):
            count = math.ceil(clip.frames / stride)
            own = clip._replace(frames=count, fps=clip.fps * count / clip.frames)
            if (best := _search(file, clip.path, most, attempt)).size <= most:
                break
    if own.frames < clip.frames:
        rates = f"{float(own.fps):.3g} fps in place of {float(clip.fps):.4g}"
        best = best._replace(settings=", ".join(filter(None, (rates, best.settings))))
    return own, _verdict(best, clip.path, most, "a smaller --size, a shorter --duration")


def _search(file: BinaryIO, path: Path | None, most: int, write: Callable[[float], str]) -> Trial:
    """The least squeeze that fits, or else the greatest. A file shrinks about exponentially."""

    def tried(squeeze: float) -> Trial:
        file.seek(0)
        file.truncate()
        settings = write(squeeze)
        return Trial(squeeze, file.seek(0, os.SEEK_END), settings if squeeze else "")

    if (over := tried(0)).size <= most:
        return over
    under, squeeze = None, 0.5
    with tempfile.TemporaryFile(dir=files.scratch_folder(path)) as best:
        for _ in range(MOST_TRIALS):
            if (trial := tried(squeeze)).size <= most:
                under = trial
                _copy(file, best)
            else:
                over = trial
            if under is None:
                if squeeze == 1:
                    return over
                squeeze = 1
            elif under.size >= FULL * most or under.squeeze - over.squeeze < FINEST:
                break
            else:
                aim = math.log(over.size / (most * (1 + FULL) / 2))
                share = min(max(aim / math.log(over.size / under.size), 0.15), 0.85)
                squeeze = over.squeeze + share * (under.squeeze - over.squeeze)
        _copy(best, file)
    assert under
    return under


def _copy(source: BinaryIO, sink: BinaryIO) -> None:
    source.seek(0)
    sink.seek(0)
    sink.truncate()
    shutil.copyfileobj(source, sink)


def _verdict(trial: Trial, path: Path | None, most: int, cures: str) -> str:
    name = path.name if path else "the output"
    if trial.size > most:
        raise InputError(
            f"{name} does not fit in {most:,} bytes: at its poorest it takes {trial.size:,}. "
            f"Give {cures} or a larger --max-bytes."
        )
    return f"to fit in {most:,} bytes, {name} has {trial.settings}." if trial.settings else ""
