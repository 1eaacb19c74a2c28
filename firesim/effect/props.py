"""Lists a scene's props, each with its own seed and the effect that it belongs to."""

from typing import NamedTuple

from firesim.maths.random import Stream
from firesim.preset.prop import Prop
from firesim.preset.schema import Preset
from firesim.scene import Part, Scene


class PlacedProp(NamedTuple):
    prop: Prop
    seed: int
    part: Part  # the effect that brought it
    burns: bool  # whether an emitter is born on it


def prop_seed(preset: Preset, name: str) -> int:
    return Stream(preset.seed, f"prop.{name}").bits()


def placed_props(scene: Scene) -> list[PlacedProp]:
    """Lists the props to draw. A transparent picture, atlas or plate leaves out the setting."""
    image = scene.preset.image
    is_cut_out = image.transparent or scene.preset.plate.file or not image.setting
    return [
        PlacedProp(
            prop,
            prop_seed(part.preset, name),
            part,
            any(emitter.prop == name for emitter in part.preset.emitters.values()),
        )
        for part in scene.parts
        for name, prop in part.preset.props.items()
        if prop.enabled and not (prop.setting and is_cut_out)
    ]
