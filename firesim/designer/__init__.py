"""A Particle Designer, Cocos or Starling file in; the text of a preset that looks the same out."""

from firesim.designer.translation import Translation, translated

__all__ = ["Translation", "translated"]
