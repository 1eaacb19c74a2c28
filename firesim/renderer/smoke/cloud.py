"""Sees one volume through a camera: chooses its rays, and gathers what they find into planes.

In a close view only every other pixel gets a ray at first, and the rest get one where the
picture changes fast. In a distant view each pixel gets four.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from firesim.backend.arguments import Record
from firesim.backend.kernel import Kernel, kernel
from firesim.backend.lanes import LANES, floats, floor, fma, maximum, some, where, words
from firesim.backend.threads import Pool
from firesim.effect.compile import Effect
from firesim.fluid.history import Volume
from firesim.maths.elementary import smooth
from firesim.preset.lineage import feeders
from firesim.preset.schema import Light
from firesim.renderer.draw.camera import NEAR, Camera
from firesim.renderer.draw.compose import Drawing
from firesim.renderer.draw.lighting import Lamp, lamps_of
from firesim.renderer.raster.depth import DepthBuffer
from firesim.renderer.raster.film import COVERAGE, Film
from firesim.renderer.raster.splats import Splats
from firesim.renderer.smoke.light import Details, Lighting, describe, illuminate, shadows
from firesim.renderer.smoke.march import BANDS, Rays, band, fire_of, march
from firesim.renderer.smoke.sight import FAR, Sight

CLOSE, DISTANT = 7.5, 2.5  # pixels to a cell, from which rays are sparser or denser than pixels
ROUGH = 0.11  # the second difference of brightness, above which the pixels between get rays
PATCH = 4  # rays along a side of a packet
GRAIN = 1024  # rays

Values = Callable[[Rays], Any]
"""Gives rows of numbers, with a column for each ray."""


class Later(NamedTuple):
    """Rays that replace a share of what the first ones gave some pixels."""

    rays: Rays
    rows: np.ndarray
    columns: np.ndarray
    share: np.ndarray | float


class Lattice(Record):
    """Where the first rays are in the picture."""

    left: float
    top: float
    spacing: float
    columns: int
    rows: int


class Cloud:
    """Its planes are premultiplied, and cover only the pixels of `region`."""

    def __init__(
        self, sight: Sight, depth: DepthBuffer | None, lamps: Sequence[Lamp], pool: Pool
    ) -> None:
        self.sight, self.volume, self.region = sight, sight.volume, sight.region()
        self._depth, self._pool, self._grids = depth, pool, sight.volume.grids
        self.lighting = sight.lighting(lamps)
        self._shade = shadows(self._grids, self.lighting, pool)
        pixels = sight.pixels / max(1 + sight.distance() * sight.eye.spread, NEAR)
        self._lattice = self._lattice_of(2 if pixels > CLOSE else 1 if pixels > DISTANT else 0.5)
        self._first = self._first_rays()
        self._later = self._later_rays() if len(self._first) else []
        self.coverage = self._planes(lambda rays: rays.opacity[None])[0].clip(0, 1)

    def light(self) -> np.ndarray:
        return self._planes(lambda rays: rays.fire + rays.reflected).clip(0)

    def fire(self) -> np.ndarray:
        return self._planes(lambda rays: rays.fire).clip(0)

    def reflecting(self, directions: np.ndarray, shadow: float) -> np.ndarray:
        """A plane for each direction in the scene: the grey that a white light from there gives."""
        greys = {key: np.mean(getattr(self.lighting, key)) for key in ("soot", "dust")}

        def lit_from(towards: np.ndarray) -> np.ndarray:
            sun = Lamp(color=1, towards=self.sight.turned(towards), shadow=shadow)
            lighting = Lighting(beams=[sun], **greys)
            given = lighting, shadows(self._grids, lighting, self._pool)
            return self._planes(
                lambda rays: self._run(illuminate, *given, Rays(rays.columns.copy())).reflected[:1]
            )

        return np.concatenate([*map(lit_from, directions)]).clip(0)

    def normals(self) -> np.ndarray:
        """Right, up, and towards the eye."""
        return self._planes(lambda rays: self.sight.on_axes(self._details(rays).normal))

    def depths(self) -> np.ndarray:
        """In the scene's units, from the camera's target towards the eye."""
        return self._planes(lambda rays: self._details(rays).depth[None] * -self.sight.cell)

    def motion(self, later: Camera, seconds: float) -> np.ndarray:
        """Pixels right and down until a camera that is that many seconds later; and coverage."""
        then, steps = Sight(self.volume, later, seconds), seconds * self.volume.grid.rate

        def shifts(rays: Rays) -> Any:
            details = self._details(rays)
            x, y, _ = then.projected(
                (details.place + details.velocity * steps) / rays.opacity.clip(1e-9)
            )
            return np.stack([x - rays.x, y - rays.y, np.ones_like(x)]) * rays.opacity

        return self._planes(shifts)

    def dim(self, splats: Splats) -> None:
        """Each by the smoke in front of it."""
        if len(self._first):
            given = self._lattice, 1 / self.sight.cell, self._first, splats
            self._pool.rows(dim_splats, len(splats), 8 * GRAIN, *given)

    def lay_under(self, film: Film, light: np.ndarray | float) -> None:
        rows, columns = self.region
        film.ink((columns.start, rows.start, columns.stop, rows.stop))
        planes = film.planes[:, *self.region]
        clear = 1 - planes[COVERAGE]
        planes[:COVERAGE] += clear * light
        planes[COVERAGE] += clear * self.coverage

    def _run(self, work: Kernel[...], *arguments: Any) -> Any:
        """Over the rows of the last argument, which it returns."""
        self._pool.rows(work, len(arguments[-1]), GRAIN, self.sight.eye, self._grids, *arguments)
        return arguments[-1]

    def _details(self, rays: Rays) -> Any:
        return self._run(describe, rays, Details.zeros(len(rays), self._pool.arrays))

    def _lattice_of(self, spacing: float) -> Lattice:
        top, left = (side.start + min(spacing, 1) / 2 for side in self.region)
        rows, columns = (
            PATCH * math.ceil((s.stop - s.start) / spacing / PATCH) for s in self.region
        )
        return Lattice(left=left, top=top, spacing=spacing, columns=columns, rows=rows)

    def _first_rays(self) -> Rays:
        """In square patches, whose rays stay close together."""
        lattice, arrays = self._lattice, self._pool.arrays
        rays = Rays.zeros(lattice.rows * lattice.columns, arrays)
        x = lattice.left + lattice.spacing * arrays.arange(lattice.columns)
        y = lattice.top + lattice.spacing * arrays.arange(lattice.rows)
        patches = lattice.rows // PATCH, lattice.columns // PATCH, PATCH, PATCH
        rays.x.reshape(patches)[:] = x.reshape(-1, 1, PATCH)
        rays.y.reshape(patches)[:] = y.reshape(-1, 1, PATCH, 1)
        return self._traced(rays, 0.5)

    def _later_rays(self) -> list[Later]:
        """Where the first were too sparse; and twice where two solids share a pixel."""
        arrays, (rows, columns), later = self._pool.arrays, self.region, []
        high, wide = rows.stop - rows.start, columns.stop - columns.start
        wanted = shared = arrays.zeros((high, wide), bool)
        if self._lattice.spacing > 1:
            light = self._first.fire[:2] + self._first.reflected[:2]
            seen = 0.3 * light[0] + 0.7 * light[1] + 0.4 * (1 - self._first.opacity)
            wanted = _rough(np.sqrt(self._in_rows(seen[None].clip(0, 1.2))[0]))[:high, :wide]
        if self._depth:
            share = arrays.asarray(self._depth.share[self.region])
            shared = (share > 0) & (share < 1)
        for pixels, least in ((wanted | shared, 1.0), (shared, 1e-9)):
            if pixels.any():
                y, x = _in_strips(pixels)
                rays = Rays.zeros(len(x), arrays)
                rays.x, rays.y = x + (columns.start + 0.5), y + (rows.start + 0.5)
                later.append(
                    Later(self._traced(rays, least), y, x, 1 if least == 1 else share[y, x])
                )
        return later

    def _traced(self, rays: Rays, least_share: float) -> Rays:
        """Each ends on the nearer solid of its pixel if that has this share of it."""
        pool, depth = self._pool, self._depth
        rays.end = FAR
        if depth:
            y = np.minimum(pool.fetch(rays.y).astype(int), len(depth.near) - 1)
            x = np.minimum(pool.fetch(rays.x).astype(int), depth.near.shape[1] - 1)
            ends = np.where(depth.share[y, x] >= least_share, depth.near[y, x], depth.far[y, x])
            rays.end = pool.arrays.asarray(np.minimum(ends.astype(float) / -self.sight.cell, FAR))
        self._run(march, fire_of(self.volume.part.preset), rays)
        self._run(illuminate, self.lighting, self._shade, rays)
        return rays

    def _in_rows(self, values: np.ndarray) -> np.ndarray:
        high, wide = self._lattice.rows, self._lattice.columns
        patches = values.reshape(len(values), high // PATCH, wide // PATCH, PATCH, PATCH)
        return patches.swapaxes(2, 3).reshape(len(values), high, wide)

    def _planes(self, values: Values) -> np.ndarray:
        planes, (rows, columns) = self._in_rows(values(self._first).astype(np.float32)), self.region
        if self._lattice.spacing < 1:
            planes = planes[:, ::2] + planes[:, 1::2]
            planes = (planes[..., ::2] + planes[..., 1::2]) * 0.25
        elif self._lattice.spacing > 1 and planes.size:
            planes = _doubled(_doubled(planes, 2), 1)
        planes = planes[:, : rows.stop - rows.start, : columns.stop - columns.start]
        for rays, y, x, share in self._later:
            planes[:, y, x] += (values(rays) - planes[:, y, x]) * share
        return planes


def clouds_of(
    volumes: Sequence[Volume],
    effect: Effect,
    camera: Camera,
    drawing: Drawing,
    depth: DepthBuffer | None,
    pool: Pool,
) -> list[Cloud]:
    """From the nearest. A fluid needs no light that follows a feeder, since it lights itself."""
    fed, off = feeders(effect.preset), Light(intensity=0.0)
    lights = [off if one.emitter in fed else one for one in effect.preset.lights.values()]
    lamps = lamps_of(effect, drawing.lists, pool, lights, volumes[0].seconds)
    clouds = (Cloud(Sight(volume, camera), depth, lamps, pool) for volume in volumes)
    return sorted(clouds, key=lambda cloud: cloud.sight.distance() * cloud.sight.cell)


def _rough(seen: np.ndarray) -> Any:
    """At twice the size: the pixels between samples that a cubic would get wrong."""
    seen = np.pad(seen, (1, 2), "edge")
    around = seen[1:-1, 2:] + seen[1:-1, :-2] + seen[2:, 1:-1] + seen[:-2, 1:-1]
    bend = abs(around - 4 * seen[1:-1, 1:-1])
    rough = bend[1:, 1:] + bend[1:, :-1] + bend[:-1, 1:] + bend[:-1, :-1] > 4 * ROUGH
    rough = rough.repeat(2, 0).repeat(2, 1)
    rough[::2, ::2] = False
    return rough


def _in_strips(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns that are set, in an order that keeps neighbours together."""
    tall = 2 * PATCH
    strips = np.pad(pixels, ((0, -len(pixels) % tall), (0, 0))).reshape(-1, tall, pixels.shape[1])
    strip, x, y = np.nonzero(strips.swapaxes(1, 2))
    return strip * tall + y, x


def _doubled(planes: np.ndarray, axis: int) -> np.ndarray:
    """With a cubic's value after each sample."""
    padded = np.pad(planes, [(1, 2) if one == axis else (0, 0) for one in range(3)], "edge")
    a, b, c, d = (
        padded.swapaxes(0, axis)[n : n + planes.shape[axis]].swapaxes(0, axis) for n in range(4)
    )
    both = np.stack([b, (b + c) * np.float32(9 / 16) - (a + d) * np.float32(1 / 16)], axis + 1)
    return both.reshape(
        len(planes), *(2 * n if one == axis else n for one, n in enumerate(planes.shape[1:], 1))
    )


@kernel
def dim_splats(
    lattice: Lattice, per_unit: float, rays: Rays, splats: Splats, first: int, last: int
) -> None:
    for row in range(first, last, LANES):
        centre = splats.centre[row]
        x = floor((centre.x - lattice.left) / lattice.spacing + 0.5)
        y = floor((centre.y - lattice.top) / lattice.spacing + 0.5)
        inside = (x >= 0.0) & (x < lattice.columns) & (y >= 0.0) & (y < lattice.rows)
        inside &= splats.across[row] > 0
        if not some(inside):
            continue
        column, line = words(where(inside, x, 0.0)), words(where(inside, y, 0.0))
        patch = (line >> 2) * (lattice.columns // PATCH) + (column >> 2)
        ray = (patch << 4) + ((line & 3) << 2) + (column & 3)
        clear = floats(1.0)
        for number in range(len(BANDS) - 1):
            weight, depth = band(rays, ray, number)
            clear -= weight * smooth(fma(fma(centre.z, -per_unit, -depth), 0.5, 0.5))
        clear = where(inside, maximum(clear, 0.0), 1.0)
        splats.color[row], splats.alpha[row] = splats.color[row] * clear, splats.alpha[row] * clear
