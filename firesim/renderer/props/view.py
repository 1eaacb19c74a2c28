"""Renders the props from one camera, into what each pixel keeps of them.

Triangles are drawn once, into a buffer of their numbers. Then each band of lines is sorted by
material, shaded, lit and averaged. Bounced light and the lens work on the pixels.
"""

import math
import threading
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from firesim.backend.lanes import LANES
from firesim.backend.threads import Pool
from firesim.effect.look import working
from firesim.effect.solids import PlacedProp
from firesim.maths.vector import frame
from firesim.preset import Preset
from firesim.preset.values import Keyframes
from firesim.renderer.draw.camera import NEAREST_BLUR, Camera, Framing, camera
from firesim.renderer.draw.lighting import DAYLIGHT
from firesim.renderer.props.materials import MATERIALS
from firesim.renderer.props.model import (
    EMPTY,
    NOTHING,
    Model,
    Projected,
    draw_triangles,
    modelled,
    posed,
    project_vertices,
)
from firesim.renderer.props.points import WHOLE, Light, Points, Shares, Surfaces
from firesim.renderer.props.samples import (
    Band,
    Finish,
    Hits,
    average_samples,
    interpolate,
    light_samples,
    sort_samples,
)
from firesim.renderer.props.screen_space import (
    Surroundings,
    bounce,
    defocus,
    disc_taps,
    outline,
    outlining,
    spiral_taps,
)
from firesim.renderer.props.shadow_maps import (
    MOST_LAMPS,
    MOST_SUNS,
    SUN_TEXELS,
    Lamp,
    Lights,
    Maps,
    Sun,
    shadow_maps,
)
from firesim.renderer.raster.depth import DepthBuffer
from firesim.renderer.raster.splats import Canvas
from firesim.scene import Scene

BAND_SAMPLES = 1 << 15
GAPS_SHOW, FILLING = 10, 0.22  # from that blur, a smaller one first fills in between the taps
GRAIN = 1 << 13  # pixels or vertices

T = TypeVar("T")
PITCH = {"prepass": 8.0, "draft": 4.5, "normal": 3.0, "high": 1.8}  # pixels between vertices
COARSEST_ZOOM = 0.6  # a coarser model loses its crevices, and so comes out too bright
FINEST_ZOOM = 2.0  # beyond it relief is left to the shading, and the model grows no larger
MOST_SAMPLED = {"normal": 2_200_000, "high": 9_000_000}  # pixels that get four samples each
SUN_SPAN = 2.6  # of the picture's longer side: how far a sun's shadows reach


class ViewSetup(NamedTuple):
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


def viewed(model: Model, lights: Lights, maps: Maps, setup: ViewSetup, pool: Pool) -> PropView:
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
    setup: ViewSetup,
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


def _gathered(pixels: Surfaces, stride: int, setup: ViewSetup, pool: Pool) -> Light:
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


class Stage:
    """Keeps a run's props from one frame to the next, and does again only what has changed.

    The model depends on the picture's scale; the shadow maps also on where props and lights are;
    the view also on the camera. With all those still, a frame only weighs the view by the lamps'
    powers.
    """

    def __init__(
        self, scene: Scene, props: Sequence[PlacedProp], pool: Pool, quality: str | None = None
    ) -> None:
        self._quality = quality or scene.preset.quality
        self._scene, self._props, self._pool = scene, props, pool
        self._kept: dict[str, dict[Hashable, Any]] = {}
        self._lock = threading.Lock()  # frames that are rendered side by side share one stage

    def view(
        self, seconds: float, framing: Framing, lamps: Sequence[Lamp], kept: int = 1
    ) -> PropView:
        """The last views that were asked for are `kept`, this one included."""
        preset, scene, pool = self._scene.at(seconds), self._scene, self._pool
        zoom = min(max(framing.zoom, COARSEST_ZOOM), FINEST_ZOOM)
        pitch = PITCH[self._quality] / scene.preset.camera.scale / zoom
        pitches = [pitch / _largest_scale(prop) for prop in self._props]
        model = self._keep("model", pitch, lambda: modelled(self._props, pitches, pool))
        poses = tuple(prop.part.placement.at(seconds) for prop in self._props)
        model = self._keep("poses", (pitch, poses), lambda: posed(model, poses))

        sky, suns = _daylight(preset, scene.preset)
        lights = Lights(lamp_count=len(lamps), lamps=list(lamps), sun_count=len(suns), suns=suns)
        cast = (
            pitch,
            poses,
            *(one.array.tobytes() for one in (*lamps, *(sun.camera for sun in suns))),
        )
        maps = self._keep("maps", cast, lambda: shadow_maps(model, lamps, suns, pool))

        setup = self._setup(preset, framing, seconds, sky)
        seen = cast, lights.array.tobytes(), setup.camera.array.tobytes(), sky
        return self._keep("view", seen, lambda: viewed(model, lights, maps, setup, pool), kept)

    def light_on_open_ground(self, seconds: float) -> float:
        """Of the sky and the suns, summed over the channels."""
        sky, suns = _daylight(self._scene.at(seconds), self._scene.preset)
        return float(sum(sky) + sum(sum(sun.color) * max(sun.camera.back[1], 0) for sun in suns))

    def _setup(
        self, preset: Preset, framing: Framing, seconds: float, sky: tuple[float, ...]
    ) -> ViewSetup:
        width, height, zoom = framing[:3]
        fineness = 2 if width * height <= MOST_SAMPLED.get(self._quality, 0) else 1
        fine = framing._replace(
            width=width * fineness, height=height * fineness, zoom=zoom * fineness
        )
        view, sampled = (camera(preset, each, seconds) for each in (framing, fine))
        softness = min(each.prop.softness * _largest_scale(each) for each in self._props)
        return ViewSetup(view, sampled, fineness, sky, preset.image.fog, softness)

    def _keep(self, name: str, key: Hashable, make: Callable[[], T], most: int = 1) -> T:
        with self._lock:
            kept: dict[Hashable, T] = self._kept.setdefault(name, {})
            while key not in kept and len(kept) >= most:
                del kept[next(iter(kept))]  # first, so that no more are ever held
            kept[key] = kept.pop(key) if key in kept else make()
            return kept[key]


def _largest_scale(prop: PlacedProp) -> float:
    scales = (link.scale for link in prop.part.placement.links)
    return max(
        math.prod(one.typical if isinstance(one, Keyframes) else one for one in scales), 1e-6
    )


def _daylight(preset: Preset, unkeyed: Preset) -> tuple[tuple[float, ...], list[Sun]]:
    """The sum of the ambient lights, and a sun for each that has a direction."""
    sky, suns = np.zeros(3), []
    span = SUN_SPAN * max(preset.image.width, preset.image.height) / unkeyed.camera.scale
    for light in preset.lights.values() or DAYLIGHT:
        color = np.multiply(working(light.color, display=False)[:3], light.intensity)
        if light.emitter or not color.any():
            continue
        if light.direction is None:
            sky += color
            continue
        right, back, down = frame(light.direction)
        view = Camera(
            canvas=Canvas(width=SUN_TEXELS, height=SUN_TEXELS),
            target=unkeyed.camera.target,
            right=right,
            up=-down,
            back=back,
            scale=SUN_TEXELS / span,
            x=SUN_TEXELS / 2,
            y=SUN_TEXELS / 2,
        )
        suns.append(Sun(color=color, camera=view))
    return tuple(sky.tolist()), suns[:MOST_SUNS]
