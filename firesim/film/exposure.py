"""One moment of a world through one camera, and every picture that can be made of it."""

import copy
from functools import cached_property
from typing import Self

import numpy as np

from firesim.draw.appearance import INSTANT
from firesim.draw.camera import Framing, camera, world_origin
from firesim.draw.compose import Drawing
from firesim.effect.clock import Moment, moment
from firesim.film.backdrop import to_linear
from firesim.film.bloom import add_bloom, add_contained_bloom
from firesim.film.darkroom import Darkroom
from firesim.film.develop import Alpha, Process, develop
from firesim.raster.paint import Painter, blank_film
from firesim.raster.splats import ALPHA, COLOR, Splats, X
from firesim.sim.schedule import carriers
from firesim.sim.world import World

GLANCE = 0.002  # seconds between the two drawings that give motion vectors
FAINT = 1e-3  # of full weight; where there is less, motion fades to rest


class Exposure:
    """Nothing is drawn until it is asked for."""

    def __init__(self, darkroom: Darkroom, world: World, time: float, framing: Framing) -> None:
        self._room, self._world, self._time, self.framing = darkroom, world, time, framing
        self._effect, self._size = darkroom.effect, framing[:2]
        self._is_layer = False

    @cached_property
    def particles(self) -> dict[str, int]:
        """How many are alive, by emitter."""
        counts = dict.fromkeys(self._effect.sources, 0)
        for name, source in self._effect.sources.items():
            now = moment(source.clock, self._time)
            for run in self._world.runs(source.group):
                _, ages, ends, _ = carriers(self._world.particles(run), now.step, is_root=False)
                ages += INSTANT - now.back
                counts[name] += int(np.count_nonzero((ages >= 0) & (ages < ends)))
        return counts

    def origin(self) -> tuple[float, float]:
        """Where the world's origin is in the picture."""
        return world_origin(camera(self._effect.preset, self.framing, self._time))

    def picture(self, alpha: Alpha = "opaque", bits: int = 8) -> np.ndarray:
        """sRGB: (height, width, 3), or 4 channels unless it is opaque."""
        room, (width, height) = self._room, self._size
        process = Process(
            width=width,
            height=height,
            exposure=room.image.exposure,
            filmic=room.image.tone == "filmic",
            display=room.display,
            straight=alpha == "straight",
            channels=3 if alpha == "opaque" else 4,
            depth=bits // 8,
        )
        behind = room.backdrop(width, height, black=alpha != "opaque" or self._is_layer)
        return develop(process, self._film, behind, room.pool)

    def linear(self, transparent: bool) -> np.ndarray:
        """Premultiplied float32 light, after exposure and bloom and before the tone curve."""
        room, (width, height) = self._room, self._size
        pixels = room.pool.fetch(self._film[:, :height, :width].transpose(1, 2, 0).copy())
        light = pixels[..., :3]
        light *= room.image.exposure
        if not transparent:
            behind = room.backdrop(width, height, self._is_layer).reshape(height, 3, -1)
            behind = behind.transpose(0, 2, 1)
            light += (1 - pixels[..., 3:]) * (behind if behind.shape[1] == width else behind[:, :1])
        if room.display:
            light[:] = to_linear(light.clip(0, 1))
        return pixels if transparent else light.copy()

    def layer(self, name: str) -> Self:
        """The same moment over black, with only the "emission" or only the "smoke".

        Their light adds up to the whole. The smoke has all the coverage, and dims the emission.
        """
        drawing = self._drawn()
        for source in self._effect.sources.values():
            if source.look.covers and not source.look.lit and not source.look.temperature.active:
                drawing.sketches[source.name].splats.values[COLOR:ALPHA] = 0
        film = self._bloomed(self._painted(self._room.painter, drawing.splats))
        film[3] = 0
        layer = copy.copy(self)
        vars(layer)["_film"] = film if name == "emission" else np.maximum(self._film - film, 0)
        layer._is_layer = True
        return layer

    def mask(self, emitter: str) -> np.ndarray:
        """From 0 to 1: how much of each pixel is this emitter's, after what covers it."""
        drawing = self._drawn()
        own, covers = (
            drawing.sketches[emitter].splats.values,
            self._effect.sources[emitter].look.covers,
        )
        weights = self._weights(own)
        drawing.splats.values[COLOR:ALPHA] = 0
        own[COLOR] = weights
        total = self._cropped(self._painted(self._room.tracer, drawing.splats)[0])
        shares: np.ndarray = (
            total.clip(0, 1) if covers else total * (total + 1) / (total * (total + 1) + 1)
        )
        return self._room.pool.fetch(shares)

    def bounds(self, emitter: str) -> tuple[int, int, int, int] | None:
        """(left, top, right, bottom) around what shows of an emitter, without its strays."""
        from firesim.film.fitting import visible_box

        return visible_box(self.mask(emitter))

    def motion(self, seconds: float) -> np.ndarray:
        """(height, width, 2): how many pixels what shows will move right and down in `seconds`."""
        later = self._drawn(GLANCE).splats.values[X : X + 2].copy()
        splats = self._drawn().splats
        with np.errstate(all="ignore"):  # rows that draw nothing may hold anything
            weights = self._weights(splats.values)
            shifts = (later - splats.values[X : X + 2]) * (weights * (seconds / GLANCE))
        splats.values[COLOR : COLOR + 2] = np.nan_to_num(shifts, posinf=0, neginf=0)
        splats.values[COLOR + 2] = weights
        right, down, weight, _ = self._cropped(self._painted(self._room.tracer, splats))
        with np.errstate(all="ignore"):  # a particle that was flung far away overflows the sums
            vectors = np.stack([right, down], axis=2) / np.maximum(weight, FAINT)[..., None]
        return self._room.pool.fetch(np.nan_to_num(vectors, posinf=0, neginf=0))

    @cached_property
    def _film(self) -> np.ndarray:
        room, drawing = self._room, self._drawn()
        if any(source.look.lit for source in self._effect.sources.values()):
            from firesim.draw.lighting import light

            light(self._effect, drawing.sketches, room.pool)
        film = room.film(*self._size)
        room.painter.paint(drawing.splats, film)
        return self._bloomed(film)

    def _drawn(self, later: float = 0) -> Drawing:
        """`later` carries everything on in a straight line, without a step."""
        moments = {}
        for name, source in self._effect.sources.items():
            now = moment(source.clock, self._time)
            moments[name] = Moment(step=now.step, back=now.back - later / now.tick, tick=now.tick)
        view = camera(self._effect.preset, self.framing, self._time + later)
        return self._room.easel.draw(self._world, view, moments)

    def _weights(self, values: np.ndarray) -> np.ndarray:
        """How much each splat shows: its opacity, or else the light that it adds."""
        light: np.ndarray = values[COLOR:ALPHA].max(axis=0) * np.float32(self._room.image.exposure)
        return np.where(values[ALPHA] > 0, values[ALPHA], light)

    def _painted(self, painter: Painter, splats: Splats) -> np.ndarray:
        film = self._room.pool.variant(blank_film)(*self._size)
        painter.paint(splats, film)
        return film

    def _bloomed(self, film: np.ndarray) -> np.ndarray:
        image = self._room.image
        if image.bloom:
            sigma = image.bloom_radius * image.height * self.framing.zoom
            add = add_contained_bloom if self.framing.contained else add_bloom
            add(self._cropped(film[:3]), image.bloom, sigma, self._room.pool)
        return film

    def _cropped(self, planes: np.ndarray) -> np.ndarray:
        return planes[..., : self.framing.height, : self.framing.width]
