"""Examines a plate's footage, matte and track, and checks them against each other."""

from typing import NamedTuple

from firesim.errors import InputError
from firesim.media import track
from firesim.media.footage import Footage
from firesim.media.frames import matte_reading
from firesim.media.reader import examined as examined
from firesim.media.track import Track
from firesim.paths import check_presence
from firesim.preset import Preset

SHAPE_TOLERANCE = 0.01  # between the aspects of a matte and its plate


class Sources(NamedTuple):
    plate: Footage
    holdout: Footage | None
    track: Track | None
    fps: float  # of the clip
    notes: tuple[str, ...]

    def frame_at(self, seconds: float) -> int:
        """The number of the frame, for the matte and the track too, so long after the warm-up.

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
    if keys.track:
        check_presence(keys.track)
        length = round(preset.time.duration * fps) if plate.is_still else plate.length
        clip = track.Clip(plate.width, plate.height, length, fps, plate.first_number)
        followed = track.read(keys.track, clip)
        notes += followed.notes
    return Sources(plate, holdout, followed, fps, tuple(notes))


def _check_holdout(holdout: Footage, plate: Footage) -> list[str]:
    sizes = f"{holdout.width}x{holdout.height}, and the plate is {plate.width}x{plate.height}"
    if abs(holdout.width * plate.height / (holdout.height * plate.width) - 1) > SHAPE_TOLERANCE:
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
