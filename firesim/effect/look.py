"""An emitter in, the record of how its particles are drawn out. Angles become turns."""

from firesim.backend.arguments import Record
from firesim.effect.colors import Palette, heat_ramp, palette, working
from firesim.effect.motion import Motion, Trail
from firesim.effect.tracks import steady, track
from firesim.maths.curves import Curve, Gradient, Track, curve, gradient
from firesim.maths.random import Stream
from firesim.maths.waves import Waves, octave, together
from firesim.preset.emitter import Emitter, Puff, Sheet
from firesim.preset.schema import Preset
from firesim.preset.values import Color

WHITE = ((0.0, Color(1.0, 1.0, 1.0)),)


class Look(Record):
    mortal: bool
    covers: bool
    lit: bool
    rimmed: bool
    size: Track
    colors: Palette
    end_colors: Palette
    color_over_life: Gradient
    opacity_over_life: Curve  # the alpha of those colours
    alpha: Track
    intensity: Track
    temperature: Track
    ramp: Gradient
    flicker: float
    flicker_frequency: float
    aspect: Track
    rotation: Track
    spin: Track
    shutter: float  # seconds over which a moving dot is smeared
    texture: int  # -1 for none
    cells: int
    cell_aspect: float
    plays: bool
    aligned: bool
    trail: Trail
    tear: float
    density: float
    skin: Track
    fray: Track
    swirls: Waves
    axis_x: float  # puffs roll away from this upright line
    axis_z: float


def look(
    emitter: Emitter,
    preset: Preset,
    motion: Motion,
    texture: int,
    cell_aspect: float,
    stream: Stream,
) -> Look:
    display, color, sprite = preset.image.blend_space == "display", emitter.color, emitter.sprite
    stops = [(at, working(stop, display)) for at, stop in color.over_life or WHITE]
    temperature = track("temperature", emitter.temperature)
    puff = emitter.puff or Puff()
    swirls = (
        octave(stream, 1.4, 1, 0.2, None) + octave(stream, 0.5, 0.5, 0.4, None)
        if emitter.puff
        else []
    )
    is_crisp = emitter.sheet is not None and "size" not in emitter.stated
    return Look(
        mortal=motion.mortal,
        covers=emitter.blend == "alpha",
        lit=emitter.lit,
        rimmed=display,
        size=Track() if is_crisp else track("size", emitter.size),
        colors=palette(color.start, display),
        end_colors=palette(color.end or (), display),
        color_over_life=gradient(stops),
        opacity_over_life=curve([(at, stop[3]) for at, stop in stops]),
        alpha=track("alpha", emitter.alpha),
        intensity=track("intensity", emitter.intensity),
        temperature=temperature,
        ramp=heat_ramp(emitter.ramp, display) if temperature.active else Gradient(),
        flicker=emitter.flicker,
        flicker_frequency=emitter.flicker_frequency,
        aspect=track("aspect", emitter.aspect),
        rotation=track("rotation", emitter.rotation, 1 / 360),
        spin=track("spin", emitter.spin, 1 / 360),
        shutter=0 if emitter.trail else preset.camera.shutter,
        texture=texture,
        cells=sprite.columns * sprite.rows if sprite else 0,
        cell_aspect=cell_aspect,
        plays=sprite is not None and sprite.cell == "life",
        aligned=sprite is not None and sprite.align,
        trail=motion.trail,
        tear=(emitter.sheet or Sheet()).tear,
        density=puff.density,
        skin=steady("skin", puff.skin, puff.skin_over_life),
        fray=steady("fray", puff.fray, puff.fray_over_life),
        swirls=together(swirls),
        axis_x=motion.centre[0],
        axis_z=motion.centre[2],
    )
