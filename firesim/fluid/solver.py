"""Steps the gas of one fluid: feed, accelerate, project, advect.

Only a window of the box is solved. It grows to keep a margin of clean air around the smoke.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from firesim.backend.kernel import Kernel, kernel
from firesim.backend.lanes import LANES, fma, from_bits, minimum, read, sqrt, words, write
from firesim.backend.threads import Pool
from firesim.fluid import physics
from firesim.fluid.feed import Blobs, bounds_of, feed
from firesim.fluid.grids import (
    GRAIN,
    Fields,
    Shape,
    Space,
    Window,
    as_cells,
    blurred,
    cell_count,
    move_into,
    place_of,
    read3,
    transformed,
    write3,
)
from firesim.fluid.noise import tile
from firesim.fluid.physics import DUST, FIELD_COUNT, GLOW, SOOT, Physics, Wind, wind_at
from firesim.maths.random import Stream
from firesim.maths.solids import Solids
from firesim.preset.values import value_at
from firesim.scene import Part
from firesim.scene.fluid import BLOCK, Grid

MARGIN = 5  # cells of clean air around the smoke
FAINT = 0.004  # mean smoke in a coarse cell that counts as some
COARSE = 4  # cells along a side of a coarse one
CONFINEMENT, STIRRING = 0.028, 0.06  # at a `turbulence` of 1
STIRRING_PACE = np.array([0.013, -0.026, 0.009])  # tiles a step
WIND_HEIGHT = 0.4  # of the box, from which the wind blows in full
# Among solids there are several projections. Turning back what leaked into them hastens its end.
REBOUNDS = 0.0, 1.6, 0.6
# A packed step keeps the square roots of soot, dust and glow, in ten bits each.
LEVELS, MOST_KEPT = 1023.0, 4.0


class State(NamedTuple):
    """All that the next step needs."""

    step: int
    window: Window
    gas: np.ndarray
    smoke: Window | None  # what holds any


class Packed(NamedTuple):
    """All that a picture or a particle needs of one step, in about a twentieth of the room."""

    window: Window
    smoke: Window | None
    held: np.ndarray  # a bit for each cell of the window: whether it holds anything
    words: np.ndarray  # a word for each that does
    air: np.ndarray  # coarse cells of the window: velocity with the wind, and smoke

    def seen(self, pool: Pool) -> Any:
        """The words, as one field of the window."""
        field = pool.arrays.zeros(8 * len(self.held), np.uint32)
        field[np.unpackbits(self.held).view(bool)] = self.words
        return field.view(np.float32).reshape(1, *self.window.shape)


class Solver:
    def __init__(
        self, part: Part, grid: Grid, solids: Solids, sources: Callable[[int], Blobs], pool: Pool
    ) -> None:
        """`sources` gives what is fed in at a step."""
        self.part, self.grid, self.solids, self.pool = part, grid, solids, pool
        self._sources, self._fluid = sources, part.preset.fluid
        stream = Stream(part.preset.seed, "fluid")
        self._noise_origin = np.array([stream.between() for _ in range(3)])
        # Room for the whole box costs no memory until it is touched.
        size = FIELD_COUNT * math.prod(grid.shape)
        self._rooms = [pool.arrays.empty(size, np.float32) for _ in range(3)]
        self.restore(None)

    def restore(self, state: State | None) -> None:
        """To a state that was copied earlier, or to the start."""
        nothing = Window((0, 0, 0), (0, 0, 0)), self._rooms[0][:0].reshape(FIELD_COUNT, 0, 0, 0)
        state = state or State(self.grid.first - 1, *nothing, None)
        self.step, self._window, self._gas, self._smoke = state
        self._move_to(self._window)

    def state(self) -> State:
        return State(self.step, self._window, self._gas.copy(), self._smoke)

    def advance(self) -> Packed | None:
        """Takes one step. There is nothing to pack until something has been fed."""
        self.step += 1
        blobs, wind = self._sources(self.step), self._wind()
        self._make_room(bounds_of(blobs))
        if not self._gas.size:
            return None
        forces = self._physics()
        self._feed(blobs, forces, wind)
        vorticity = self._room(1, 4)
        self._run(physics.measure_vorticity, self._gas, vorticity)
        self._run(physics.accelerate, forces, tile().swirls, vorticity, self._gas)
        for rebound in REBOUNDS if self._solid is not None else REBOUNDS[:1]:
            self._clear_solids(wind, rebound)
            self.project(self._fluid.expansion * (1 / forces.fuel_left - 1))
        self._clear_solids(wind)
        stages = self._gas, self._room(1), self._room(2), self._gas
        for axis in range(3):
            self._run(physics.advect, self._gas, wind, axis, 1.0, *stages[axis : axis + 2])
        self._clear_solids(wind)
        return self._packed(wind)

    def project(self, swelling: float) -> None:
        """Takes from the velocity the gradient of the pressure that cancels its divergence.

        Sine waves along x and z leave a separate, exact equation for each column.
        """
        pool, gas, (_, _, wide, deep) = self.pool, self._gas, self._gas.shape
        one, other = self._room(1, 1), self._room(2, 1)
        (across, x_values), (along, z_values) = _sine_waves(wide), _sine_waves(deep)
        self._run(physics.measure_divergence, gas, swelling, one)
        transformed(transformed(one, 2, along, pool, other), 1, across, pool, one)
        eigenvalues = np.add.outer(x_values, z_values)
        pool.rows(physics.solve_columns, wide * deep, 16 * LANES, eigenvalues, one, other)
        transformed(transformed(one, 1, across, pool, other), 2, along, pool, one)
        self._run(physics.subtract_gradient, one, gas)

    def _physics(self) -> Physics:
        fluid, grid = self._fluid, self.grid
        return Physics(
            corner=self._window.corner,
            lift=fluid.buoyancy / (grid.cell * grid.rate**2),
            confinement=CONFINEMENT * math.sqrt(fluid.turbulence),
            stirring=STIRRING * fluid.turbulence,
            stirred_from=(self._noise_origin + self.step * STIRRING_PACE) % 1,
            fuel_left=max(math.exp(-1 / (fluid.burn * grid.rate)), 0.7),
            glow_left=math.exp(-1 / (fluid.glow * grid.rate)),
            smoke_left=math.exp(-1 / (fluid.fade * grid.rate)),
        )

    def _wind(self) -> Wind:
        grid, seconds = self.grid, self.step / self.grid.rate
        own, breeze = (value_at(w, seconds) for w in (self._fluid.value_of("wind"), self.part.wind))
        velocity = np.add(own, breeze.scaled(grid.breeze)) / (grid.cell * grid.rate)
        return Wind(velocity=velocity, height=WIND_HEIGHT * grid.shape[0])

    def _feed(self, blobs: Blobs, forces: Physics, wind: Wind) -> None:
        low, shape = self._window.low * 2, self._window.shape
        bounds = np.ascontiguousarray(np.clip(bounds_of(blobs) - low, 0, shape * 2), np.int64)
        if len(blobs):
            given = forces, wind, tile().swirls, blobs.storage, bounds, self._gas
            self.pool.rows(feed, shape[0], LANES - 1, *given)

    def _make_room(self, bounds: np.ndarray) -> None:
        box = self.grid.shape
        bounds = bounds[((bounds[:, 3:] > 0) & (bounds[:, :3] < box)).all(axis=1)]
        if self._smoke:
            bounds = np.vstack([bounds, self._smoke.low + self._smoke.high])
        if len(bounds):
            low, high = bounds[:, :3].min(axis=0) - MARGIN, bounds[:, 3:].max(axis=0) + MARGIN
            wanted = clipped((0, *low[1:]), high, box)
            if not self._window.holds(wanted):
                self._move_to(aligned(wanted, box))

    def _move_to(self, window: Window) -> None:
        old, old_window, self._window = self._gas, self._window, window
        self._rooms.append(self._rooms.pop(0))
        self._gas = self._room(0)
        move_into(self._gas, window, old, old_window)
        self._solid = solid_cells(self.solids, self.grid, window, self.pool)

    def _room(self, number: int, fields: int = FIELD_COUNT) -> Any:
        shape = fields, *self._window.shape
        return self._rooms[number][: math.prod(shape)].reshape(shape)

    def _run(self, work: Kernel[...], *arguments: object) -> None:
        self.pool.rows(work, self._gas[0].size, GRAIN, *arguments)

    def _clear_solids(self, wind: Wind, rebound: float = 0.0) -> None:
        if self._solid is not None:
            self._run(physics.clear_solids, self._solid, wind, rebound, self._gas)

    def _packed(self, wind: Wind) -> Packed:
        pool, window = self.pool, self._window
        seen, fields = self._room(2, 1), self._room(1, 4)
        self._run(pack, self._gas, wind, seen, fields)
        coarse = blurred(fields, COARSE / 3, pool, COARSE)
        smoky = pool.fetch(coarse[3]) > FAINT
        self._smoke = None
        if smoky.any():
            spans = [np.nonzero(smoky.any(axis=others))[0] for others in ((1, 2), (0, 2), (0, 1))]
            low, high = np.array([(s[0], s[-1] + 1) for s in spans]).T * COARSE + window.low
            self._smoke = Window(tuple(low.tolist()), tuple(high.tolist()))
        held = (packed := seen.view(np.uint32).ravel()) != 0
        air = as_cells(coarse)
        return Packed(window, self._smoke, np.packbits(held), packed[held], air)


@kernel
def pack(gas: Fields, wind: Wind, seen: Fields, air: Fields, first: int, last: int) -> None:
    count = cell_count(gas)
    for at in range(first, last, LANES):
        packed = words(0)
        for field in range(SOOT, GLOW + 1):
            level = sqrt(minimum(read(gas, field * count + at) * (1.0 / MOST_KEPT), 1.0))
            packed = (packed << 10) | words(fma(level, LEVELS, 0.5))
        write(seen, at, from_bits(packed))
        write3(air, at, read3(gas, at) + wind_at(wind, place_of(gas, at).y))
        write(air, 3 * count + at, read(gas, SOOT * count + at) + read(gas, DUST * count + at))


def clipped(low: Any, high: Any, box: Shape) -> Window:
    return Window(*(tuple(np.clip(end, 0, box).astype(int).tolist()) for end in (low, high)))


def aligned(window: Window, box: Shape) -> Window:
    """The least window of whole blocks that has this one in its middle, or the box allows."""
    low = np.floor_divide(window.low, COARSE) * COARSE
    size = -((low - window.high) // BLOCK) * BLOCK
    low = np.clip(low - (low + size - window.high) // (2 * COARSE) * COARSE, 0, box - size)
    return clipped(low, low + size, box)


def solid_cells(solids: Solids, grid: Grid, window: Window, pool: Pool) -> Any:
    """A field of 1 in the solids and 0 outside; None if it is all 0."""
    if not solids.count:
        return None
    out = pool.arrays.empty((1, *window.shape), np.float32)
    pool.rows(physics.mark_solids, out.size, GRAIN, solids, space_of(grid, window), out)
    return out if out.any() else None


def space_of(grid: Grid, window: Window) -> Space:
    corner = np.multiply(window.corner, grid.cell) + grid.corner
    return Space(corner=corner, cell=grid.cell, rate=grid.rate, floor=grid.corner.y)


@lru_cache(64)
def _sine_waves(count: int) -> tuple[np.ndarray, np.ndarray]:
    """The second difference's eigenvectors, as a matrix that is its own inverse; and its values."""
    turns = np.arange(1, count + 1) * np.pi / (count + 1)
    waves = np.sin(np.outer(np.arange(1, count + 1), turns)) * math.sqrt(2 / (count + 1))
    return waves.astype(np.float32), (2 * np.cos(turns) - 2).astype(np.float32)
