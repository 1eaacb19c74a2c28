"""Looks at a snapshot through a camera: draws its splats, and paints them onto a film."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from firesim.backend.threads import Pool
from firesim.effect.clock import moment
from firesim.effect.compile import NO_SOLIDS, Effect
from firesim.renderer.draw.camera import Camera, Framing, camera
from firesim.renderer.draw.compose import INSTANT, Drawer, Drawing, Marks
from firesim.renderer.film.develop import backdrop
from firesim.renderer.raster.depth import DepthBuffer
from firesim.renderer.raster.film import Film
from firesim.renderer.raster.paint import Painter
from firesim.renderer.raster.splats import Splats
from firesim.renderer.raster.textures import silhouettes, textures, unfiltered
from firesim.sim.schedule import parents_in
from firesim.sim.world import Snapshot

if TYPE_CHECKING:
    from firesim.fluid.history import Volume
    from firesim.renderer.draw.hiding import Hiders


class Workspace:
    """The buffers that one thread reuses from frame to frame."""

    def __init__(self, effect: Effect, pool: Pool) -> None:
        self.effect, self.pool, self.drawer = effect, pool, Drawer(effect, pool)
        self.film = cache(partial(Film.blank, pool=pool))
        self.painter = cache(partial(_painter, effect, pool))
        is_display = effect.preset.image.blend_space == "display"
        self.backdrop = cache(partial(backdrop, display=is_display))
        self.hiders: Hiders | None = None
        if effect.hiders:
            from firesim.renderer.draw import hiding

            self.hiders = hiding.Hiders(effect, pool)


class View(NamedTuple):
    """One snapshot in one framing."""

    workspace: Workspace
    snapshot: Snapshot
    framing: Framing
    volumes: "Callable[[], Sequence[Volume]]" = tuple  # of the fluids, shaped when first wanted

    def reframed(self, framing: Framing) -> "View":
        return self._replace(framing=framing)

    def camera(self, later: float = 0) -> Camera:
        return camera(self.workspace.effect.preset, self.framing, self.snapshot.time + later)

    def splats(self, later: float = 0, only: Collection[str] = ()) -> Drawing:
        """Draws unlit splats of all emitters or of some. They hold until the next drawing.

        `later` carries them on in a straight line, by that many seconds.
        """
        effect, time = self.workspace.effect, self.snapshot.time
        moments = {
            name: moment(effect.sources[name].clock, time, later) for name in only or effect.sources
        }
        solids = NO_SOLIDS if self.collider_depth() else effect.hiding_solids(time + later)
        drawing = self.workspace.drawer.draw(self.snapshot, self.camera(later), moments, solids)
        lights = effect.preset.lights.values()
        if (effect.preset.props or any(light.emitter for light in lights)) and self.volumes():
            from firesim.renderer.smoke.firelight import add_firelight

            add_firelight(drawing, self.volumes(), self.workspace.pool)
        return drawing

    def marks(self, emitter: str) -> Marks:
        return self.workspace.drawer.marks(self.snapshot, self.camera(), emitter)

    def collider_depth(self) -> DepthBuffer | None:
        """Returns the depth buffer of the colliders that hide, if they cut pixel by pixel."""
        hiders = self.workspace.hiders
        return hiders.depth(self.camera(), self.snapshot.time) if hiders else None

    def paint(
        self,
        splats: Splats,
        depth: DepthBuffer | None = None,
        film: Film | None = None,
        *,
        as_data: bool = False,
    ) -> Film:
        """Replaces all that `film` holds. Data is never clipped, and sprites are only shapes."""
        film = film or Film.blank(*self.framing[:2], self.workspace.pool)
        self.workspace.painter(as_data).paint(splats, film, depth)
        return film

    def counts(self) -> dict[str, int]:
        """How many particles are alive, by emitter."""
        sources = self.workspace.effect.sources
        counts = dict.fromkeys(sources, 0)
        for name, source in sources.items():
            now = moment(source.clock, self.snapshot.time)
            for _, particles in self.snapshot.runs.get(source.group, ()):
                _, ages, ends, _ = parents_in(particles, now.step, is_root=False)
                ages += INSTANT - now.back
                counts[name] += int(np.count_nonzero((ages >= 0) & (ages < ends)))
        return counts


def _painter(effect: Effect, pool: Pool, as_data: bool) -> Painter:
    images = textures(silhouettes(effect) if as_data else effect.atlases, unfiltered(effect))
    in_display_space = not as_data and effect.preset.image.blend_space == "display"
    return pool.variant(Painter)(pool, images, in_display_space)
