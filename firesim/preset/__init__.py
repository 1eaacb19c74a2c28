"""Declares a preset's keys, and parses TOML into a checked, immutable `Preset`."""

from firesim.preset.library import DEFAULT, bundled
from firesim.preset.overrides import parse_setting
from firesim.preset.schema import Preset

__all__ = ["DEFAULT", "Preset", "bundled", "parse_setting"]
