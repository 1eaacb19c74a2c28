"""The keys of `[style]`."""

from firesim.preset import kinds as k
from firesim.preset.kinds.colors import Colors, ImageFile
from firesim.preset.table import Key, Table


class PaletteFile(ImageFile):
    def describe(self) -> str:
        return "a palette file"


class Style(Table):
    """Draws the effect as flat shapes, like a cartoon or pixel art."""

    kind = Key(k.Choice("none", "toon", "pixel"), "none", "`none` is the realistic look.")
    colors = Key(
        k.Optional(Colors(7)),
        None,
        "Up to four for fire, from rim to core; then smoke's shade, its light, and the outline.",
    )
    outline = Key(k.Flag(), False, "Draw a dark line around the effect.")
    simplify = Key(k.Number(0.5, 3), 1, "Above 1 there are fewer and rounder shapes.")
    palette = Key(
        k.Optional(PaletteFile()),
        None,
        "Use only its colours: GIMP's `.gpl`, a list of hex colours, or an image.",
    )
    zoom = Key(k.Whole(1, 64), 1, "Repeats each pixel this many times each way.")

    @property
    def repeats(self) -> int:
        """The `zoom` that takes effect."""
        return 1 if self.kind == "none" else self.zoom
