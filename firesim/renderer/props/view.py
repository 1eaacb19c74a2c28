"""Renders the props from one camera, into what each pixel keeps of them.

Triangles are drawn once, into a buffer of their numbers. Then each band of lines is sorted by
material, shaded, lit and averaged. Bounced light and the lens work on the pixels.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from firesim.backend.lanes import LANES
from firesim.backend.threads import Pool
from firesim.renderer.draw.camera import NEAREST_BLUR, Camera
from firesim.renderer.props.direct import Finish, average_samples, light_samples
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
from firesim.renderer.props.shadow_maps import MOST_LAMPS, Lights, Maps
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
    light: Light  # lines of pixels end to end, each padded to whole packets
    shares: Shares
    depth: DepthBuffer
    normals: np.ndarray  # (3, height, width), in the world
    props: np.ndarray  # (height, width): the number of the prop at each pixel, where there is one


def viewed(model: Model, lights: Lights, maps: Maps, setup: Setup, pool: Pool) -> PropView:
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
    pixels, shares = _shaded(model, lights, maps, setup, inverse_depth, owners, pool)
    whose = model.props[owners[::fineness, ::fineness][:, :width]]
    near, far, share = np.empty((3, height, width), np.float32)
    around = outlining(inverse_depth, fineness, camera.lens, camera.scale)
    pool.rows(outline, height, 8, around, inverse_depth.reshape(1, -1), near, far, share)
    del inverse_depth, owners
    normals = pixels.normal.reshape(3, height, stride)[..., :width].astype(np.float16)
    light = _gathered(pixels, stride, setup, pool)
    del pixels  # the largest buffer of all
    depth = DepthBuffer(near, far, share, setup.softness, pool)
    return PropView(light, shares, depth, normals, whose)


def _shaded(
    model: Model,
    lights: Lights,
    maps: Maps,
    setup: Setup,
    inverse_depth: np.ndarray,
    owners: np.ndarray,
    pool: Pool,
) -> tuple[Surfaces, Shares]:
    """The steps that work on samples, a band of lines at a time."""
    fineness, width = setup.fineness, owners.shape[1]
    count, lines = owners.size // fineness**2, max(BAND_SAMPLES // width // fineness, 1) * fineness
    pixels = Surfaces.with_room(count).part(0, count)
    shares = Shares.with_room(count).part(0, count)
    thinning = 1 / setup.fog if setup.fog else 0
    finishes = [
        Finish(metallic=each.metallic, translucence=each.translucence, thinning=thinning)
        for each in MATERIALS.values()
    ]
    band_at = partial(Band, camera=setup.sampled, lens=setup.camera.lens, fineness=fineness)

    def shade_bands(first: int, last: int) -> None:
        hits, samples = Hits.with_room(lines * width), Points.with_room(lines * width)
        surfaces, table = Surfaces.with_room(lines * width), hits.columns.view(np.uint32)
        surfaces.columns[:, 0] = 0  # here and in `parts`, row 0 is a sample that meets nothing
        parts = np.zeros((MOST_LAMPS + 1, len(surfaces)), np.float32)
        for top in range(first * lines, last * lines, lines):
            band, own = band_at(top=top, width=width), slice(top, top + lines)
            ends, ranks = np.zeros(EMPTY + 1, np.int64), np.empty_like(owners[own])
            sort_samples(band, inverse_depth[own], owners[own], model.materials, ends, table, ranks)
            edges = [0, *ends.tolist()]
            interpolate(band, hits.part(0, edges[EMPTY]), model.triangles, model.vertices, samples)
            for index, material in enumerate(MATERIALS.values()):
                if (start := edges[index]) < (stop := edges[index + 1]):
                    met, points = hits.part(start, stop), samples.part(start, stop)
                    material.kernel(points, WHOLE, 0, stop - start)
                    lit = surfaces.part(start + 1, stop + 1), parts[:, start + 1 : stop + 1]
                    light_samples(band, finishes[index], lights, maps, met, points, *lit)
            rows = own.start * width // fineness**2, own.stop * width // fineness**2
            means, ranks = pixels.part(*rows), ranks.reshape(1, -1)
            averaged = means, means.columns, shares.part(*rows)
            average_samples(band, ranks, surfaces.columns, parts, *averaged)

    pool.ranges(shade_bands, -(-len(owners) // lines), 2)
    return pixels, shares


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
