"""A preset's `[plate]` in; its footage, matte and track out, examined and checked together."""

import os
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from firesim.errors import InputError
from firesim.media import image_footage as pictures
from firesim.media import images, track
from firesim.media.footage import Footage
from firesim.media.track import Track
from firesim.paths import check_presence, shown_path
from firesim.preset import Preset
from firesim.preset.kinds.plates import Media

SHAPE_TOLERANCE = 0.01  # between the aspects of a matte and its plate
PICTURES = ".png .jpg .jpeg .tif .tiff .webp .gif .bmp .tga .avif .heic .heif .svg .pdf .exr"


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
        followed = track.read(keys.track, length, plate.first_number)
        notes += followed.notes
    return Sources(plate, holdout, followed, fps, tuple(notes))


def examined(media: Media) -> Footage:
    """It is remembered while the files stay as they are, since planning and rendering both ask."""
    if not media.files:
        raise InputError(f"no file is named as {shown_path(media.name)} says.")
    for file in media.files:
        check_presence(file)
    states = tuple((status.st_size, status.st_mtime_ns) for status in map(os.stat, media.files))
    return _examined(media, states)


@lru_cache(maxsize=4)
def _examined(media: Media, _states: object) -> Footage:
    label, file = shown_path(media.name), media.files[0]
    if media.numbers or _is_picture(file):
        return pictures.examine(media, label)
    if find_spec("av") is None:
        raise InputError(f'{label} is no image, and video needs: pip install "firesim[video]"')
    from firesim.media import video

    return video.examine(file, label)


def _is_picture(file: Path) -> bool:
    """Pillow is asked about other names too, but it knows MPEG without being able to read it."""
    if file.suffix.lower() in PICTURES.split():
        return True
    try:
        with images.opened(file) as image:
            return image.format != "MPEG"
    except InputError:
        return False


def _check_holdout(holdout: Footage, plate: Footage) -> list[str]:
    sizes = f"{holdout.width}x{holdout.height}, and the plate is {plate.width}x{plate.height}"
    if abs(holdout.width * plate.height / (holdout.height * plate.width) - 1) > SHAPE_TOLERANCE:
        raise InputError(f"the holdout {holdout.label} is {sizes}. Give it the plate's shape.")
    notes = []
    if (holdout.width, holdout.height) != (plate.width, plate.height):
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
