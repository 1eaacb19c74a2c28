"""Defines how kinds of particle and their systems are declared. `firesim.systems` lists them."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from firesim.backend.kernel import Kernel
from firesim.ecs import Rule
from firesim.effect.forces import Dynamics
from firesim.maths.random import Stream
from firesim.preset.emitter import Emitter
from firesim.preset.schema import Preset


class Baking(NamedTuple):
    """What a kind's record is made from."""

    name: str
    emitter: Emitter
    preset: Preset
    period: float | None  # of the loop
    dynamics: Dynamics
    atlas: np.ndarray | None

    def stream(self, purpose: str) -> Stream:
        """Starts a random stream. The purpose seeds it, so to rename one changes every picture."""
        return Stream(self.preset.seed, f"{purpose}.{self.name}")


class Kind(NamedTuple):
    """What being a dot, a trail, a sheet or a puff adds to one emitter's particles."""

    record: Any  # the first argument of the kind's kernels
    components: tuple[str, ...] = ()
    splats: int = 1  # of one particle, next to each other in the draw list
    layers: int = 1  # times that all the emitter's particles are drawn, one time after another
    cost: int = 1  # of one particle, against the limit on their number
    in_rows: bool = False  # whether a birth fills every spawn point


class System(NamedTuple):
    """A kernel, which runs on every run of particles that meets the rule."""

    tag: str  # the manager gives it to them
    rule: Rule
    kernel: Kernel[...]
    grain: int  # the fewest rows that are worth handing to a thread
    kind: str = ""  # whose record it takes

    def records(self, kinds: Mapping[str, Kind]) -> tuple[Any, ...]:
        return (kinds[self.kind].record,) if self.kind else ()


class Systems(NamedTuple):
    kinds: Mapping[str, Callable[[Baking], Kind | None]]  # None for an emitter of another kind
    spawn: tuple[System, ...]
    move: tuple[System, ...]
    draw: tuple[System, ...]
