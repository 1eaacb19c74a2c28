"""Declares a preset's keys, and parses TOML into a checked, immutable `Preset`."""

from firesim.preset.files import DEFAULT, bundled
from firesim.preset.schema import Preset
from firesim.preset.syntax import parse_setting

__all__ = ["DEFAULT", "Preset", "bundled", "parse_setting"]
