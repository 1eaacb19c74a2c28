"""Defines the parts of a plan. A product is a series of moments in one framing, and its files."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from firesim.job.pass_table import PASSES
from firesim.job.request import STANDARD_OUTPUT, Atlas, Size, Strip
from firesim.output.formats import Alpha, Format, Writing

if TYPE_CHECKING:
    from firesim.media.footage import Original


class Encoding(NamedTuple):
    """One way to turn a frame into pixels."""

    alpha: Alpha
    bits: Literal[8, 16]
    linear: bool = False  # float32 values in place of `bits`
    channel: str | None = None  # a key of `PASSES`; None is the colour
    part: str = ""  # of a pass with several files, such as whose mask it is
    palette: tuple[tuple[int, int, int], ...] = ()  # of pixel art, whose PNG is indexed

    @property
    def is_data(self) -> bool:
        """Whether the values are numbers in place of colours."""
        return self.channel is not None and PASSES[self.channel].is_data


class Target(NamedTuple):
    """One file, or one series of numbered files."""

    name: str
    format: Format
    encoding: Encoding
    layers: tuple[tuple[str, Encoding], ...] = ()  # the passes inside an EXR, by their names there
    writing: Writing = Writing()
    original: "Original | None" = None  # the video that is its plate
    is_composite: bool = False  # it shows the effect laid into a plate

    @property
    def path(self) -> Path | None:
        return None if self.name == STANDARD_OUTPUT else Path(self.name)


class Clip(NamedTuple):
    """Frame k lies k / fps after the warm-up."""

    frames: range
    fps: float
    first_number: int = 0  # of frame 0, in names

    @property
    def numbers(self) -> range:
        return range(self.first_number + self.frames.start, self.first_number + self.frames.stop)

    @property
    def duration(self) -> float:
        return len(self.frames) / self.fps


class Product(NamedTuple):
    kind: Literal["still", "frames", "animation", "chunk", "track", "table"] | Atlas | Strip
    size: Size  # of each file
    clip: Clip  # a still and a strip take only its rate, for motion vectors
    targets: tuple[Target, ...]
