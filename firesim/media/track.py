"""Reads and writes tracks: the effect's place, scale and rotation in each frame."""

import csv
import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firesim.errors import InputError, quoted
from firesim.paths import shown_path
from firesim.text import decoded

MAX_BYTES = 30_000_000
FARTHEST = 1e6  # pixels
SCALES = 0.01, 100
AXIS = "(pos|position|track|tracker|center|centre|c)?{0}(pos|position|px|pixels?)?"
COLUMNS = {  # what the letters of each one's heading may be
    "frame": "f|fr|frames?(no|nr|num|number|id|idx|index)?",
    "x": AXIS.format("x"),
    "y": AXIS.format("y"),
    "scale": "x?(scale|zoom)(x|percent|factor)?",
    "rotation": "rotation(deg|degrees)?",
}
MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "?"}  # where the tracker lost it
NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(?:px|%|°)?")
POSITIONS = r"(?im)^.*(position|feature cent|attach point).*\n.*X.*Y.*(\n[ \t]*[-\d].*)+"

Box = tuple[float, float, float, float]  # left, top, right and bottom, in the plate's pixels


class Track(NamedTuple):
    label: str
    frames: np.ndarray  # rising, from 0 at the clip's first
    values: np.ndarray  # x, y, scale and degrees anticlockwise, by frame
    notes: tuple[str, ...] = ()
    loss: str = ""  # why a tracker could go no further

    def at(self, frame: float) -> tuple[float, float, float, float]:
        """Returns x, y, scale and rotation in a frame. Gaps are crossed in a straight line."""
        x, y, scale, rotation = (float(np.interp(frame, self.frames, row)) for row in self.values)
        return x, y, scale, rotation

    def written(self) -> str:
        """Formats it as CSV with a row for every frame, which reads back to the same numbers."""
        rows = [(frame, *self.at(frame)) for frame in range(int(self.frames[-1]) + 1)]
        return "".join(",".join(map(str, row)) + "\n" for row in (COLUMNS, *rows))


class Clip(NamedTuple):
    """What a track is read for."""

    width: int
    height: int
    length: int
    fps: float
    first_number: int | None  # of numbered files


def read(file: Path, clip: Clip) -> Track:
    label, notes = shown_path(file), list[str]()
    try:
        if file.stat().st_size > MAX_BYTES:
            raise ValueError(f"is over the limit of {MAX_BYTES:,} bytes for a track.")
        text = "\n".join(decoded(file.read_bytes()).replace("\N{MINUS SIGN}", "-").splitlines())
        if "Keyframe Data" in text:
            text = _after_effects_position(text, clip, notes)
        frames, values = _by_frame(_rows(text, notes), clip, notes)
    except (ValueError, csv.Error) as error:
        raise InputError(f"the track {label} {error}") from None
    return Track(label, frames, values, tuple(f"{label} {note}" for note in notes))


def _after_effects_position(text: str, clip: Clip, notes: list[str]) -> str:
    """Extracts the first table of positions, padded so that its lines keep their numbers."""
    if not (table := re.search(POSITIONS, text)):
        raise ValueError("has no Position with X and Y. Copy one without Separate Dimensions.")
    if len(re.findall(r"(?m)^\s*Frame\b", text)) > 1:
        notes.append(f"has several tables, and only {quoted(table[0].splitlines()[0])} is used.")
    plate = {"Units Per Second": clip.fps, "Source Width": clip.width, "Source Height": clip.height}
    for name, value in plate.items():
        stated = re.search(rf"{name}\s+(\S+)", text)
        if stated and abs((_number(stated[1]) or value) - value) > 0.01:
            notes.append(f"has {name} {stated[1]}, not the plate's {value:g}, and is not scaled.")
    return "\n" * text.count("\n", 0, table.start()) + re.sub(r"(?m)^[ \t]+", "", table[0])


def _by_frame(rows: np.ndarray, clip: Clip, notes: list[str]) -> tuple[np.ndarray, np.ndarray]:
    found = rows[~np.isnan(rows[:, :3]).any(axis=1)]
    if not found.size:
        raise ValueError("has no frame with both x and y.")
    lowest, first = np.nanmin(rows[:, 0]), 0
    if clip.first_number is not None and 0 <= lowest - clip.first_number < clip.length:
        first = clip.first_number
    elif lowest in (1, 1001) or lowest >= clip.length:
        notes.append(f"starts at frame {(first := lowest):g}, which is taken for the clip's first.")
    frames, kept, same = np.unique(found[:, 0] - first, return_index=True, return_inverse=True)
    if (twice := found[(found[kept][same, 1:3] != found[:, 1:3]).any(axis=1), 0]).size:
        raise ValueError(f"has two places for frame {twice[0]:g}. Export one track alone.")
    values = found[kept, 1:].T.copy()
    for row, default in ((values[2], 1), (values[3], 0)):
        known = ~np.isnan(row)
        row[:] = np.interp(frames, frames[known], row[known]) if known.any() else default
    if np.abs(values[:2]).max() <= 1:
        raise ValueError("has no x or y above 1. Export it in pixels, from the top left.")
    if np.median(values[2]) >= 10:
        notes.append("has scales of 10 and more, which are taken for per cent.")
        values[2] /= 100
    if not SCALES[0] <= values[2].min() <= values[2].max() <= SCALES[1]:
        raise ValueError(f"has a scale that is not from {SCALES[0]} to {SCALES[1]}.")
    if frames[0] > 0:
        notes.append(f"starts only at frame {frames[0]:g}. Until then the effect stands still.")
    if (gap := np.diff(frames).max(initial=0)) > 1:
        notes.append(f"has gaps of up to {gap - 1:g} frames, which are crossed in a straight line.")
    return frames, values


def _rows(text: str, notes: list[str]) -> np.ndarray:
    """Parses the table into the order of `COLUMNS`, with NaN for what is missing."""
    lines = [(n, line.lstrip(), _cells(line)) for n, line in enumerate(text.split("\n"), 1)]
    headers = ((n, cells) for n, _, cells in lines if {"x", "y"} <= {*map(_meaning, cells)})
    start, header = next(headers, (0, []))
    body = [(n, cells) for n, line, cells in lines[start:] if not line.startswith(("#", "//"))]
    if not (body := [(n, cells) for n, cells in body if any(cells) and cells != header]):
        raise ValueError("has no rows of frame, x and y, such as 0,640,900.")
    if not header:
        width = max(len(cells) for _, cells in body)
        if not 2 <= width <= 4 or None in map(_number, body[0][1]):
            raise ValueError("needs a header that names its columns, such as frame,x,y,scale.")
        header = [*COLUMNS][width == 2 :][:width]
    columns, rows = _columns(header, notes), np.full((len(body), len(COLUMNS)), np.nan)
    rows[:, 0] = np.arange(len(body))
    for row, (line, cells) in zip(rows, body, strict=True):
        if len(cells) > len(header):
            raise ValueError(f"has {len(cells)} cells in line {line}, under {len(header)} names.")
        for name, cell in zip(columns, cells, strict=False):
            if name and ((number := _number(cell)) is None or abs(number) > FARTHEST):
                raise ValueError(f"has {quoted(cell)} for {name} in line {line}, not a number.")
            if name:
                row[[*COLUMNS].index(name)] = number
    return rows


def _columns(header: list[str], notes: list[str]) -> list[str | None]:
    columns = [*map(_meaning, header)]
    unused = [cell for cell in header if not _meaning(cell) and cell not in ("", "Z pixels")]
    if twice := [name for name in COLUMNS if columns.count(name) > 1]:
        raise ValueError(f"has several columns of {twice[0]}. Export one track alone.")
    if "frame" not in columns:
        if header[0] in unused:
            raise ValueError(f'starts with {quoted(header[0])}, and has no column named "frame".')
        notes.append("has no column of frames, so each row is taken for the next frame.")
    if unused:
        notes.append(f"has columns that are not used: {', '.join(map(quoted, unused))}.")
    return columns


def _meaning(heading: str) -> str | None:
    letters = re.sub("[^a-z]", "", heading.lower())
    return next((name for name in COLUMNS if re.fullmatch(COLUMNS[name], letters)), None)


def _cells(line: str) -> list[str]:
    line = line.removeprefix("#")  # numpy writes its header as a remark
    if not (separator := next((mark for mark in "\t;|," if mark in line), None)):
        return line.split()
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]


def _number(cell: str) -> float | None:
    """Parses a cell. It returns NaN for a missing value, and None for text."""
    if cell.lower() in MISSING:
        return math.nan
    found = NUMBER.fullmatch(cell.lower().replace(",", "."))
    return float(found[1]) if found else None
