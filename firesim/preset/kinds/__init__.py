"""Defines the kinds of value that a key can take. Each reads TOML, and has help and a schema."""

# Every import here is for the schema to use, as `k.Number`.
# ruff: noqa: F401
# mypy: implicit-reexport

from firesim.preset.kinds.colors import (
    Backdrop,
    Colors,
    HeatRamp,
    ImageFile,
    MeshFile,
    OneColor,
    Palette,
    PaletteFile,
    SinglePalette,
    SpriteImage,
)
from firesim.preset.kinds.numbers import (
    Direction,
    Lifetime,
    Number,
    Point,
    PointRange,
    Points,
    Range,
    Whole,
    WholeRange,
)
from firesim.preset.kinds.plates import FontFile, Lines, SweepFrom
from firesim.preset.kinds.tables import (
    ByName,
    Inline,
    Keyed,
    LifeCurve,
    LifeRamp,
    Moves,
    Optional,
    Several,
)
from firesim.preset.kinds.words import Choice, Flag, Name, Names, PresetName, Settings, Text
from firesim.preset.record import REQUIRED
