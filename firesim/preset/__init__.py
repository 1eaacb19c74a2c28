"""TOML in; a checked and immutable `Preset`, and the `Scene` that it resolves to, out."""

from firesim.preset.library import DEFAULT, bundled
from firesim.preset.overrides import parse_setting
from firesim.preset.schema import Preset

__all__ = ["DEFAULT", "Preset", "bundled", "parse_setting"]
