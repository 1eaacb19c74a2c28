"""Defines what a caller asks for, and the products and targets that a plan makes of it.

A request is in the terms of the command line, and is not yet checked. A product is a series of
moments in one framing, and its files.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from firesim.output.formats import Alpha, Format, Writing
from firesim.preset import Preset
from firesim.scene import resolve

if TYPE_CHECKING:
    from firesim.media.footage import Original

STANDARD_OUTPUT = "-"
DEFAULT_JOB_OUTPUT = "{preset}-{index}.png"


class Size(NamedTuple):
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"

    def times(self, factor: int) -> "Size":
        return Size(self.width * factor, self.height * factor)


class CellCamera(NamedTuple):
    """The framing of a cell or panel, in terms that any preset can be given."""

    scale: float  # pixels to a unit
    x: float  # the world's origin, in pixels from the top left
    y: float


Fit = Literal["auto", "none"] | CellCamera


class Strip(NamedTuple):
    """Moments of one run, side by side."""

    outputs: tuple[str, ...]
    panels: int = 4
    times: tuple[float, ...] = ()  # seconds from the simulation's start; they replace `panels`
    panel: Size = Size(200, 300)
    fit: Fit = "auto"


class Atlas(NamedTuple):
    """The frames of one clip, in rows from the top left."""

    outputs: tuple[str, ...]
    grid: Size = Size(8, 8)
    cell: Size = Size(256, 256)
    gutter: int = 0  # empty pixels inside each edge of a cell
    fit: Fit = "auto"
    meta: tuple[str, ...] = ()
    feather: int | None = None  # pixels inside the gutter; by default it follows the cell's size
    pace: Literal["even", "change"] = "even"
    phases: tuple[int, ...] = ()  # cells of catching, looping and dying
    motion_y: Literal["down", "up"] = "down"
    motion_scale: float | Literal["auto"] | None = None  # pixels a frame


class Request(NamedTuple):
    """Everything that is wanted of one simulation."""

    preset: Preset
    outputs: tuple[str, ...] = ()  # stills, numbered frames and animations, told by their names
    strip: Strip | None = None
    sheet: Atlas | None = None
    format: str | None = None  # of standard output
    size: Size | None = None
    premultiplied: bool = False
    bits: Literal[8, 16] = 8
    passes: tuple[str, ...] = ()  # keys of `PASSES`
    device: str = "cpu"
    frame_range: range | None = None  # the part of the clip to render
    first_frame: int | None = None  # the number that frame 0 gets in names
    layers: bool = False  # passes go inside an EXR
    save_track: str | None = None
    still: bool = False  # a format that can be either holds a still, not an animation
    writing: Writing = Writing()


class Pass(NamedTuple):
    """A picture that is written beside the colour, from the same frame."""

    function: str  # in `passes`, imported when it is used; it takes (renderer, encoding, fps)
    is_data: bool = False  # numbers in place of colours
    parts: Callable[[Preset], Iterable[str]] = lambda _: [""]  # a file each: NAME.PASS-PART.png
    needs_plate: bool = False  # even if the pictures are transparent


def _emitters(preset: Preset) -> Iterable[str]:
    return resolve(preset).preset.emitters


PASSES = {
    "emission": Pass("layers.layer_pixels"),
    "smoke": Pass("layers.layer_pixels"),
    "props": Pass("layers.layer_pixels"),
    "shadow": Pass("layers.factor_pixels", is_data=True, needs_plate=True),
    "light": Pass("layers.factor_pixels", is_data=True, needs_plate=True),
    "mask": Pass("particles.mask_pixels", is_data=True, parts=_emitters),
    "motion": Pass("particles.motion_pixels", is_data=True),
    "lightmap": Pass("surface.lightmap_pixels", is_data=True, parts=lambda _: "ab"),
    "normal": Pass("surface.surface_pixels", is_data=True),
    "depth": Pass("surface.surface_pixels", is_data=True),
    "burn": Pass("layers.burn_pixels", is_data=True),
}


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
