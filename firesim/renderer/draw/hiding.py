"""Builds a depth buffer from the colliders that hide, to cut large dots pixel by pixel.

A small splat is simply faded by what `visibility` says of its centre. The buffer holds what it
says along each pixel's line of sight, so both ways give the same soft edge.
"""

from functools import lru_cache, partial

import numpy as np

from firesim.backend.arguments import Columns
from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, floats, lane_numbers, some, store, where
from firesim.backend.threads import Pool
from firesim.effect.compile import Effect
from firesim.maths.solids import Solids
from firesim.renderer.draw.camera import NEAR, Camera, on_sight_line, visibility
from firesim.renderer.raster.depth import NOTHING, DepthBuffer

LARGE = 4  # softnesses across; a smaller dot looks much the same faded as cut
REACH = 16.0  # picture heights before and behind the camera's target, where hiding may begin
HALVINGS = 18
GRAZING = 0.05  # the sine of the lowest angle at which a plane's edge keeps its softness
EDGE_ON = 1e-6


@kernel
def trace_hiders(camera: Camera, solids: Solids, found: Columns, first: int, last: int) -> None:
    """For each pixel, the share that is hidden far away, and the depth where half of that is."""
    width, reach = camera.canvas.width, np.float32(camera.canvas.height) * REACH / camera.scale
    closest = min(reach, (1.0 - 5.0 * NEAR) / max(camera.inverse_depth, 1e-30))
    for pixel in range(first, last, LANES):
        down, across = divmod(pixel, width)
        x, y = floats(lane_numbers() + across) + 0.5, floats(down) + 0.5
        while some(x > width):
            x, y = where(x > width, x - width, x), where(x > width, y + 1.0, y)
        near, far = floats(closest), floats(-reach)
        share = 1.0 - visibility(camera, solids, on_sight_line(camera, x, y, far))
        for _ in range(HALVINGS if some(share > 0.0) else 0):
            middle = (near + far) * 0.5
            seen = visibility(camera, solids, on_sight_line(camera, x, y, middle))
            is_hidden = 1.0 - seen > share * 0.5
            near, far = where(is_hidden, near, middle), where(is_hidden, middle, far)
        store(found, 0, pixel, share)
        store(found, 1, pixel, where(share > 0.0, near, NOTHING))


def among(hiders: DepthBuffer, props: DepthBuffer, pool: Pool) -> DepthBuffer:
    """Merges two depth buffers, keeping the two surfaces that hide most at each pixel."""
    in_front = hiders.near > props.near
    behind_hider = np.where(props.share > 0.5, props.near, props.far)
    behind_prop = np.where(hiders.share > 0.5, np.maximum(hiders.near, props.far), props.far)
    near, far, share = np.where(
        in_front, (hiders.near, behind_hider, hiders.share), (props.near, behind_prop, props.share)
    )
    return DepthBuffer(near, far, share, props.softness, pool)


class Hiders:
    """Keeps the buffer for as long as the camera and the colliders are still."""

    def __init__(self, effect: Effect, pool: Pool) -> None:
        self._effect, self._pool = effect, pool
        sizes = (
            span.high * one.look.placing.axes[2]
            for one in effect.sources.values()
            for span in (one.emitter.size.start, one.emitter.size.end)
            if span and "dot" in one.kinds
        )
        self._largest = np.inf if effect.scene.fluids else max(sizes, default=0)
        self._kept: tuple[bytes, DepthBuffer] | None = None
        self.among = lru_cache(1)(partial(among, pool=pool))

    def depth(self, camera: Camera, seconds: float) -> DepthBuffer | None:
        """Returns the buffer, or None if fading each splat is enough or a buffer cannot work."""
        solids = self._effect.hiding_solids(seconds)
        if self._largest <= LARGE * min(solid.softness for solid in solids.each):
            return None
        eye = np.multiply(camera.back, 1 / (camera.inverse_depth or 1e-30)) + camera.target
        planes = [solid for solid in solids.each if solid.is_plane]
        sines = [
            np.dot(eye - one.centre, one.up) / np.linalg.norm(eye - one.centre) for one in planes
        ]
        if min(sines, default=0) < -EDGE_ON:  # from within a plane, what is nearer is hidden
            return None
        key = camera.array.tobytes() + solids.array.tobytes()
        if not self._kept or self._kept[0] != key:
            pool, size = self._pool, (camera.canvas.height, camera.canvas.width)
            found = pool.arrays.empty((2, size[0] * size[1]), np.float32)
            pool.rows(trace_hiders, found.shape[1], 4096, camera, solids, found)
            share, near = pool.fetch(found).reshape(2, *size)
            slant = max(min(sines, default=1), GRAZING)
            softness = max(solid.softness for solid in solids.each) / slant
            self._kept = key, DepthBuffer(near, np.full_like(near, NOTHING), share, softness, pool)
        return self._kept[1]
