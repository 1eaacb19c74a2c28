"""Carries a request out for a person or a script: notes and progress on stderr, data on stdout."""

import sys
import time

from firesim.cli.options import Options
from firesim.cli.process import ERASE_LINE
from firesim.errors import InputError
from firesim.job.plan import Plan, make_plan
from firesim.job.request import Request
from firesim.output import files

PATIENCE = 0.2  # seconds before progress is first shown, and between updates
BAR = 24  # characters


def carry_out(request: Request, options: Options) -> None:
    plan = make_plan(request)
    _check_standard_output(plan, options)

    from firesim.backend import loader
    from firesim.backend.threads import Pool
    from firesim.job.run import run

    loader.quiet = options["quiet"]
    console = Console(quiet=options["quiet"])
    try:
        report = run(plan, Pool(options["threads"]), console.note, console.progress)
    finally:
        console.erase()
    if options["json"]:
        import json

        with files.opened(None) as stream:
            stream.write(json.dumps(report).encode() + b"\n")


def _check_standard_output(plan: Plan, options: Options) -> None:
    if all(target.path for product in plan.products for target in product.targets):
        return
    if options["json"]:
        raise InputError("-o - and --json both need standard output. Write the picture to a file.")
    if sys.stdout and sys.stdout.isatty():
        raise InputError("-o - would write a picture to the terminal. Redirect it, or name a file.")


class Console:
    """Standard error, where a line of progress is kept below the notes."""

    def __init__(self, *, quiet: bool) -> None:
        self.stream = None if quiet else sys.stderr
        self.is_terminal = bool(self.stream and self.stream.isatty())
        self.first: tuple[float, int] | None = None  # when the first shots were done, and how many
        self.shown_at = time.monotonic()
        self.is_showing = False

    def note(self, text: str) -> None:
        self.erase()
        self._write(f"firesim: {text}\n")

    def progress(self, done: int, total: int) -> None:
        now = time.monotonic()
        if self.first is None:  # the warm-up says nothing about the rate
            self.first = now, done
        elif self.is_terminal and now - self.shown_at >= PATIENCE:
            left = (now - self.first[0]) / (done - self.first[1]) * (total - done)
            bar = ("#" * (BAR * done // total)).ljust(BAR, "-")
            self._write(f"{ERASE_LINE}[{bar}] {100 * done // total}%, {left:.0f} s left ")
            self.shown_at, self.is_showing = now, True

    def erase(self) -> None:
        if self.is_showing:
            self._write(ERASE_LINE)
            self.is_showing = False

    def _write(self, text: str) -> None:
        if self.stream:
            self.stream.write(text)
            self.stream.flush()
