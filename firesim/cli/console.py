"""Carries out a request, with notes and progress on standard error and data on standard output."""

import sys
import time

from firesim.cli.process import ERASE_LINE
from firesim.errors import InputError
from firesim.job.plan import Plan, make_plan
from firesim.job.request import Request
from firesim.notes import Notes
from firesim.options.table import Given
from firesim.output import files

PATIENCE = 0.2  # seconds before progress is first shown, and between updates
BAR = 24  # characters


def carry_out(request: Request, given: Given) -> None:
    plan = make_plan(request)
    _check_standard_output(plan, given)

    from firesim.backend import loader
    from firesim.backend.threads import Pool
    from firesim.job.run import prepared

    console = Console(quiet=bool(given["quiet"]))
    notes = Notes(console.note)
    try:
        with loader.noting(notes), prepared(plan, Pool(given["threads"]), notes) as run:
            report = run.write(console.progress, console.warming)
    finally:
        console.erase()
    if given["json"]:
        import json

        with files.opened(None) as stream:
            stream.write(json.dumps(report).encode() + b"\n")


def _check_standard_output(plan: Plan, given: Given) -> None:
    if all(target.path for product in plan.products for target in product.targets):
        return
    if given["json"]:
        raise InputError("-o - and --json both need standard output. Write the picture to a file.")
    if sys.stdout and sys.stdout.isatty():
        raise InputError("-o - would write a picture to the terminal. Redirect it, or name a file.")


class Console:
    """Standard error, where a line of progress is kept below the notes."""

    def __init__(self, *, quiet: bool, unit: str = "frames") -> None:
        self.unit = unit
        self.stream = None if quiet else sys.stderr
        self.is_terminal = bool(self.stream and self.stream.isatty())
        self.first: tuple[float, float] | None = None  # when the first work ended, and how much
        self.shown_at = time.monotonic()
        self.is_showing = False

    def note(self, text: str) -> None:
        self.erase()
        self._write(f"firesim: {text}\n")

    def progress(self, done: float, total: float | None) -> None:
        now = time.monotonic()
        if self.first is None:  # the warm-up says nothing about the rate
            self.first = now, done
        elif self.is_terminal and now - self.shown_at >= PATIENCE and done > self.first[1]:
            rate = (done - self.first[1]) / max(now - self.first[0], 1e-6)
            pace = f"{rate:.{0 if rate >= 10 else 2}f} {self.unit}/s"
            if total:
                share, left = min(done / total, 1), _spoken(max(total - done, 0) / rate)
                self._write(f"{ERASE_LINE}{_bar(share)}, {pace}, {left} left ")
            else:
                self._write(f"{ERASE_LINE}{done:.0f} {self.unit}, {pace} ")
            self.shown_at, self.is_showing = now, True

    def warming(self, share: float) -> None:
        """Shows the steps before the first frame. They cost unequally, so no time is foretold."""
        now = time.monotonic()
        if (
            self.is_terminal
            and self.first is None
            and share < 1
            and now - self.shown_at >= PATIENCE
        ):
            self._write(f"{ERASE_LINE}{_bar(share)}, warming up ")
            self.shown_at, self.is_showing = now, True

    def restart(self) -> None:
        """Measures the rate anew, as after work that took no time."""
        self.first = None

    def erase(self) -> None:
        if self.is_showing:
            self._write(ERASE_LINE)
            self.is_showing = False

    def _write(self, text: str) -> None:
        if self.stream:
            self.stream.write(text)
            self.stream.flush()


def _bar(share: float) -> str:
    return f"[{('#' * int(BAR * share)).ljust(BAR, '-')}] {int(100 * share)}%"


def _spoken(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
