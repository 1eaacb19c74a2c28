"""The kinds of value that a key can take. Each reads TOML, describes itself and has a schema."""

from firesim.preset.kinds.colors import (
    Backdrop,
    HeatRamp,
    ImageFile,
    OneColor,
    Palette,
    SpriteImage,
)
from firesim.preset.kinds.curves import LifeCurve, LifeRamp, Moves
from firesim.preset.kinds.numbers import Lifetime, Number, Range, Whole, WholeRange
from firesim.preset.kinds.tables import ByName, Inline, Optional, Several
from firesim.preset.kinds.vectors import Direction, Point, PointRange, Points
from firesim.preset.kinds.words import Choice, Flag, Name, Names, Text
from firesim.preset.record import REQUIRED

__all__ = [
    "REQUIRED",
    "Backdrop",
    "ByName",
    "Choice",
    "Direction",
    "Flag",
    "HeatRamp",
    "ImageFile",
    "Inline",
    "LifeCurve",
    "LifeRamp",
    "Lifetime",
    "Moves",
    "Name",
    "Names",
    "Number",
    "OneColor",
    "Optional",
    "Palette",
    "Point",
    "PointRange",
    "Points",
    "Range",
    "Several",
    "SpriteImage",
    "Text",
    "Whole",
    "WholeRange",
]
