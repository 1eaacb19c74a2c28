"""Burns each frame of a plate, and works out what the fire does to the picture around it."""

import math
from functools import lru_cache, partial

import numpy as np

from firesim.backend.threads import Pool
from firesim.burn.front import DARK
from firesim.burn.fuel import HELD, smoke_drift
from firesim.burn.timing import Burning
from firesim.fields.color import flame_of, shares_of, smooth
from firesim.fields.planes import Registration, flat, local_mean, resized, softened
from firesim.fields.texels import FLOAT, Picture, shape_of, words_of
from firesim.fluid.noise import tile
from firesim.maths.random import Stream
from firesim.preset import Preset
from firesim.renderer.burning.film import STREAKS, Cells, Finish, finish_rows
from firesim.renderer.burning.layers import alike, background_pixels, with_alpha
from firesim.renderer.burning.surface import CHARRING, FRINGE, Maps, Pictures, Surface, burn_rows
from firesim.renderer.draw.camera import Framing, camera
from firesim.renderer.film.develop import Alpha
from firesim.renderer.film.pixel import Process
from firesim.renderer.plate import fields
from firesim.renderer.plate.composite import ACROSS, FIELDS, LIGHT, SHADE
from firesim.renderer.plate.compositor import PlateFrame
from firesim.renderer.plate.match import Conditions
from firesim.renderer.plate.placement import PIXEL_CENTRE, Anchor
from firesim.renderer.plate.surroundings import Fields, effect_on_grid
from firesim.renderer.raster.depth import NOTHING, DepthBuffer
from firesim.renderer.raster.film import Film

LIGHTING = 0.3  # seconds over which the first scorch appears
STAYING = 1.6  # bands over which a fire that stays chars, so that its flames come first
RELIEF, SOFTNESS = 0.35, 0.14  # flame heights: of the picture's detail, and of its cut
SQUASH = 1.6  # of patterns on the ground
PAPER_LIGHT, PAPER_LIT = 0.6, 0.2  # the light on what burns through, and the firelight's share
STAINS = 0.05, 0.3, 0.7, 1.2, 1.9, 2.8  # flame heights above the fire at which soot is laid
SMUDGE, AROUND = 0.22, 0.4  # how far and how thickly it spreads, so that no typed edge shows
RIM = 0.1  # the same around a hole
CHURN = 0.25  # how much smoke's detail changes, for each flame height that it rises
CELLS = 200  # of the fields, along the longer side
CAST = (0.25, 0.8), (1.0, 1.2), (3.0, 3.0)  # firelight is the flame blurred: each width and weight
ON_PICTURE, ON_SMOKE = (3.2, 15.0), (1.3, 8.0)  # its strength by day and by night
FIRELIGHT = np.array([1.0, 0.34, 0.04])
# Sunlight in smoke is the sun blurred: each width, as a share of the picture, and its weight.
HALOS = (1 / 50, 2), (1 / 18, 3.5), (1 / 6, 3)
IN_VIEW = 45.0  # degrees from straight ahead
VEILS = (0.04, 0.2), (0.12, 0.62)  # the veil is the smoke blurred, by the same shares
THINNEST = 0.02  # of a veil, so that it ends
VEIL_RISE, HAZE = 0.09, 1.15  # how far up the picture it has drifted; how much paler it is
SHADOW = 0.3  # of the light, what thick smoke takes from the ground
TALL = 2.0  # flame heights: the size of fire whose shimmer this one has
HOLE_SHADOW = 0.55  # what the edge of a hole takes from the light under it
UNSEEN = 0.005  # a change in light that is under a level, and is left out


class Burner:
    """What the frames of a burning plate share. `preset` is the fuel as it runs."""

    def __init__(
        self, preset: Preset, burning: Burning, origin: complex, conditions: Conditions, pool: Pool
    ) -> None:
        """`origin` is where the scene's origin lies on the map."""
        self._preset, self._origin, self._conditions, self._pool = preset, origin, conditions, pool
        self._front, self._pace = front, pace = burning.front, burning.pace
        self._drift, self._speed = smoke_drift(preset), front.keys.band / pace.dwell
        self._rising = self._drift / abs(self._drift)
        self._arrival = front.arrival * (pace.crossing / front.span * self._speed)
        opening = (
            smooth(2 * front.seats - 1) * (0.4 + 0.6 * front.above_sill) * bool(front.keys.glow)
        )
        patch, stain = front.noise("patch", 1.6, 4, 0.75), self._stain()
        mean_luma = local_mean(front.luma + DARK, front.fuel + 1e-3, front.side / 25)
        planes = self._arrival, front.mask, mean_luma, patch, opening, stain
        self._maps = Maps._make(map(flat, planes))
        self._ambient = sum(one.intensity for one in preset.lights.values() if not one.emitter)
        self._light, self._solid = np.full(3, PAPER_LIGHT), np.full_like(front.luma, PAPER_LIT)
        self._halo = np.zeros_like(front.luma)
        if not (front.keys.burns_through or front.is_drawing):
            self._measure_light()
        self.shows_plate = burning.keeps_alpha or front.keys.burns_through  # in a file with alpha
        self._shadow = HOLE_SHADOW * (front.alpha.min() > 0.5)  # a logo's would keep its shape
        self.depth = lru_cache(1)(self._depth)
        self._background = lru_cache(1)(partial(background_pixels, preset.image.background))

    def composited(self, frame: PlateFrame, effect: np.ndarray, alpha: Alpha) -> np.ndarray:
        """The finished picture. `effect` is as `PlateFrame.composited` takes it."""
        assert frame.pixels is not None
        at, under = self._registration(frame.framing), frame.into
        if under is None and alpha == "opaque" and self.shows_plate:
            under = self._background(at.size)
        burnt = self._surface(alike(frame.pixels, under), frame.matte, at, frame.time)
        cast = self._surroundings(frame, effect, at)
        colors = frame._replace(pixels=burnt).composited(effect, None, cast)
        if alpha == "opaque":
            return colors
        coverage = shares_of(effect[..., 3])
        if frame.mapping.framing != frame.framing:
            coverage = Registration(at.size, frame.mapping.scale, frame.mapping.shift).of(coverage)
        if frame.matte is not None:
            coverage = coverage * (1 - frame.matte)
        coverage = 1 - (1 - shares_of(burnt[..., 3])) * (1 - coverage)
        return with_alpha(colors, coverage, frame.pixels if alpha == "straight" else None)

    def _registration(self, framing: Framing) -> Registration:
        eye = camera(self._preset, framing, 0)
        factor = complex(eye.roll_cos, -eye.roll_sin) / eye.scale
        shift = self._origin - factor * (complex(eye.x, eye.y) - PIXEL_CENTRE) - PIXEL_CENTRE
        return Registration(framing[:2], factor, shift)

    def _surface(
        self,
        pictures: tuple[np.ndarray, np.ndarray | None],
        holdout: np.ndarray | None,
        at: Registration,
        seconds: float,
    ) -> np.ndarray:
        """The plate as it has burnt, over what shows through it. Its alpha is premultiplied."""
        (plate, under), front, keys = pictures, self._front, self._front.keys
        height, width, _ = plate.shape
        looks = "band", "scorch", "char", "cockle", "embers", "ash", "glow"
        surface = Surface(
            plate=shape_of(plate),
            under=Picture() if under is None else shape_of(under),
            output=Process(width=width, height=height, channels=4, depth=plate.itemsize),
            to_map=at.warp(front.size[0]),
            unit=front.unit,
            blur=abs(at.factor) / front.unit,
            squash=1 if front.horizon is None else SQUASH,
            seed=Stream(front.seed, "surface").between(0, 100),
            seconds=seconds,
            reached=seconds * self._speed,
            charring=STAYING * keys.band if keys.stays else CHARRING * max(keys.band - 1, 1),
            hottest=HELD * keys.band if self._pace.stays else math.inf,
            begun=_begun(seconds),
            through=keys.burns_through,
            shadow=self._shadow,
            light=self._light,
            black=self._conditions.black,
            **{key: getattr(keys, key) for key in looks},
        )
        nothing, pixels = np.empty((0, 0), np.float32), np.empty_like(plate, order="C")
        own, other = words_of(plate), words_of(plate if under is None else under)
        layers = Pictures(own, other, nothing if holdout is None else holdout)
        planes = pixels.reshape(-1, width) if plate.itemsize == FLOAT else nothing
        given = surface, self._maps, layers, pixels.reshape(-1).view("u1"), planes
        self._pool.rows(burn_rows, height, 8, *given)
        return planes.reshape(height, 4, width).transpose(0, 2, 1).copy() if planes.size else pixels

    def matte(self, framing: Framing, seconds: float) -> np.ndarray:
        """0 where the picture is whole, and 1 where it is charred or gone."""
        at = self._registration(framing)
        past = seconds * self._speed - at.of(self._arrival)
        mask = at.of(self._front.mask)
        if not self._front.keys.burns_through:
            mask *= 1 - smooth(at.beyond(self._front.size) / (FRINGE * self._front.unit))
        return np.asarray(smooth(past / CHARRING) * mask * _begun(seconds))

    def finish(self, film: Film, framing: Framing, seconds: float) -> None:
        """Changes the film in place. See `burning.film`."""
        at = self._registration(framing)
        cell, step = _cell(at.size), at.factor / self._front.unit
        *light, coverage = film.planes[:, : film.height : cell, : film.width : cell]
        cast = self._cast(flame_of(np.dstack(light), coverage), at, cell)
        glow = cast / (1 + cast) * np.interp(self._conditions.dimness, (0, 1), ON_SMOKE)
        upright = -1j / self._rising

        def in_noise(place: complex, depth: float = 0) -> tuple[float, float, float]:
            return (place * upright).real, (place * upright).imag * STREAKS, depth

        blue = float(light[2][coverage > 0].sum() / max(coverage.sum(), 1e-6))  # which flames lack
        risen = self._drift * seconds
        finish = Finish(
            width=film.width,
            origin=in_noise(at.shift / self._front.unit - risen, abs(risen) * CHURN),
            across=in_noise(step),
            down=in_noise(step * 1j),
            blur=abs(step),
            billows=self._front.keys.billows,
            ambient=max(self._ambient, 1e-6),
            haze=np.sqrt(self._conditions.tint) * min(HAZE * blue, self._ambient),
            firelight=FIRELIGHT,
            cell=cell,
            columns=glow.shape[1],
        )
        veil = np.sum([weight * softened(coverage, CELLS * wide) for wide, weight in VEILS], axis=0)
        veil = Registration(glow.shape[::-1], 1, -self._rising * VEIL_RISE * CELLS).of(veil)
        veil = 1 - np.exp(-np.maximum(veil * self._preset.plate.veil - THINNEST, 0))
        cells = Cells._make(map(flat, (veil, glow, at.of(self._halo, cell))))
        self._pool.rows(finish_rows, film.height, 8, finish, tile(), cells, film.planes)
        if veil.any():
            film.inked.fill(1)

    def _surroundings(self, frame: PlateFrame, effect: np.ndarray, at: Registration) -> Fields:
        """The firelight, the smoke's shadow and the shimmer."""
        cell, keys = _cell(at.size), self._preset.plate
        height = TALL * self._front.unit / abs(at.factor)
        grid = fields.grid_for(Anchor(0, 0, height), at.size, cell)
        light, coverage = effect_on_grid(effect, frame.mapping, grid)
        flame = flame_of(light, coverage)
        values, solid = np.zeros((FIELDS, *flame.shape), np.float32), at.of(self._solid, cell)
        strength = np.interp(self._conditions.dimness, (0, 1), ON_PICTURE) * keys.light
        values[LIGHT] = np.maximum(self._cast(flame, at, cell) * solid * strength - UNSEEN, 0)
        shade = softened(coverage, CELLS / 30) * solid * (SHADOW * min(keys.light, 1))
        values[SHADE] = np.maximum(shade - UNSEEN, 0)
        if keys.haze and flame.any():
            bends = fields.shimmer(flame, grid, frame.time, None)
            values[ACROSS : ACROSS + 2] = bends * (keys.haze * height)
        return Fields(cell, values, FIRELIGHT)

    def _cast(self, flame: np.ndarray, at: Registration, cell: int) -> np.ndarray:
        unit = self._front.unit / abs(at.factor) / cell
        return np.asarray(sum(weight * softened(flame, width * unit) for width, weight in CAST))

    def _depth(self, framing: Framing) -> DepthBuffer | None:
        """The region as a surface, with the picture's detail for its relief."""
        front, at = self._front, self._registration(framing)
        if not front.keys.relief:
            return None
        near = at.of(front.depth + RELIEF * front.keys.relief * front.scale * front.detail)
        cover = front.fuel
        if front.horizon is not None:
            cover = smooth((front.y - front.horizon) / 20) * front.alpha
        nothing, softness = np.full_like(near, NOTHING), SOFTNESS * front.unit
        return DepthBuffer(near, nothing, at.of(cover), softness, self._pool, spares_smoke=True)

    def _measure_light(self) -> None:
        """Finds the light on the region, what firelight can fall on, and any sun in view."""
        front, luma = self._front, self._front.luma[::2, ::2]
        ground = np.median(luma[len(luma) // 2 :])
        near, sky = np.median(front.luma[front.inside]) ** 0.3 * ground**0.7, np.quantile(luma, 0.9)
        self._light = 1.7 * math.sqrt(sky * near) * np.sqrt(self._conditions.tint)
        self._solid = np.maximum((1 - front.sky) * front.alpha, front.fuel)
        if self._conditions.sun.strength and abs(self._conditions.sun.around) < IN_VIEW:
            sun = smooth((front.luma - 0.93) / 0.05) * front.sky
            self._halo += sum(gain * softened(sun, max(front.size) * wide) for wide, gain in HALOS)

    def _stain(self) -> np.ndarray:
        """The seats of the fire, smeared along the smoke's way in streaks."""
        front, stain = self._front, np.zeros(self._front.fuel.shape, np.float32)
        if not front.keys.soot or front.seats.min() == 1:
            return stain
        if front.keys.burns_through:  # a hole has only a scorched rim
            rim = softened(front.fuel, RIM * front.unit) * np.exp(0.4 * front.noise("soot", 0.5))
            return np.asarray(np.maximum(rim * front.keys.soot - UNSEEN, 0) * (1 - front.fuel))
        for height in STAINS:
            spread = softened(front.seats, (0.14 + 0.2 * height) * front.unit)
            stain += Registration(front.size, 1, -self._rising * height * front.unit).of(spread)
        stain = smooth(stain) / 2  # it has an end, and is no blacker over a wide fire
        around = softened(front.fuel, SMUDGE * front.unit) * AROUND
        stain = np.maximum(stain, Registration(front.size, 1, 1j * SMUDGE * front.unit).of(around))
        streaks = resized(front.noise("soot", 0.2)[: front.size[1] // 6], front.size)
        stain = np.maximum(stain * (1 + 0.12 * streaks) * front.keys.soot - UNSEEN, 0)
        return np.asarray(stain * (1 - front.seats) * front.solid)


def _cell(size: tuple[int, int]) -> int:
    return max(math.ceil(max(size) / CELLS), 2)


def _begun(seconds: float) -> float:
    return float(smooth(np.array([seconds / LIGHTING]))[0])
