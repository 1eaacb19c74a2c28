"""Lights the props by the flames of each moment, and lays them under the film.

The flames' glow becomes a few lamps, and a kept view of the props is relit by their power.
"""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np

from firesim.backend.arguments import IntTable, Record, Triple, layout
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    floats,
    fma,
    lane,
    maximum,
    read,
    some,
    vec3,
    where,
    words,
    write,
)
from firesim.backend.threads import Pool
from firesim.effect.solids import PlacedProp
from firesim.maths.clusters import clustered, moments
from firesim.maths.elementary import sine
from firesim.maths.vector import dot, vector
from firesim.preset.prop import Prop
from firesim.preset.values import Color, periodic
from firesim.renderer.draw.camera import Framing, camera
from firesim.renderer.draw.compose import Drawing, LightSamples
from firesim.renderer.props.points import Light, Shares
from firesim.renderer.props.reprojection import KeyView, key_view, keys_about, reprojected
from firesim.renderer.props.shadow_maps import MOST_LAMPS, Lamp, Lights
from firesim.renderer.props.view import PropView, Stage
from firesim.renderer.raster.film import COVERAGE, TILE_BITS, Film, Planes
from firesim.scene import Scene
from firesim.scene.firelight import warmth

MOST_SAMPLES = 4000
EVENNESS = 0.5  # samples are weighted by this power of their light, so small flames get lamps too
BREATHS = (0.37, 0.9, 2.3)  # a second
DEEPEST_BREATH = 0.25  # each quicker one is shallower
SOOT = 0.8, 1.6, 5.0  # how fast flame hides what is behind it, by channel

# Flames are drawn far dimmer than they are, or all would be white. The bulk of their light comes
# from the cores, which are yellower than the whole looks.
FIRELIGHT = np.array([13.0, 16.0, 21.0])
ASIDE = 0.25  # pixels that key views are shifted by, or a frame on a key would stand out as sharper
SMALLEST_LAMP = 3.0  # pixels


def placed_lamps(places: np.ndarray, powers: np.ndarray, smallest: float) -> list[Lamp]:
    shining = (powers > 0).nonzero()[0]
    stride = len(shining) // MOST_SAMPLES + 1
    shining = shining[::stride]
    if not len(shining):
        return []
    places, powers = places[:, shining].astype(float), powers[shining].astype(float)
    owners = clustered(places, powers**EVENNESS, MOST_LAMPS)
    middles, variances, totals = moments(places, powers, owners)
    return [
        Lamp(
            place=middles[:, index],
            radius=max(variances[:, index].sum() ** 0.5, smallest),
            power=totals[index] * stride / np.pi,
        )
        for index in totals.nonzero()[0]
    ]


@kernel
def add_powers(
    lights: Lights, glow: LightSamples, powers: Annotated[np.ndarray, layout(np.float64, 2)]
) -> None:
    """Gives each particle's light to its nearest lamp, in order: dead rows change nothing."""
    for row in range(0, len(glow), LANES):
        place, power = glow.place[row], glow.color[row]
        if not some(power.x + power.y + power.z > 0.0):
            continue
        nearest, owners = floats(np.inf), words(0)
        for index in range(lights.lamp_count):
            offset = place - vector(lights.lamps[index].place)
            owners = where(dot(offset, offset) < nearest, words(index), owners)
            nearest = where(dot(offset, offset) < nearest, dot(offset, offset), nearest)
        for one in range(LANES):
            powers[lane(owners, one), 0] += lane(power.x, one)
            powers[lane(owners, one), 1] += lane(power.y, one)
            powers[lane(owners, one), 2] += lane(power.z, one)


def lamp_powers(lamps: list[Lamp], glows: Sequence[tuple[LightSamples, float]]) -> np.ndarray:
    """Returns each lamp's power as (lamps, 3). Each glow comes with its emitter's `firelight`."""
    lights, total = Lights(lamp_count=len(lamps), lamps=lamps), np.zeros((MOST_LAMPS, 3))
    for glow, gain in glows:
        own = np.zeros_like(total)
        add_powers(lights, glow, own)
        total += own * gain
    return total / np.pi


class Firelight(Record):
    powers: Annotated[Any, (np.float32, 3 * MOST_LAMPS)]  # each over its lamp's usual one, and 255
    embers: Triple  # how brightly they glow, by channel
    breaths: Triple  # turns
    opacity: float  # times the exposure
    stride: int


@inline
def lamplight(now: Firelight, shares: Shares, row: int) -> Vec3:
    low, high, power = shares.low[row], shares.high[row], vec3(0.0, 0.0, 0.0)
    for lamp in range(MOST_LAMPS):
        own = vec3(now.powers[3 * lamp], now.powers[3 * lamp + 1], now.powers[3 * lamp + 2])
        power = fma(own, floats(low & 255), power)
        low, high = (low >> 8) | (high << 24), high >> 8
    return power


@inline
def embers(now: Firelight, phase: Floats) -> Vec3:
    breath = floats(1.0)
    for index in range(3):
        turns = fma(phase, fma(floats(index), 0.31, 0.4), now.breaths[index])
        breath = fma(sine(turns), DEEPEST_BREATH * fma(floats(index), -0.33, 1.0), breath)
    return vector(now.embers) * vec3(breath, breath * breath, breath * breath)


@kernel
def relight(
    now: Firelight,
    light: Light,
    shares: Shares,
    film: Planes,
    inked: IntTable,
    first: int,
    last: int,
) -> None:
    """Lights the props, and lays them under what the film holds. The range counts lines."""
    plane = film.shape[1] * film.shape[2]
    for y in range(first, last):
        for x in range(0, now.stride, LANES):
            row, at = y * now.stride + x, y * film.shape[2] + x
            coverage = light.coverage[row]
            if not some(coverage > 0.0):
                continue
            color = light.steady[row] + light.fire[row] * lamplight(now, shares, row)
            glow = light.glow[row]
            if some(glow.x + glow.y + glow.z > 0.0):
                color = fma(glow, embers(now, shares.phase[row]), color)
            if inked[y >> TILE_BITS, x >> TILE_BITS]:
                flame = vec3(read(film, at), read(film, at + plane), read(film, at + 2 * plane))
                over = read(film, at + COVERAGE * plane)
                soot = maximum(maximum(flame.x, flame.z) * now.opacity - over, 0.0)
                color = fma(color / fma(vector(SOOT), soot, 1.0), 1.0 - over, flame)
                coverage = fma(coverage, 1.0 - over, over)
            write(film, at, color.x)
            write(film, at + plane, color.y)
            write(film, at + 2 * plane, color.z)
            write(film, at + COVERAGE * plane, coverage)


class Ground(NamedTuple):
    """What the props and their flames do to a level ground that is not drawn, such as a plate's."""

    shade: np.ndarray  # (height, width): the share of its own light that shadow and scorch leave
    firelight: np.ndarray  # (3, height, width): on a white ground, before exposure


Glows = dict[str, LightSamples]
"""The light that each particle gives off, for the emitters that light props."""


class Props:
    """A scene's props, and what is kept of their drawing from frame to frame."""

    def __init__(
        self, scene: Scene, props: Sequence[PlacedProp], pool: Pool, usual: Sequence[Glows]
    ) -> None:
        """`usual` has the flames at a few moments, or is empty if they travel."""
        self.scene, self.pool, self.stage = scene, pool, Stage(scene, props, pool)
        self._fixed_lamps = self._lamps_of(usual)
        moves = any(part.placement.moves for part in scene.parts)
        keyed = any(light.keyframes for light in scene.preset.lights.values())
        self._stay_put = bool(self._fixed_lamps) and not (moves or keyed)  # props, lamps and suns
        # The same props on a white plane, under the lowest of them.
        lowest = min(props, key=lambda placed: placed.prop.position.y)
        white = Prop(position=lowest.prop.position, color=Color(1.0, 1.0, 1.0))
        ground = PlacedProp(white, 0, lowest.part, burns=False)
        self.ground_stage = Stage(scene, [*props, ground], pool, quality="draft")

    @property
    def is_still(self) -> bool:
        """Whether one drawing of the props serves every frame."""
        camera = self.scene.preset.camera
        return self._stay_put and not (camera.orbit or camera.keyframes)

    def keys(self, seconds: float, framing: Framing) -> list[tuple[float, float]]:
        """Returns the times and weights of a frame's key views, or none if it is drawn in full."""
        preset = self.scene.preset
        is_exact = preset.quality not in ("draft", "normal") or preset.style.kind != "none"
        if is_exact or preset.plate.track or self.is_still or not self._stay_put:
            return []
        return keys_about(self.scene, framing, seconds)

    def lit(self, seconds: float, framing: Framing, drawing: Drawing) -> "LitProps":
        """The lamps stay put if the flames do, so that shadows are worked out once."""
        glows = glows_of(self.scene, drawing)
        return LitProps(self, seconds, framing, self._fixed_lamps or self._lamps_of([glows]), glows)

    def _lamps_of(self, moments: Sequence[Glows]) -> list[Lamp]:
        places, powers = [np.empty((3, 0))], [np.empty(0)]
        for glows in moments:
            for name, glow in glows.items():
                gain = self.scene.preset.emitters[name].firelight / len(moments)
                places.append(glow.place)
                powers.append((glow.color * FIRELIGHT[:, None]).max(axis=0) * gain)
        smallest = SMALLEST_LAMP / self.scene.preset.camera.scale
        return placed_lamps(np.hstack(places), np.hstack(powers), smallest)


def glows_of(scene: Scene, drawing: Drawing) -> Glows:
    emitters = scene.preset.emitters
    return {name: drawing.lists[name].lights for name in emitters if emitters[name].lights_props}


class LitProps:
    """The props at one moment. It takes what it needs of the glows at once."""

    def __init__(
        self, props: Props, seconds: float, framing: Framing, lamps: list[Lamp], glows: Glows
    ) -> None:
        self._props, self._shot = props, (seconds, framing, lamps)
        preset = props.scene.preset
        gains = [(glow, preset.emitters[name].firelight) for name, glow in glows.items()]
        self._powers = lamp_powers(lamps, gains) * FIRELIGHT
        for power, lamp in zip(self._powers, lamps, strict=False):
            power /= lamp.array["power"]
        if keys := props.keys(seconds, framing):
            views, now = [self._key_view(*key) for key in keys], camera(preset, framing, seconds)
            self._light, self.depth = reprojected(views, now, props.pool)
            self._shares = Shares.zeros(0)
        else:
            self._light, self._shares, self.depth, *_ = props.stage.view(*self._shot)

    @property
    def view(self) -> PropView:
        """Drawn in full, even between key views."""
        return self._props.stage.view(*self._shot, kept=3)

    def lay_under(self, film: Film) -> None:
        if self._props.scene.preset.image.props:
            self._relight(self._light, self._shares, film)

    def ground(self, framing: Framing | None = None) -> Ground:
        """It is soft, so a coarser `framing` than the picture's serves."""
        seconds, own, lamps = self._shot
        view = self._props.ground_stage.view(seconds, framing or own, lamps)
        film = self._alone(view)
        steady = view.light.steady.reshape(3, film.height, -1)[..., : film.width]
        open_ground = self._props.ground_stage.light_on_open_ground(self._shot[0])
        shade = np.minimum(steady.sum(axis=0) / max(open_ground, 1e-9) + 1 - film.coverage, 1)
        return Ground(
            shade if open_ground else np.ones_like(shade), np.maximum(film.light - steady, 0)
        )

    def _key_view(self, time: float, weight: float) -> KeyView:
        _, own, lamps = self._shot
        framing = own._replace(x=own.x + ASIDE / own.zoom, y=own.y + ASIDE / own.zoom)
        view = self._props.stage.view(time, framing, lamps, kept=2)
        then = camera(self._props.scene.preset, framing, time)
        return key_view(then, weight, self._alone(view), view.depth)

    def _alone(self, view: PropView) -> Film:
        film = Film.blank(view.props.shape[1], view.props.shape[0], self._props.pool)
        self._relight(view.light, view.shares, film)
        return film

    def _relight(self, light: Light, shares: Shares, film: Film) -> None:
        scene, seconds = self._props.scene, self._shot[0]
        time, image, heat = scene.preset.time, scene.preset.image, warmth(scene, seconds)
        rates = [periodic(rate, time.period) for rate in BREATHS]
        now = Firelight(
            powers=self._powers.ravel() / 255,
            embers=(heat**2, heat**3, heat**3),
            breaths=[round(rate * seconds, 6) % 1 for rate in rates],
            opacity=image.opacity * image.exposure,
            stride=len(light) // film.height,
        )
        self._props.pool.rows(relight, film.height, 32, now, light, shares, film.planes, film.inked)
        film.inked.fill(1)
