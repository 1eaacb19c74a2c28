"""Puts the plate's air and lens in front of the effect: haze, a day fire's thin smoke, softness.

It works on the film, so that passes and transparent pictures have it too. Lengths are in flame
heights from the effect's origin.
"""

from collections.abc import Sequence

import numpy as np

from firesim.backend.arguments import Columns, Record, Triple
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import LANES, Vec3, floats, fma, maximum, read, some, vec3, write
from firesim.fields.color import smooth
from firesim.fields.filters import blur_in_place, cropped
from firesim.fields.planes import Registration, Warp, flat, noise, on_map, sample
from firesim.maths.random import Stream
from firesim.maths.vector import vector
from firesim.preset import Preset
from firesim.renderer.draw.camera import world_origin
from firesim.renderer.plate.match import Conditions
from firesim.renderer.plate.placement import Anchor, Extent, Fire
from firesim.renderer.plate.scorch import box_of
from firesim.renderer.raster.film import Film, Planes
from firesim.renderer.view import View

TOES = {"none": 0.0, "filmic": 0.045, "camera": 0.019}  # the light that each tone curve crushes
KNEE = 0.2  # of a toe: the shown light by which it has crushed half of that
LEAST_BLUR = 0.3  # pixels
CONTAINED_BLUR = 1.5  # a wider one carries fine detail into rows that had none

# The thin smoke is a map of opacity, drawn anew for each frame.
CELLS = 48  # to a flame's height
SMOOTH_CELL = 6  # pixels; from this size its cells make no fine detail
LEFT, RIGHT, BELOW, ABOVE = 0.9, 1.9, 0.25, 2.9  # its extent, with the wind to the right
LEAN, SPREAD = 0.17, 0.17  # how fast it bends with the wind, and widens
RISE = 0.8  # heights a second
EDDY, WISP = 0.8, 0.42  # the sizes of the noise that twists it, and of its wisps
DENSITY = 0.55  # its optical depth just above the flame
FLAME_CLEARS = 5.0  # how fast it thins over bright flame, which has burnt its smoke
UNSEEN = 0.012  # thinner smoke is left out
THICKENING = 2.0  # seconds from the simulation's start
SMOKE_COLOR = np.array([0.9, 0.96, 1.08])  # fine wood smoke scatters blue most
SMOKE_LIGHT = 1.35  # times the plate's mean light


class Air(Record):
    left: int
    right: int
    to_map: Warp  # it has no width if there is no smoke
    clear: float  # the share of the effect's light that gets through the haze
    haze: Triple  # the light that is added in front of what covers
    smoke: Triple
    covers: float  # 1, or 0 for a part of the light, which the smoke only dims
    toe: float
    exposure: float


@inline
def with_shown(air: Air, light: Vec3, added: Vec3) -> Vec3:
    """Adds light to the film so that about `added` more shows after the tone curve."""
    knee, exposed = air.toe * KNEE + 1e-9, light * air.exposure
    shown = exposed * exposed / (exposed + (air.toe + 1e-9))
    crushed = (shown + added) / (shown + added + knee) - shown / (shown + knee)
    return fma(fma(crushed, air.toe, added), 1.0 / air.exposure, light)


@kernel
def veil_rows(air: Air, smoke: Columns, planes: Planes, top: int, first: int, last: int) -> None:
    size = planes.shape[1] * planes.shape[2]
    for y in range(top + first, top + last):
        for x in range(air.left, air.right, LANES):
            at, opacity = y * planes.shape[2] + x, floats(0.0)
            if air.to_map.width:
                across, down = on_map(air.to_map, x, y)
                opacity = sample(smoke, air.to_map.width, across, down)
            light = vec3(read(planes, at), read(planes, at + size), read(planes, at + 2 * size))
            coverage = read(planes, at + 3 * size)
            if not some(opacity + coverage + light.x + light.z > 0.0):
                continue
            opacity /= fma(maximum(light.x - light.z, 0.0), air.exposure * FLAME_CLEARS, 1.0)
            added = fma(vector(air.haze), coverage, vector(air.smoke) * opacity)
            light = with_shown(air, light * ((1.0 - opacity) * air.clear), added)
            write(planes, at, light.x)
            write(planes, at + size, light.y)
            write(planes, at + 2 * size, light.z)
            write(planes, at + 3 * size, fma(opacity, air.covers - coverage, coverage))


class Veil:
    """`preset` is the one that has been matched to the plate."""

    def __init__(
        self, preset: Preset, extent: Extent, fires: Sequence[Fire], conditions: Conditions
    ) -> None:
        self._preset = preset
        self._extent, self._conditions = extent, conditions
        self._share = preset.plate.veil * preset.plate.match
        self._fires = [fire for fire in fires if fire.smokes and conditions.daylight]
        self._wind = -1 if preset.adjust.wind < 0 else 1

    def apply(self, view: View, film: Film, *, is_whole: bool) -> None:
        """Changes the film in place. A part of the light is only dimmed and softened."""
        seen, share, framing = self._conditions, self._share, view.framing
        origin, height = world_origin(view.camera()), self._extent.height * framing.zoom
        anchor, pool = Anchor(*origin, height, framing.rotation), view.workspace.pool
        image, haze = self._preset.image.at_time(view.snapshot.time), seen.haze * share
        common = {"toe": TOES[image.tone], "exposure": max(image.exposure, 1e-6)}

        def lay(box: tuple[int, int, int, int], opacity: np.ndarray, **air: object) -> None:
            left, top, right, bottom = box
            given = (
                Air(left=left, right=right, covers=is_whole, **common, **air),
                pool.arrays.asarray(opacity),
            )
            pool.rows(veil_rows, bottom - top, 16, *given, film.planes, top)

        left, top, right, bottom = box = film.inked_box()
        if (sigma := seen.softness * share * height) > LEAST_BLUR and right and pool.arrays is np:
            for plane in film.planes[:, top:bottom, left:right]:
                blur_in_place(plane, sigma, extended=True)
            film.ink(box, is_smooth=sigma < CONTAINED_BLUR)
        clear = max(1 - float(haze.max()), 0)
        lay(box, flat(np.zeros((1, 1))), clear=clear, haze=haze * is_whole)
        for index, fire in enumerate(self._fires):
            own, smoke = fire.at(anchor), self._smoke(fire, index, view.snapshot.time)
            factor = CELLS / own.height / own.turn
            if not smoke.any():
                continue
            rows, columns = shown = cropped(smoke > 0, 0)
            smoke, corner = smoke[shown], complex(LEFT if self._wind > 0 else RIGHT, ABOVE) * CELLS
            corner -= complex(columns.start, rows.start)
            to_map = Registration(framing[:2], factor, corner - factor * own.point)
            film.ink(box := box_of(to_map, smoke.shape), is_smooth=own.height > SMOOTH_CELL * CELLS)
            color = SMOKE_COLOR * np.sqrt(seen.tint) * min(SMOKE_LIGHT * seen.mean, 0.7) * is_whole
            lay(box, flat(smoke), to_map=to_map.warp(smoke.shape[1]), clear=1, smoke=color)

    def _smoke(self, fire: Fire, index: int, seconds: float) -> np.ndarray:
        """Noise that rises in a leaning, widening column. A loop fades each lap into the next."""
        x = np.arange(-LEFT, RIGHT, 1 / CELLS, dtype=np.float32)[None]
        up = np.arange(ABOVE, -BELOW, -1 / CELLS, dtype=np.float32)[:, None]
        lifted, period = np.maximum(up, 0), self._preset.time.period
        width = np.maximum(fire.radius * 0.6, 0.2) + SPREAD * lifted
        across = (x - LEAN * lifted**1.6) / width
        laps = [(seconds, 1.0)]
        if period:
            share = round(seconds / period, 6) % 1
            laps = [(share * period, (1 - share) ** 0.5), ((share - 1) * period, share**0.5)]

        def rising(name: str, x: np.ndarray, size: float, octaves: int) -> np.ndarray:
            y, label = np.sqrt(1 + 2 * (up + BELOW)), f"smoke.{index}.{name}"
            layers = (
                noise(
                    x / size,
                    (y - RISE * time) / size,
                    Stream(self._preset.seed, label),
                    octaves,
                    0.6,
                )
                * weight
                for time, weight in laps
            )
            return np.asarray(sum(layers))

        across = across + 0.3 * rising("twist", across * 0.4, EDDY, 3)
        wisps = rising("wisps", across * 0.45, WISP, 4)
        depth = (
            np.exp(0.48 * wisps - 1.3 * across**2) * smooth((up + BELOW) / 1.15) / (0.55 + width)
        )
        inside = smooth((ABOVE - up) / 1.7) * smooth((x + LEFT) / 0.3) * smooth((RIGHT - x) / 0.6)
        grown = 1 if period else min(max(seconds - fire.start, 0) / THICKENING, 1)
        depth *= inside * (DENSITY * self._share * self._conditions.daylight**0.5 * grown)
        opacity = np.maximum(1 - np.exp(-depth) - UNSEEN, 0)
        opacity[[0, -1]] = opacity[:, [0, -1]] = 0
        return np.asarray(opacity[:, :: self._wind])
