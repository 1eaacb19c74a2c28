"""Translates a Particle Designer, Cocos or Starling file into a preset that looks the same."""

from firesim.designer.translation import Translation, translated

__all__ = ["Translation", "translated"]
