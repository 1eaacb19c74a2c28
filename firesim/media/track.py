"""A tracker's export in; the place and scale of the effect in each frame out.

It is a table of frame, x, y and perhaps scale, under a header or not, among any other text.
"""

import csv
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firesim.errors import InputError
from firesim.paths import shown_path
from firesim.text import decoded

MAX_BYTES = 30_000_000
FARTHEST = 1e6  # pixels
SCALES = 0.01, 100
COLUMNS = {
    "frame": {"frame", "frames", "f", "fr", "frameno", "framenumber"},
    "x": {"x", "posx", "trackx", "centerx", "centrex"},
    "y": {"y", "posy", "tracky", "centery", "centrey"},
    "scale": {"scale", "size", "zoom", "s"},
}
MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "?"}  # where the tracker lost it
NUMBER = re.compile(r"([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)\s*(?:px|%)?")
POSITIONS = re.compile(r"position|feature cent|attach point", re.IGNORECASE)  # After Effects


class Track(NamedTuple):
    label: str
    frames: np.ndarray  # rising
    values: np.ndarray  # x, y and scale, by frame
    notes: tuple[str, ...]

    def at(self, frame: float) -> tuple[float, float, float]:
        """Gaps are crossed in a straight line."""
        x, y, scale = (float(np.interp(frame, self.frames, row)) for row in self.values)
        return x, y, scale


class Table(NamedTuple):
    title: str
    columns: dict[str, int] | None  # from its header
    rows: list[tuple[int, list[str]]]  # each with the number of its line


def read(file: Path, length: int, first_number: int | None) -> Track:
    """Frames come out counted from 0, for a clip of this length whose files may be numbered."""
    label = shown_path(file)
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{label} is over the limit of {MAX_BYTES:,} bytes for a track.")
    tables = [table for table in _tables(decoded(file.read_bytes()), label) if table.rows]
    if not tables:
        raise InputError(f"{label} has no rows of frame, x and y, such as 0,640,900.")
    table = next((table for table in tables if POSITIONS.search(table.title)), tables[0])
    notes = [f"has several tables; the one at line {table.rows[0][0]} is used."] * (len(tables) > 1)
    rows = _rows(table, label, notes)
    first = _first_frame(np.nanmin(rows[:, 0]), length, first_number, notes)
    rows = rows[~np.isnan(rows[:, :3]).any(axis=1)]
    frames, kept = np.unique(rows[:, 0] - first, return_index=True)
    values = rows[kept, 1:].T.copy()
    scaled = ~np.isnan(values[2])
    values[2] = np.interp(frames, frames[scaled], values[2, scaled]) if scaled.any() else 1
    if np.abs(values[:2]).max() <= 1:
        raise InputError(f"{label} has no x or y above 1. Export it in pixels, from the top left.")
    if np.median(values[2]) >= 10:
        notes.append("has scales of 10 and more, which are taken for per cent.")
        values[2] /= 100
    if not SCALES[0] <= values[2].min() <= values[2].max() <= SCALES[1]:
        raise InputError(f"{label} has a scale that is not from {SCALES[0]} to {SCALES[1]}.")
    if frames[0] > 0:
        notes.append(f"starts only at frame {frames[0]:g}. Until then the effect stands still.")
    if (gap := np.diff(frames).max(initial=0)) > 1:
        notes.append(f"has gaps of up to {gap - 1:g} frames, which are crossed in a straight line.")
    return Track(label, frames, values, tuple(f"{label} {note}" for note in notes))


def _first_frame(lowest: float, length: int, numbered: int | None, notes: list[str]) -> float:
    """What the track calls the clip's first frame."""
    if numbered is not None and numbered <= lowest < numbered + length:
        return numbered
    if lowest in (1, 1001) or lowest >= length:
        notes.append(f"starts at frame {lowest:g}, which is taken for the clip's first.")
        return lowest
    return 0


def _rows(table: Table, label: str, notes: list[str]) -> np.ndarray:
    """Frame, x, y and scale, with NaN for what is missing."""
    columns = table.columns
    if columns is None:
        width = max(len(cells) for _, cells in table.rows)
        if width > len(COLUMNS):
            raise InputError(f"{label} has {width} columns. Name frame, x and y in a header.")
        names = list(COLUMNS)[width == 2 :][:width]
        columns = {name: place for place, name in enumerate(names)}
    if "frame" not in columns:
        notes.append("has no column of frames, so each row is taken for the next frame.")
    rows, places = [], dict[float, tuple[float, float]]()
    for row, (line, cells) in enumerate(table.rows):
        given = {"frame": float(row), "scale": math.nan}
        for name, place in columns.items():
            text = cells[place] if place < len(cells) else ""
            if (number := _number(text)) is None or abs(number) > FARTHEST:
                raise InputError(f'{label}, line {line}: {name} is "{text}", and must be a number.')
            given[name] = number
        rows.append([given[name] for name in COLUMNS])
        frame, x, y, _ = rows[-1]
        if not math.isnan(frame + x + y) and places.setdefault(frame, (x, y)) != (x, y):
            hint = "Export one track alone."
            raise InputError(f"{label}, line {line}: frame {frame:g} has a place already. {hint}")
    if not places:
        raise InputError(f"{label} has no frame with both x and y.")
    return np.array(rows)


def _tables(text: str, label: str) -> Iterator[Table]:
    """Each header starts one. Lines with no number at all are titles and remarks."""
    table, title = Table("", None, []), ""
    for line, written in enumerate(text.splitlines(), 1):
        try:
            cells = _cells(written)
        except csv.Error as error:
            raise InputError(f"{label}, line {line}: {error}.") from None
        numbers = [_number(cell) for cell in cells]
        known = sum(number is not None and not math.isnan(number) for number in numbers)
        if columns := _header(cells):
            if columns != table.columns or not table.rows or title:
                if table.columns:  # numbers above the first header are only remarks
                    yield table
                table = Table(title, columns, [])
        elif written.lstrip().startswith(("#", "//")):
            continue
        elif known >= 2 or (known and numbers[0] is not None and written.strip() != cells[0]):
            table.rows.append((line, cells))
            title = ""
        elif any(cells) and not known:
            title = written
    yield table


def _cells(line: str) -> list[str]:
    line = line.replace("\N{MINUS SIGN}", "-")
    separator = next((mark for mark in "\t;|," if mark in line), " ")
    if separator == "," and re.fullmatch(r"\s*\d+(\s+-?\d+(,\d+)?){2,}\s*", line):
        separator = " "  # the commas are decimal
    if separator == " ":
        return line.split()
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    while cells and not cells[-1].strip():
        cells.pop()
    if separator == "\t" and line.startswith("\t"):  # After Effects indents its tables
        cells = cells[1:]
    return [cell.strip() for cell in cells]


def _header(cells: list[str]) -> dict[str, int] | None:
    if cells[:1] == ["#"]:
        cells = cells[1:]
    columns: dict[str, int] = {}
    for place, cell in enumerate(cells):
        words = set(re.findall("[a-z]+", cell.lower()))
        # "X scale" is a scale, and the unit of "time (s)" is none.
        for name in ("frame", "scale", "x", "y"):
            if words & COLUMNS[name] - {"s", "f"} or cell.lower() in COLUMNS[name]:
                columns.setdefault(name, place)
                break
    return columns if {"x", "y"} <= columns.keys() else None


def _number(cell: str) -> float | None:
    """NaN for a missing value, and None for text."""
    if cell.lower() in MISSING:
        return math.nan
    found = NUMBER.fullmatch(cell.lower().replace(",", "."))
    return float(found[1]) if found else None
