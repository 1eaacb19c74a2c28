"""Lists the passes: pictures that are written beside the colour, from the same frame.

Each names a module of `passes` with `pixels(renderer, encoding, fps)`, imported when it is used.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from firesim.preset import Preset
from firesim.scene import resolve


class Pass(NamedTuple):
    module: str
    is_data: bool = False  # numbers in place of colours
    parts: Callable[[Preset], Iterable[str]] = lambda _: [""]  # a file each: NAME.PASS-PART.png
    needs_plate: bool = False  # even if the pictures are transparent


PASSES = {
    "emission": Pass("layers"),
    "smoke": Pass("layers"),
    "props": Pass("layers"),
    "shadow": Pass("factors", is_data=True, needs_plate=True),
    "light": Pass("factors", is_data=True, needs_plate=True),
    "mask": Pass("mask", is_data=True, parts=lambda preset: resolve(preset).preset.emitters),
    "motion": Pass("motion", is_data=True),
    "lightmap": Pass("lightmap", is_data=True, parts=lambda _: "ab"),
    "normal": Pass("surface", is_data=True),
    "depth": Pass("surface", is_data=True),
    "burn": Pass("burn", is_data=True),
}
