"""Maps a burning picture: how large flames are at each pixel, and when the front arrives there.

The maps' size follows from the picture's alone, so that outputs of any size show the same fire.
"""

from contextlib import closing
from functools import cached_property, partial

import numpy as np

from firesim.burn.region import map_points, region_mask, written
from firesim.errors import InputError
from firesim.fields.color import LUMA, light_of, shares_of, smooth
from firesim.fields.planes import Registration, local_mean, noise, resized, softened
from firesim.fields.sky import open_sky
from firesim.maths.random import Stream
from firesim.media.footage import Footage, Reel
from firesim.preset.burn import Burn

FINER, SIDES = 1.5, (240, 960)  # the maps' longer side: times the picture's, and its bounds
FOCAL_LENGTH = 0.6  # of that side: sets how steeply ground recedes
FARTHEST = 0.3  # the smallest that flames near the horizon get, beside those in the middle
LEANING = 0.4  # the depth that what faces the camera gains for each step up
FLAMES = 0.004, 0.3  # the least and the greatest height of a flame, as shares of that side
UPWARD, DOWNWIND = 0.35, 0.5  # how much sooner the front gets there; the latter in a wind of 1
CLIMBING = 0.5  # a height counts as this much of a width, where the fire has something to climb
BAYS, MOST_BAY = 0.13, 10.0  # how deep the front's bays are, for their width; that in flame heights
LEAST_SEAT = 2.0  # square flame heights that burn, however small the fuel's `share`
THINNEST = 0.25  # a stroke with less fuel around it than this gets no more sites for it
LEAST_SOLID = 0.05  # a photograph with less than this that is not sky burns all over
MIDDLE_DISTANCE, GUESSED = 0.6, 0.11  # down a photograph; and a guessed region's radius, in sides
SILL = 0.5  # flame heights up an opening, over which air goes in and little flame comes out
PLAIN = 0.03  # of white: a border that varies less is a drawing's paper
SINGED, TOP_EDGE, SPARED = 0.2, 0.25, 0.95  # a drawing's char; its edge; the sites left out below
BLADES = 9.0  # tufts across a flame's height
DARK = 0.01  # light that is added before a logarithm


class Front:
    """Planes are (height, width). `arrival` and the coordinates `u` and `v` count flame heights."""

    def __init__(self, keys: Burn, plate: Footage, seed: int, wind: float) -> None:
        self.keys, self.plate, self.seed, self.notes = keys, plate, seed, list[str]()
        self.side = int(np.clip(FINER * max(plate.width, plate.height), *SIDES))
        shrink = self.side / max(plate.width, plate.height)
        self.size = max(round(plate.width * shrink), 8), max(round(plate.height * shrink), 8)
        self.x = np.arange(self.size[0], dtype=np.float32)[None] + 0.5
        self.y = np.arange(self.size[1], dtype=np.float32)[:, None] + 0.5
        with closing(Reel(plate, 1)) as reel:
            pixels = reel.at(0, self.size)
        self.light, self.alpha = light_of(pixels[..., :3]), shares_of(pixels[..., 3]).clip(0, 1)
        self.luma = (self.light @ LUMA).clip(0, 1)
        self.horizon = keys.horizon.of(plate.height) * shrink if keys.horizon else None
        ink = self._ink()
        self.is_drawing, self.sky = ink is not None, np.zeros_like(self.luma)
        if not (self.is_drawing or keys.burns_through):
            self.sky = resized(open_sky(self.light[::4, ::4]), self.size)
        self.solid, self.mask = smooth(1.3 - 3 * self.sky), self._mask()
        is_told = keys.region or keys.horizon or keys.burns_through
        if ink is not None and not is_told:  # it is no building, and should stay legible
            looks = {"share": 1.0, "glow": 0.0, "soot": 0.0, "scorch": 0.0, "ash": 0.0}
            self.keys, self.mask = keys.replace(**looks).scaled("char", SINGED), ink
        elif not is_told and self.solid.mean() > LEAST_SOLID:
            self.mask = self._guessed_region()
        self.fuel = self.mask * self.alpha
        self.inside = self.fuel >= self.fuel.max() / 2
        self._measure()
        self.seats = self._choose_seats()
        self.arrival = self._arrival(wind)
        self.span = max(float(self.arrival[self.inside].max()), 1e-3)
        self.arrival.clip(0, self.span, out=self.arrival)

    def noise(self, name: str, size: float, octaves: int = 3, gain: float = 0.5) -> np.ndarray:
        """Fixed to the region, with features `size` flame heights across."""
        return noise(self.u / size, self.v / size, Stream(self.seed, name), octaves, gain)

    @cached_property
    def detail(self) -> np.ndarray:
        """How each pixel stands out from those around it. What is brighter is taken for nearer."""
        levels = np.log(self.luma + DARK)
        fine, middle = levels - softened(levels, 3), softened(levels, 2) - softened(levels, 14)
        both = (np.clip(one / (one[self.inside].std() + 0.03), -3, 3) for one in (fine, middle))
        detail = np.asarray(sum(both) * 0.7, np.float32)
        if self.horizon is not None:  # blades of grass, which are finer than most pictures show
            blades = self.u * BLADES, self.y / self.unit * (BLADES / 4)
            detail = 0.7 * detail + noise(*blades, Stream(self.seed, "blades"), 2, 0.8)
        return detail

    @cached_property
    def above_sill(self) -> np.ndarray:
        below = Registration(self.size, 1, 1j * SILL * self.unit).of(self.seats)
        return softened(below, SILL * self.unit / 6)

    @cached_property
    def site_weights(self) -> np.ndarray:
        """A thin stroke gets nearly as many sites as a thick one, and an opening most high up."""
        weights = self.seats / np.maximum(softened(self.fuel, self.unit / 2), THINNEST)
        if self.is_drawing and self.keys.stays:  # flames on its top edges leave it legible
            above = Registration(self.size, 1, -1j * TOP_EDGE * self.unit).of(self.fuel)
            weights *= 1 - SPARED * above
        elif self.keys.glow:
            high = self.above_sill + 0.12
            weights *= high / np.average(high, weights=weights + 1e-9)
        return np.asarray(weights)

    def _ink(self) -> np.ndarray | None:
        """Where a logo or drawing is, if the picture has alpha or a border of one colour."""
        if self.alpha.min() < 0.5:
            return np.ones_like(self.alpha)
        levels = np.sqrt(self.light.clip(0))
        border = np.concatenate([levels[0], levels[-1], levels[:, 0], levels[:, -1]])
        paper = np.median(border, axis=0)
        if np.quantile(np.abs(border - paper), 0.98) > PLAIN:
            return None
        ink = smooth(np.abs(levels - paper).max(axis=2) / (2 * PLAIN) - 1)
        return ink if ink.max() == 1 else None

    def _mask(self) -> np.ndarray:
        keys, mask = self.keys, np.ones(self.luma.shape, np.float32)
        if keys.region:
            mask = region_mask(keys, self.plate, self.light, Stream(self.seed, "edge"), self.notes)
        if self.horizon is not None:
            mask = mask * smooth((self.y - self.horizon) / 2)
            if mask.max() < 0.5:
                raise InputError("the region lies above the horizon. Raise it: 0% is the top.")
        if (mask * self.alpha).max() < 0.02:
            raise InputError(f"{self.plate.label} is transparent where it should burn.")
        return mask

    def _measure(self) -> None:
        """Finds the flames' size, and each pixel's place on the ground or the wall."""
        rows, columns = np.nonzero(self.inside)
        width, middle = np.ptp(columns) + 1, float(columns.mean())
        metres = self.keys.metres or self.keys.view * width / self.side
        self.flame_metres = self.keys.flame * metres**self.keys.growth
        share = np.clip(width / self.side * self.flame_metres / metres, *FLAMES)
        self.unit = float(share) * self.side  # pixels to a flame's height, in the region's middle
        if self.horizon is None:
            magnified = np.ones_like(self.y)
            self.depth = LEANING * (self.y - float(rows.mean()))
            self.v = -self.y / self.unit
        else:
            below = np.maximum(self.y - self.horizon, 0)
            below = np.hypot(below, FARTHEST * below[rows].mean())
            magnified = below / below[rows].mean()
            self.depth = FOCAL_LENGTH * self.side * np.log(magnified)  # pixels towards the eye
            self.v = -self.depth / self.unit
        self.scale = self.unit * magnified  # pixels to a flame's height, for each row
        self.u = (self.x - middle) / self.scale

    def _guessed_region(self) -> np.ndarray:
        """Picks one dark thing in a photograph: where it is lit, or else in the middle distance.

        A front that is to cross from a side takes all but the sky.
        """
        if isinstance(where := self.keys.ignite.where, str) and where != "centre":
            return self.solid
        levels, draw = np.log(self.luma + DARK), partial(Stream, self.seed)
        across, down = self.x / self.size[0] - 0.5, self.y / self.size[1] - MIDDLE_DISTANCE
        distant = smooth((self.light[..., 2] - self.light[..., 0]) / (self.luma + DARK))  # is blue
        texture = np.abs(levels - softened(levels, 4)).clip(0, 0.4)
        appeal = 3 * (self.solid + texture) - 1.5 * distant - np.sqrt(self.luma)
        appeal = softened(appeal, self.side / 40) - 7 * across**2 - 14 * down**2
        appeal += 0.15 * noise(across * 5, down * 5, draw("guess"), 1)
        row, column = np.unravel_index(appeal.argmax(), appeal.shape)
        if where:
            column, row = self._lit_points().mean(axis=0).astype(int)
        away = np.hypot(self.x - column, (self.y - row) * 1.7) / (GUESSED * self.side)
        away += 0.12 * noise(across * 14, down * 14, draw("outline"))
        near = self.solid * smooth(3 * (1.3 - away))
        darker = np.average(levels, weights=near + 1e-9) - softened(levels, 1.5)
        mask = (near * smooth(0.5 + 3 * darker)).astype(np.float32)  # it has the thing's outline
        return mask if mask.max() > 0.5 else smooth(3 * (1 - away)).astype(np.float32)

    def _choose_seats(self) -> np.ndarray:
        """Where flames stand. A fire that takes a share prefers dark patches, like windows."""
        fuel: np.ndarray = self.fuel
        share = self.keys.share + LEAST_SEAT * self.unit**2 / float(fuel.sum())
        if share >= 1 or self.keys.burns_through:
            return fuel
        levels = np.log(self.luma + DARK)
        wide, narrow = (local_mean(levels, fuel, self.unit * width) for width in (0.35, 0.04))
        appeal = (wide - narrow) / ((wide - narrow)[self.inside].std() + 0.03)
        appeal = appeal.clip(-2, 2) + self.noise("seats", 1.8, 2)
        least = np.quantile(appeal[self.inside], 1 - share)
        return np.asarray(fuel * smooth(0.5 + (appeal - least) * 3), np.float32)

    def _arrival(self, wind: float) -> np.ndarray:
        """The distance from the ignition, shorter upward and downwind, with bays and fingers."""
        distance = self._distance(float(np.clip(wind, -1.5, 1.5)))
        distance -= distance[self.inside].min()
        bay = min(float(np.ptp(self.u[self.inside])) / 3, MOST_BAY)
        bays = bay * self.noise("bays", max(bay, 0.1), 2) * smooth(0.2 + distance / max(bay, 0.1))
        ragged = BAYS * (bays + self.noise("fingers", 0.9, 4, 0.55))
        if self.keys.relief:
            ragged += 0.1 * min(self.keys.relief, 1) * self.detail
        arrival: np.ndarray = (distance + self.keys.rough * ragged).astype(np.float32)
        arrival -= arrival[self.inside].min()
        return arrival

    def _distance(self, wind: float) -> np.ndarray:
        where, (u, v) = self.keys.ignite.where, np.broadcast_arrays(self.u, self.v)
        if isinstance(where, str) and where != "centre":
            across = np.broadcast_to(self.x / self.unit, u.shape)
            return {"left": across, "right": -across, "bottom": v, "top": -v}[where].copy()
        columns, rows = self._ignition(wind).astype(int).T
        upright = 1 if self.horizon is not None or self.keys.burns_through else CLIMBING
        ends = u[rows, columns] + 1j * v[rows, columns]
        places, nearest = (u + 1j * v).astype(np.complex64), np.full(u.shape, np.inf, np.float32)
        for first, last in zip(ends, ends[1:] if len(ends) > 1 else ends, strict=False):
            way, line = places - first, last - first
            way -= line * ((way * line.conjugate()).real / max(abs(line) ** 2, 1e-9)).clip(0, 1)
            way = way.real + 1j * upright * way.imag
            rising = UPWARD * way.imag if self.horizon is None else 0
            helped = np.clip(DOWNWIND * wind, -0.6, 0.6) * way.real + rising
            np.minimum(nearest, np.abs(way) - helped, out=nearest, casting="same_kind")
        return nearest

    def _lit_points(self) -> np.ndarray:
        """The points that the ignition names, in the map's pixels."""
        where, last = self.keys.ignite.where, np.subtract(self.size, 1)
        if not isinstance(where, tuple):
            return last[None] / 2
        points = map_points(where, self.plate, self.size)
        if (points < -1).any() or (points > last + 2).any():
            raise InputError(
                f'the ignition "{written(where)}" lies outside the picture, which is '
                f"{self.plate.width}x{self.plate.height}. Count from its top left."
            )
        return np.asarray(points.clip(0, last))

    def _ignition(self, wind: float) -> np.ndarray:
        """Points along a line. Unless told, ground catches far off and upwind, and a wall low."""
        if isinstance(where := self.keys.ignite.where, tuple):
            return self._lit_points()
        rows, columns = np.nonzero(self.inside)
        draw, shares = Stream(self.seed, "ignition").between, [(0.5, 0.5)]
        if where is None and self.horizon is None:
            shares = [(draw(0.35, 0.55), draw(0.7, 0.9))]
        elif where is None:
            shares = [(0, draw(0.15, 0.35)), (draw(0.4, 0.65), draw(0, 0.04))]
        across, down = np.transpose(shares)
        across = across if wind >= 0 else 1 - across
        return np.stack([np.quantile(columns, across), np.quantile(rows, down)], axis=1)
