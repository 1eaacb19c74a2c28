"""What every kind of particle shares on its way to a splat: its age, place, colour and light."""

from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Columns
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import (
    Floats,
    Mask,
    Vec3,
    floats,
    fma,
    lane_numbers,
    load,
    maximum,
    minimum,
    store,
    vec3,
    where,
)
from firesim.effect.clock import Moment
from firesim.effect.components import PACE, Particles
from firesim.effect.look import Look
from firesim.maths.curves import along, follow, shade_of
from firesim.maths.elementary import clamp, saturate
from firesim.maths.random import Key, slot, wander
from firesim.maths.vector import dot, load3, store3
from firesim.raster.splats import Splats, put_color
from firesim.sim.life import COLOR, COLOR_END, age_at, end_of, picked, share_lived

FLICKER = slot("flicker")
INSTANT = 1e-4  # steps; a birth or death this close to a frame has happened
DARKEST, UNIT_HEAT = 900.0, 1000.0  # kelvins: where glow starts, and how far above that it is 1

# A mote is a splat as lighting sees it, in world units. A lit one has the colour that it reflects
# times its opacity, and the area that it blocks. For one that is a lamp, COLOR is its power.
PLACE, COLOR_OF_MOTE, NORMAL, MASS, MOTE_FIELDS = 0, 3, 6, 9, 10


class Sketch(NamedTuple):
    """Where a drawing kernel puts its work. It has no rows of what nothing needs."""

    splats: Splats
    motes: Columns  # of a lit emitter
    lamps: Columns  # of an emitter that is a light

    def part(self, start: int, stop: int) -> "Sketch":
        return Sketch(
            self.splats.part(start, stop), self.motes[:, start:stop], self.lamps[:, start:stop]
        )


@subroutine
def aged(
    look: Look, moment: Moment, particles: Particles, row: int
) -> tuple[Floats, Floats, Floats, Mask]:
    """The age in steps; the share of life; how far back along the last step; whether it lives."""
    latest, end = age_at(particles, row, moment.step), end_of(particles, row, look.mortal)
    age = latest - moment.back
    behind = (minimum(latest, end) - age) / maximum(share_lived(latest, end), 1e-6)
    present = lane_numbers() + row < particles.body.shape[1]
    alive = (age + INSTANT >= 0.0) & (age + INSTANT < end) & present
    life = saturate(age * load(particles.lifetime, PACE, row))
    return maximum(age, 0.0), life, minimum(behind, 1.0), alive


@inline
def rewound(columns: np.ndarray, now: int, before: int, row: int, behind: Floats) -> Vec3:
    value = load3(columns, now, row)
    return fma(load3(columns, before, row) - value, behind, value)


@subroutine
def pigment(
    look: Look, particles: Particles, row: int, key: Key, life: Floats
) -> tuple[Vec3, Floats]:
    """Colour and opacity."""
    color, alpha = load3(particles.tint, 0, row), load(particles.tint, 3, row)
    if particles.tint.shape[1] == 0:
        color, alpha = picked(look.colors, key, COLOR)
    if look.end_colors.count:
        last, last_alpha = picked(look.end_colors, key, COLOR_END)
        color, alpha = fma(last - color, life, color), fma(last_alpha - alpha, life, alpha)
    alpha *= along(look.opacity_over_life, life) * follow(look.alpha, key, life)
    return color * shade_of(look.color_over_life, life), alpha


@subroutine
def shine(look: Look, key: Key, life: Floats, seconds: Floats, color: Vec3, warmth: Floats) -> Vec3:
    """The light given off. `warmth` scales how far the temperature is above glowing at all.

    True black bodies brighten far too steeply to look at, so the glow rises as a square.
    """
    strength = follow(look.intensity, key, life)
    if look.flicker > 0.0:
        strength *= fma(wander(key, FLICKER, seconds * look.flicker_frequency).x, look.flicker, 1.0)
    if not look.temperature.active:
        return color * (strength * (0.0 if look.lit else 1.0))
    heat = maximum(follow(look.temperature, key, life) - DARKEST, 0.0) * warmth
    glow = shade_of(look.ramp, heat + DARKEST) * (
        heat * heat * strength * (1.0 / (UNIT_HEAT * UNIT_HEAT))
    )
    return glow if look.lit else glow * color


@subroutine
def ink(
    look: Look,
    sketch: Sketch,
    row: int,
    place: Vec3,
    color: Vec3,
    light: Vec3,
    peak: Floats,
    area: Floats,
) -> None:
    """`peak` is the splat's opacity at its centre, and `area` its whole opacity in world units."""
    put_color(sketch.splats, row, light * peak, peak if look.covers else floats(0.0))
    if sketch.motes.shape[1]:
        store3(sketch.motes, PLACE, row, where(area > 0.0, place, np.nan))
        store3(sketch.motes, COLOR_OF_MOTE, row, color * peak)
        store3(sketch.motes, NORMAL, row, vec3(0.0, 0.0, 0.0))
        store(sketch.motes, MASS, row, area)
    if sketch.lamps.shape[1]:
        counts = (area > 0.0) & (dot(place, place) < 1e18)  # so that its moments stay finite
        store3(sketch.lamps, PLACE, row, where(counts, place, 0.0))
        store3(sketch.lamps, COLOR_OF_MOTE, row, where(counts, clamp(light * area, 0.0, 1e18), 0.0))


@inline
def opacity(depth: Floats) -> Floats:
    """1 - exp(-optical depth), closely enough for a small part of a cloud."""
    return 1.0 - 1.0 / fma(fma(depth, 0.5, 1.0), depth, 1.0)
