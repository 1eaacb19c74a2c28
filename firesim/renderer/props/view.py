"""Renders the props from one camera, into what each pixel keeps of them.

Triangles are drawn once, into a buffer of their numbers. Then each band of lines is sorted by
material, shaded, lit and averaged. Bounced light and the lens work on the pixels.
"""

from typing import NamedTuple

import numpy as np

from firesim.backend.lanes import LANES
from firesim.backend.threads import Pool
from firesim.renderer.draw.camera import NEAREST_BLUR, Camera
from firesim.renderer.props.direct import Finish, Maps, average_samples, light_samples
from firesim.renderer.props.layers import Light, Shares, Surfaces
from firesim.renderer.props.materials import MATERIALS
from firesim.renderer.props.model import EMPTY, Model
from firesim.renderer.props.outlines import outline, outlining
from firesim.renderer.props.points import WHOLE, Points
from firesim.renderer.props.samples import Band, Hits, interpolate, sort_samples
from firesim.renderer.props.screen_space import (
    Surroundings,
    bounce,
    defocus,
    disc_taps,
    spiral_taps,
)
from firesim.renderer.props.shadow_maps import MOST_LAMPS, Lights
from firesim.renderer.props.triangles import NOTHING, Projected, draw_triangles, project_vertices
from firesim.renderer.raster.depth import DepthBuffer

BAND_SAMPLES = 1 << 15
GAPS_SHOW, FILLING = 10, 0.22  # from that blur, a smaller one first fills in between the taps
GRAIN = 1 << 13  # pixels or vertices


class Setup(NamedTuple):
    """All that a view depends on, beside the model and the lights."""

    camera: Camera
    sampled: Camera  # the same view, with a pixel to each sample
    fineness: int
    sky: tuple[float, ...]
    fog: float
    softness: float


class PropView(NamedTuple):
    light: Light  # rows of `stride` pixels, end to end
    shares: Shares
    stride: int
    depth: DepthBuffer
    normals: np.ndarray  # (3, height, width), in the world
    props: np.ndarray  # (height, width): the number of the prop at each pixel, where there is one


def viewed(model: Model, lights: Lights, maps: Maps, setup: Setup, pool: Pool) -> PropView:
    pixels, shares, depths, whose = _shaded(model, lights, maps, setup, pool)
    height, width = whose.shape
    stride = len(pixels) // height
    normals = pixels.normal.reshape(3, height, stride)[..., :width].astype(np.float16)
    light = _gathered(pixels, stride, setup, pool)
    del pixels  # the largest buffer of all
    return PropView(
        light, shares, stride, DepthBuffer(*depths, setup.softness, pool), normals, whose
    )


def _shaded(
    model: Model, lights: Lights, maps: Maps, setup: Setup, pool: Pool
) -> tuple[Surfaces, Shares, tuple[np.ndarray, np.ndarray, np.ndarray], np.ndarray]:
    """The steps that work on samples. Also gives the depths, and each pixel's prop."""
    camera, fineness = setup.camera, setup.fineness
    width, height = camera.canvas.width, camera.canvas.height
    stride = width + -width % LANES
    inverse_depth = np.full((height * fineness, stride * fineness), NOTHING, np.float32)
    owners = np.zeros(inverse_depth.shape, np.uint32)
    projected = Projected.with_room(len(model.vertices))
    pool.rows(
        project_vertices, len(model.vertices), GRAIN, setup.sampled, model.vertices, projected
    )
    draw = draw_triangles.over_rows(model.triangles, projected, np.inf, inverse_depth, owners)
    # Each thread reads every triangle. Most are low in the picture, so lower strips are thinner.
    edges = (
        (np.linspace(0, 1, min(pool.size, 4) + 1) ** 0.55 * len(inverse_depth)).astype(int).tolist()
    )
    pool.each(lambda part: draw(edges[part], edges[part + 1]), range(len(edges) - 1))

    count = stride * height
    pixels = Surfaces.with_room(count).part(0, count)
    shares = Shares.with_room(count).part(0, count)
    lines = max(BAND_SAMPLES // (stride * fineness**2), 1)

    def shade_bands(first: int, last: int) -> None:
        shader = _Shader(model, lights, maps, setup, lines * stride * fineness**2)
        for top in range(first * lines, last * lines, lines):
            own = top * stride, (top + lines) * stride
            band = slice(top * fineness, (top + lines) * fineness)
            shader.shade(
                inverse_depth[band], owners[band], band.start, pixels.part(*own), shares.part(*own)
            )

    pool.ranges(shade_bands, -(-height // lines), 2)

    near, far, share = np.empty((3, height, width), np.float32)
    around = outlining(inverse_depth, fineness, camera.lens, camera.scale)
    pool.rows(outline, height, 8, around, inverse_depth.reshape(1, -1), near, far, share)
    return (
        pixels,
        shares,
        (near, far, share),
        model.props[owners[::fineness, ::fineness][:, :width]],
    )


def _gathered(pixels: Surfaces, stride: int, setup: Setup, pool: Pool) -> Light:
    """The steps in which a pixel reads its neighbours."""
    camera, count = setup.camera, len(pixels)
    around = Surroundings(
        sky=setup.sky,
        width=stride,
        scale=camera.scale,
        inverse_depth=camera.inverse_depth,
        taps=spiral_taps(camera.canvas.height),
    )
    light = Light.with_room(count).part(0, count)
    pool.rows(bounce, count, GRAIN, around, pixels, light)
    if camera.lens.blur:
        soft = Light(pixels.storage[: Light.width]).part(0, count)  # whose own light is spent
        taps = disc_taps(camera.lens.blur * NEAREST_BLUR)
        if camera.lens.blur > GAPS_SHOW:
            pool.rows(defocus, count, GRAIN, taps, FILLING, stride, pixels, light, soft)
            light.columns[:] = soft.columns
        pool.rows(defocus, count, GRAIN, taps, 1.0, stride, pixels, light, soft)
        light.columns[:] = soft.columns
    return light


class _Shader:
    """One thread's buffers. Row 0 of `surfaces` and `parts` is a sample that meets nothing."""

    def __init__(self, model: Model, lights: Lights, maps: Maps, setup: Setup, room: int) -> None:
        self._model, self._lit_by, self._setup = model, (lights, maps), setup
        self._hits, self._samples = Hits.with_room(room), Points.with_room(room)
        self._surfaces = Surfaces.with_room(room)
        self._surfaces.columns[:, 0] = 0
        self._parts = np.zeros((MOST_LAMPS + 1, len(self._surfaces)), np.float32)
        thinning = 1 / setup.fog if setup.fog else 0
        self._finishes = [
            Finish(metallic=each.metallic, translucence=each.translucence, thinning=thinning)
            for each in MATERIALS.values()
        ]

    def shade(
        self,
        inverse_depth: np.ndarray,
        owners: np.ndarray,
        top: int,
        pixels: Surfaces,
        shares: Shares,
    ) -> None:
        model, setup = self._model, self._setup
        band = Band(
            camera=setup.sampled,
            lens=setup.camera.lens,
            fineness=setup.fineness,
            top=top,
            width=owners.shape[1],
        )
        ends, ranks = np.zeros(EMPTY + 1, np.int64), np.empty_like(owners)
        table = self._hits.columns.view(np.uint32)
        sort_samples(band, inverse_depth, owners, model.materials, ends, table, ranks)
        edges = [0, *ends.tolist()]
        hits = self._hits.part(0, edges[EMPTY])
        interpolate(band, hits, model.triangles, model.vertices, self._samples)
        for material, finish, start, stop in zip(
            MATERIALS.values(), self._finishes, edges, edges[1:], strict=False
        ):
            if start < stop:
                samples = self._samples.part(start, stop)
                material.kernel(samples, WHOLE, 0, stop - start)
                lit = self._surfaces.part(start + 1, stop + 1), self._parts[:, start + 1 : stop + 1]
                light_samples(band, finish, *self._lit_by, hits.part(start, stop), samples, *lit)
        average_samples(
            band,
            ranks.reshape(1, -1),
            self._surfaces.columns,
            self._parts,
            pixels,
            pixels.columns,
            shares,
        )
