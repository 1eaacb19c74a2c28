"""Shows notes and progress on standard error."""

import sys
import time

from firesim.cli.process import ERASE_LINE

PATIENCE = 0.2  # seconds before progress is first shown, and between updates
BAR = 24  # characters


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
