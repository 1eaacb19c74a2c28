"""Keeps a run's props from one frame to the next, and does again only what has changed.

The model depends on the picture's scale; the shadow maps also on where props and lights are; the
view also on the camera. With all those still, a frame only weighs the view by the lamps' powers.
"""

import math
import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

from firesim.backend.threads import Pool
from firesim.effect.look import working
from firesim.effect.solids import PlacedProp
from firesim.maths.elementary import frame
from firesim.preset import Preset
from firesim.preset.values import Keyframes
from firesim.renderer.draw.camera import Camera, Framing, camera
from firesim.renderer.draw.lighting import DAYLIGHT
from firesim.renderer.props.model import modelled, posed
from firesim.renderer.props.shadow_maps import MOST_SUNS, SUN_TEXELS, Lamp, Lights, Sun, shadow_maps
from firesim.renderer.props.view import PropView, Setup, viewed
from firesim.renderer.raster.splats import Canvas
from firesim.scene import Scene

T = TypeVar("T")
PITCH = {"prepass": 8.0, "draft": 4.5, "normal": 3.0, "high": 1.8}  # pixels between vertices
COARSEST_ZOOM = 0.6  # a coarser model loses its crevices, and so comes out too bright
FINEST_ZOOM = 2.0  # beyond it relief is left to the shading, and the model grows no larger
MOST_SAMPLED = {"normal": 2_200_000, "high": 9_000_000}  # pixels that get four samples each
SUN_SPAN = 2.6  # of the picture's longer side: how far a sun's shadows reach


class Stage:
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
    ) -> Setup:
        width, height, zoom = framing[:3]
        fineness = 2 if width * height <= MOST_SAMPLED.get(self._quality, 0) else 1
        fine = framing._replace(
            width=width * fineness, height=height * fineness, zoom=zoom * fineness
        )
        view, sampled = (camera(preset, each, seconds) for each in (framing, fine))
        softness = min(each.prop.softness * _largest_scale(each) for each in self._props)
        return Setup(view, sampled, fineness, sky, preset.image.fog, softness)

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
