"""Records what a caller asks for, in the terms of the command line. Nothing here is checked yet."""

from typing import Literal, NamedTuple

from firesim.output.formats import Writing
from firesim.preset import Preset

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
