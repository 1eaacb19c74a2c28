"""Plays a plate beside the simulation, and lays each developed picture into its frame."""

from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from firesim.backend.threads import Pool
from firesim.fields.planes import warp
from firesim.media.footage import Reel, mattes, pictures
from firesim.media.reader import examined
from firesim.preset import Preset
from firesim.renderer.draw.camera import Framing
from firesim.renderer.film.motion_blur import Motion
from firesim.renderer.plate.composite import composite
from firesim.renderer.plate.match import Conditions
from firesim.renderer.plate.placement import Anchor, Extent, Mapping, Placement
from firesim.renderer.plate.sources import Sources
from firesim.renderer.plate.surroundings import Fields, Surroundings
from firesim.scene import resolve

if TYPE_CHECKING:
    from firesim.renderer.plate.veil import Veil
    from firesim.renderer.props.moments import LitProps

ASH = np.array([1.15, 1.0, 0.85])  # the colour of a scorch, beside grey


class PlateMatch(NamedTuple):
    """What was measured of the effect and the plate, to fit one into the other."""

    preset: Preset  # as it was written
    sources: Sources
    extent: Extent
    conditions: Conditions
    surroundings: Surroundings
    photograph: Reel | None  # a plate that does not move, already decoded
    pool: Pool  # of the CPU, whatever renders the effect
    veil: "Veil | None" = None
    is_needed: bool = False  # whether a pass needs the plate, even if no picture shows it

    def player(self) -> "PlatePlayer":
        return PlatePlayer(self)


class PlateFrame(NamedTuple):
    """The plate at one moment, for an output of one size."""

    match: PlateMatch
    time: float
    number: int  # of its frame
    pixels: np.ndarray | None  # None if only the effect is written, with its alpha
    matte: np.ndarray | None  # from 0 to 1: how much of each pixel is in front of the effect
    anchor: Anchor
    framing: Framing  # that puts the effect at its anchor
    mapping: Mapping  # how the composite takes the effect's picture
    motion: Motion | None  # along the track, while the shutter is open
    into: np.ndarray | None  # the frame that it burns through to

    def composited(
        self, effect: np.ndarray, props: "LitProps | None", cast: Fields | None = None
    ) -> np.ndarray:
        """`effect` is premultiplied RGBA in the mapping's framing, of the type that is wanted.

        `cast` takes the place of what the surroundings would work out.
        """
        assert self.pixels is not None
        match, mapping = self.match, self.mapping
        keys, conditions = match.preset.plate, match.conditions
        plate = match.surroundings.scorched(self.pixels, self.matte, self.anchor, self.time)
        cast = cast or match.surroundings.of(plate, effect, props, self.anchor, mapping, self.time)
        return composite(
            plate,
            effect,
            self.matte,
            cast,
            match.pool,
            is_aligned=mapping.framing == self.framing,
            to_effect=warp(mapping.scale, mapping.shift, effect.shape[1]),
            ash=ASH * conditions.tint,
            black=conditions.black * (0 if match.veil else keys.match),
            opacity=keys.opacity,
            grain=conditions.grain * keys.match,
            seed=self.number,  # a photograph's own grain stands still
        )


class PlatePlayer:
    """Reads the plate and its matte, which is quick in order of time. Close it afterwards."""

    def __init__(self, match: PlateMatch) -> None:
        self._match, sources = match, match.sources
        self._placement = cache(partial(Placement, match.preset, sources, match.extent))
        burn, threads = match.preset.burn, match.pool.size
        self._plate = match.photograph or (Reel if burn else pictures)(sources.plate, threads)
        self._second = examined(burn.into) if burn and burn.into else None
        self._into = Reel(self._second, threads) if self._second else None
        self._matte = mattes(sources.holdout, match.pool.size) if sources.holdout else None

    def frame(self, time: float, size: tuple[int, int]) -> PlateFrame:
        match, placement = self._match, self._placement(size)
        sources = match.sources
        number = sources.frame_at(time - resolve(match.preset).warmup)
        index, anchor = min(number, sources.plate.length - 1), placement.anchor(number)
        is_shown = not match.preset.image.transparent or match.preset.burn or match.is_needed
        second = self._second.index_at(max(time, 0), sources.fps) if self._second else 0
        return PlateFrame(
            match,
            time,
            index,
            self._plate.at(index, size) if is_shown else None,
            self._matte.at(number, size) if self._matte else None,
            anchor,
            placement.framing(anchor, size),
            placement.mapping(number),
            placement.motion(number),
            self._into.at(second, size) if self._into else None,
        )

    def close(self) -> None:
        for reel in filter(None, (self._plate, self._matte, self._into)):
            reel.close()
