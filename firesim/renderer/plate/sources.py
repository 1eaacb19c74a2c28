"""Examines a plate's footage, matte and track, and checks them against each other."""

from contextlib import closing, nullcontext
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firesim.errors import InputError
from firesim.media import track
from firesim.media.footage import Footage, matte_reading, mattes
from firesim.media.reader import examined
from firesim.media.track import Box, Track
from firesim.paths import check_presence
from firesim.preset import Preset
from firesim.preset.kinds.plates import Media


class Sources(NamedTuple):
    plate: Footage
    holdout: Footage | None
    track: Track | None
    fps: float  # of the clip
    notes: tuple[str, ...]

    def frame_at(self, seconds: float) -> int:
        """Finds the frame of the plate, matte and track that shows so long after the warm-up.

        A photograph's frames are the clip's.
        """
        if self.plate.is_still:
            return round(seconds * self.fps)
        return min(self.plate.index_at(seconds, self.fps), self.plate.length - 1)

    def check_reach(self, seconds: float) -> None:
        """Refuses a matte or a track that ends before this moment."""
        frame, hint = self.frame_at(seconds), "Extend it, or give a shorter --duration."
        if self.holdout and not self.holdout.is_still and frame >= self.holdout.length:
            raise InputError(
                f"the holdout {self.holdout.label} has {self.holdout.length} frames, and "
                f"{frame + 1} are needed. {hint}"
            )
        if self.track and frame > (last := self.track.frames[-1]):
            if self.track.loss:
                raise InputError(
                    f"the track is lost at frame {last + 1:g} of {self.plate.label}, counted from "
                    f"0: {self.track.loss}. End the clip before that with --duration, mask what "
                    "passes with --holdout, or give --track a file."
                )
            raise InputError(
                f"the track {self.track.label} ends after {last + 1:g} frames, and {frame + 1} "
                f"are needed. {hint}"
            )


def sources(preset: Preset) -> Sources:
    keys, fps = preset.plate, preset.time.fps
    assert keys.file
    plate, holdout, followed = examined(keys.file), None, None
    notes = list(plate.notes)
    if keys.holdout:
        holdout = examined(keys.holdout)
        notes += _check_holdout(holdout, plate)
    if isinstance(keys.track, Path):
        followed = _read_track(keys.track, preset, plate)
    elif keys.track and plate.is_still:
        notes.append("--track auto has no effect on a photograph.")
    elif keys.track:
        last = plate.index_at(max(preset.time.duration, preset.time.at), fps)
        length = min(last + 2, plate.length)  # the blur looks a frame ahead
        followed = _tracked(plate, holdout, _region(preset, plate), length, keys.ground)
    if followed:
        x, y = followed.values[:2]
        outside = followed.frames[(x < 0) | (x > plate.width) | (y < 0) | (y > plate.height)]
        notes += followed.notes
        notes += [f"the track is outside the plate at frame {frame:g}." for frame in outside[:1]]
    return Sources(plate, holdout, followed, fps, tuple(notes))


def _read_track(file: Path, preset: Preset, plate: Footage) -> Track:
    """Reads a track. If the effect has a place of its own, the track is moved to start there."""
    check_presence(file, "a CSV, or auto")
    keys, fps = preset.plate, preset.time.fps
    length = round(preset.time.duration * fps) if plate.is_still else plate.length
    found = track.read(file, track.Clip(plate.width, plate.height, length, fps, plate.first_number))
    if "place" in keys.stated:
        place = keys.place[0].of(plate.width), keys.place[1].of(plate.height)
        found.values[:2] += np.subtract(place, found.at(0)[:2])[:, None]
    return found


def _region(preset: Preset, plate: Footage) -> Box:
    """Returns what is to be followed: the effect's place, or the bounds of all that burns."""
    size, points = (plate.width, plate.height), list[tuple[float, float]]()
    for part in preset.burn.region if preset.burn else [[preset.plate.place]]:
        if isinstance(part, Media):
            with closing(mattes(examined(part), 1)) as matte:
                y, x = np.nonzero(matte.at(0, size) > 0.5)
            points += [(x.min(), y.min()), (x.max() + 1, y.max() + 1)] if x.size else []
        else:
            points += [(across.of(plate.width), down.of(plate.height)) for across, down in part]
    xs, ys = zip(*points or [(0, 0), size], strict=True)
    return float(min(xs)), float(min(ys)), float(max(xs)), float(max(ys))


@lru_cache(maxsize=8)
def _tracked(
    plate: Footage, holdout: Footage | None, region: Box, length: int, is_ground: bool
) -> Track:
    """Tracks the region. The answer is kept, since planning and rendering both ask for it."""
    if find_spec("cv2") is None:
        raise InputError('--track auto needs the track extra: pip install "firesim[track]"')
    from firesim.media.tracker import follow

    with closing(mattes(holdout, 1)) if holdout else nullcontext() as matte:
        return follow(plate, region, length, matte, is_ground)


def _check_holdout(holdout: Footage, plate: Footage) -> list[str]:
    sizes = f"{holdout.width}x{holdout.height}, and the plate is {plate.width}x{plate.height}"
    if not holdout.is_shaped_like(plate):
        raise InputError(f"the holdout {holdout.label} is {sizes}. Give it the plate's shape.")
    notes = list(matte_reading(holdout).notes)
    if (holdout.width, holdout.height) != (plate.width, plate.height) and not holdout.draw:
        notes.append(f"the holdout {holdout.label} is {sizes}, so it is scaled.")
    if (
        None not in (numbers := (holdout.first_number, plate.first_number))
        and len(set(numbers)) > 1
    ):
        notes.append(
            f"the holdout starts at frame {numbers[0]} and the plate at {numbers[1]}. "
            "Their first frames are taken to go together."
        )
    return notes
