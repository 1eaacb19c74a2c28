"""Defines the kinds of value that a key can take. Each reads TOML, and has help and a schema."""

from firesim.preset.kinds.colors import (
    Backdrop,
    HeatRamp,
    ImageFile,
    MeshFile,
    OneColor,
    Palette,
    SinglePalette,
    SpriteImage,
)
from firesim.preset.kinds.curves import LifeCurve, LifeRamp
from firesim.preset.kinds.keyed import Keyed, Moves
from firesim.preset.kinds.numbers import Lifetime, Number, Range, Whole, WholeRange
from firesim.preset.kinds.tables import ByName, Inline, Optional, Several
from firesim.preset.kinds.titles import FontFile, Lines, SweepFrom
from firesim.preset.kinds.vectors import Direction, Point, PointRange, Points
from firesim.preset.kinds.words import Choice, Flag, Name, Names, PresetName, Settings, Text
from firesim.preset.record import REQUIRED

__all__ = [
    "REQUIRED",
    "Backdrop",
    "ByName",
    "Choice",
    "Direction",
    "Flag",
    "FontFile",
    "HeatRamp",
    "ImageFile",
    "Inline",
    "Keyed",
    "LifeCurve",
    "LifeRamp",
    "Lifetime",
    "Lines",
    "MeshFile",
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
    "PresetName",
    "Range",
    "Settings",
    "Several",
    "SinglePalette",
    "SpriteImage",
    "SweepFrom",
    "Text",
    "Whole",
    "WholeRange",
]
