"""Reads jobs from a file or a pipe of JSON Lines, or of one JSON array, as they arrive."""

import json
import math
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, nullcontext
from itertools import chain
from pathlib import Path
from queue import Empty, Queue
from typing import Any

from firesim import system
from firesim.batch import manifest
from firesim.batch.jobs import Job, Options, Shard, overlaid
from firesim.errors import InputError, printable
from firesim.text import streamed

EXAMPLE = '{"preset": "torch", "seed": 1, "output": "torch.png"}'
READ_AHEAD = 256  # lines
PAUSE = 0.02  # seconds without a line, after which the caller gets its turn
DOCUMENT = re.compile(r"\[\s*(\{|\]?$)|\{$")  # how JSON begins that is not one job to a line
REMARKS = "//", "```"  # as an editor or a chat leaves them around JSON
ITEM = re.compile(r"[^\s\[\],]")


class JobFile:
    """`common` is laid over every line. A line that cannot be read is a job that fails."""

    def __init__(self, name: str, common: Options) -> None:
        self.name, self.common = name, common
        self._input = system.standard_input() if name == "-" and sys.stdin else None
        self.count: int | None = None  # a pipe's is not known
        if not (name == "-" or Path(name).is_fifo() or Path(name).is_char_device()):
            self.count = sum(1 for _ in self._lines())

    def jobs(self, shard: Shard) -> Iterator[Job | None]:
        """None stands for a pause in a pipe, during which the caller has other work to do."""
        jobs = (
            self._job(number, *line)
            for number, line in enumerate(self._lines())
            if shard.holds(number)
        )
        return _unblocked(jobs) if self.count is None else jobs

    def readers(self) -> Iterator[Job] | None:
        """Every job, whatever its shard. None for a pipe, which cannot be read ahead."""
        return None if self.count is None else filter(None, self.jobs(Shard()))

    def _job(self, number: int, line_number: int, line: str) -> Job:
        place = self._place(line_number)
        try:
            parsed = _parsed(line)
            record = parsed if "status" in parsed else None
            stated = manifest.options_of(record) if record else parsed
            options = overlaid({k: v for k, v in stated.items() if v is not None}, self.common)
            if self.name == options.get("preset") == "-":
                raise InputError("standard input holds the jobs, so it cannot hold a preset too.")
        except InputError as error:
            return Job(number, place, {}, str(error))
        return Job(number, place, options, record=record)

    def _lines(self) -> Iterator[tuple[int, str]]:
        """The text of each job, and the line where it starts."""
        lines = self._filled_lines()
        for first in lines:
            if DOCUMENT.match(first[1]):
                rest = (line for line in lines if not line[1].startswith(REMARKS))
                yield from self._items([first, *rest])
            elif not first[1].startswith(REMARKS):
                yield from (line for line in chain([first], lines) if line[1] != "```")

    def _items(self, lines: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """The objects of an array, or of indented JSON such as `jq` prints."""
        text, end, row = "\n".join(line for _, line in lines), 0, 0
        while item := ITEM.search(text, end):
            start = item.start()
            row += text.count("\n", end, start)
            try:
                end = json.JSONDecoder().raw_decode(text, start)[1]
            except (ValueError, RecursionError) as error:
                number = lines[getattr(error, "lineno", row + 1) - 1][0]
                reason = getattr(error, "msg", "too long or too deep").removesuffix(" at").lower()
                raise InputError(
                    f"{self._place(number)}: not JSON: {reason}. Mend it, or write each job on "
                    f"one line, as {EXAMPLE}."
                ) from None
            yield lines[row][0], text[start:end]
            row += text.count("\n", start, end)

    def _place(self, line_number: int) -> str:
        return printable(f"{'stdin' if self.name == '-' else self.name}:{line_number}")

    def _filled_lines(self) -> Iterator[tuple[int, str]]:
        if self.name == "-" and self._input is None:
            raise InputError("standard input is closed, so there are no jobs to read.")
        try:
            piped: Any = self._input and nullcontext(self._input)
            with piped or Path(self.name).open("rb") as stream, closing(streamed(stream)) as lines:
                for number, line in enumerate(lines, start=1):
                    # Files that were joined have a mark in the middle, and DOS ends one with ^Z.
                    line = line.strip("\ufeff\x1a").strip()
                    if line and not line.startswith("#"):
                        yield number, line
        except OSError as error:
            raise InputError(f"{self.name} cannot be read: {error.strerror}.") from None


def _parsed(line: str) -> Options:
    try:
        options = json.loads(
            line, object_pairs_hook=_distinct, parse_float=_finite, parse_constant=_finite
        )
    except json.JSONDecodeError as error:
        reason = f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
        raise InputError(f"not JSON: {reason}. Write each job on one line, as {EXAMPLE}.") from None
    except (ValueError, RecursionError):
        raise InputError("a number is too long, or lists are nested too deeply.") from None
    if not isinstance(options, dict):
        raise InputError(f"a job must be an object on one line, such as {EXAMPLE}.")
    return options


def _distinct(pairs: list[tuple[str, object]]) -> dict[str, object]:
    table: dict[str, object] = {}
    for key, value in pairs:
        if key in table:
            raise InputError(f'"{printable(key)}" is given twice. Give it once, or as a list.')
        table[key] = value
    return table


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise InputError(f"{text} is not a finite number.")
    return number


def _unblocked(jobs: Iterator[Job]) -> Iterator[Job | None]:
    arrivals: Queue[Job | BaseException] = Queue(READ_AHEAD)

    def read() -> None:
        try:
            while True:
                arrivals.put(next(jobs))
        except BaseException as ending:
            arrivals.put(ending)

    threading.Thread(target=read, daemon=True).start()
    while True:
        try:
            arrival = arrivals.get(timeout=PAUSE)
        except Empty:
            yield None
            continue
        if isinstance(arrival, StopIteration):
            return
        if isinstance(arrival, BaseException):
            raise arrival
        yield arrival
