"""The solver's steps agree with closed forms, and keep what they should."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scenes import preset

from firesim.backend.threads import Pool
from firesim.fluid import history, physics
from firesim.fluid.grids import Window, blurred
from firesim.fluid.physics import FUEL, SOOT, Wind
from firesim.fluid.solver import State
from firesim.prepare import prepare

# One unit is one cell, and one second ten steps.
BOX = """[fluid]; size = { x = 48, y = 48, z = 32 }; position = {}; cells = 48
    steps_per_second = 10; buoyancy = 10; fade = 1000; [emitter.a]; size = 9;"""
PUFF = BOX + "burst = 1; lifetime = 0.05; position = { x = -8, y = 28 }; fluid.soot = 1"
PLUME = BOX + 'burst = 1; lifetime = "forever"; position.y = 3; fluid = { soot = 1, heat = 1 }'
SHAPE = 48, 48, 32
Y, X, Z = np.indices(SHAPE, np.float32)


def fluid(text, threads=1, **overrides):
    return prepare(preset('space = "3d";' + text, **overrides), Pool(threads)).fluids[0]


def gas_at(one, step):
    """Every field, over the whole box."""
    one.packed(step)
    state, whole = one.solver.state(), np.zeros((8, *SHAPE), np.float32)
    assert state.step == step
    whole[:, *map(slice, *state.window)] = state.gas
    return whole


def centre(field):
    return np.array([np.average(axis, weights=field) for axis in (X, Y, Z)])


def divergence(velocity):
    return sum(np.gradient(part, axis=axis) for part, axis in zip(velocity, (1, 0, 2), strict=True))


def projected(gas, swelling=0.0):
    solver = fluid(PUFF).solver
    solver.restore(State(0, Window((0, 0, 0), SHAPE), gas.astype(np.float32), None))
    solver.project(swelling)
    return solver.state().gas


BUMP = np.exp(-((X - 24) ** 2 + (Y - 22) ** 2 + (Z - 16) ** 2) / 40)


def test_projection_takes_away_a_gradient_and_leaves_a_curl():
    up, right, front = np.gradient(BUMP)
    curl, gas = np.stack([up, -right, 0 * front]), np.zeros((8, *SHAPE))
    gas[:3] = curl + np.stack([right, up, front])
    after = projected(gas)[:3]
    assert np.abs(divergence(after)).max() < 0.05 * np.abs(divergence(gas[:3])).max()
    assert np.abs(after - curl).max() < 0.05 * np.abs(curl).max()


def test_burning_fuel_swells_at_its_rate():
    gas = np.zeros((8, *SHAPE))
    gas[FUEL] = BUMP
    assert_allclose(
        divergence(projected(gas, 0.2)[:3])[3:-3, 3:-3, 3:-3],
        0.2 * BUMP[3:-3, 3:-3, 3:-3],
        atol=0.01,
    )


def test_the_floor_is_a_mirror():
    """A flow that spreads along it is a gradient only if nothing can pass through it."""
    bump = np.exp(-((X - 24) ** 2 + (Y + 0.5) ** 2 + (Z - 16) ** 2) / 40)
    gas = np.zeros((8, *SHAPE))
    gas[:3] = np.stack([X - 24, Y + 0.5, Z - 16]) * bump
    assert np.abs(projected(gas)[:3]).max() < 0.05 * np.abs(gas[:3]).max()


@pytest.mark.parametrize("speed", [-1.7, -0.4, 0.6, 1.3])
@pytest.mark.parametrize("axis", range(3))
def test_advection_is_exact_for_a_cubic(axis, speed):
    along = (Y, X, Z)[axis]
    gas, old = np.zeros((3, *SHAPE), np.float32), ((along + 5) ** 3 / 1000)[None]
    gas[(1, 0, 2)[axis]] = speed
    physics.advect(gas, Wind(height=1), axis, 1.0, old, new := np.empty_like(old), 0, old.size)
    inner = (slice(3, -3),) * 3
    assert_allclose(new[0][inner], ((along + 5 - speed) ** 3 / 1000)[inner], rtol=1e-5)


def test_a_wind_carries_a_puff_at_its_speed_and_keeps_its_mass():
    one = fluid(PUFF, fluid__wind={"x": 7, "z": -1})
    before, after = (gas_at(one, step)[SOOT] for step in (1, 25))
    assert_allclose(centre(after) - centre(before), (0.7 * 24, 0, -0.1 * 24), atol=0.1)
    assert after.sum() == pytest.approx(before.sum(), rel=0.03)
    assert 0.9 * before.max() < after.max() <= before.max()


def test_a_hot_puff_starts_up_at_two_thirds_of_its_lift():
    """A sphere must push aside half its own mass of air."""
    one = fluid(PUFF, emitter__a__fluid={"soot": 1, "heat": 1}, fluid__turbulence=0)
    gas = gas_at(one, 0)
    heat = np.average(gas[SOOT], weights=gas[SOOT])
    assert np.average(gas[1], weights=gas[SOOT]) == pytest.approx(0.1 * heat * 2 / 3, rel=0.1)


def test_a_rolling_puff_keeps_its_mass_roughly():
    """Advection does not conserve it: sheets thinner than a cell gain, here by a sixth."""
    one = fluid(PUFF, emitter__a__fluid={"soot": 1, "heat": 1}, emitter__a__position={"y": 8})
    before, after = (gas_at(one, step)[SOOT] for step in (0, 25))
    assert centre(after)[1] > centre(before)[1] + 8
    assert after.sum() == pytest.approx(before.sum(), rel=0.25)


@pytest.mark.parametrize("table", ["collider", "prop"])
def test_smoke_pools_under_a_solid_and_never_enters_it(table):
    slab = f';[{table}.roof]; shape = "box"; position.y = 22; size = {{ x = 99, y = 4, z = 99 }}'
    free, held = (gas_at(fluid(PLUME + more), 50)[SOOT] for more in ("", slab))
    assert free[25:].sum() > 0.2 * free.sum()
    assert not held[20:].any()
    spread = np.sqrt(np.average((X - 23.5)[15:20] ** 2, weights=held[15:20]))
    assert spread > 2 * np.sqrt(np.average((X - 23.5)[15:20] ** 2, weights=free[15:20]))


def test_the_bits_do_not_depend_on_threads_or_on_checkpoints(monkeypatch):
    expected = gas_at(fluid(PLUME), 21)
    monkeypatch.setattr("firesim.fluid.solver.GRAIN", 64)
    monkeypatch.setattr(history, "PACKED_BYTES", 0)
    monkeypatch.setattr(history, "CHECKPOINT_STEPS", 8)
    one = fluid(PLUME, threads=3)
    one.packed(30)
    assert_array_equal(gas_at(one, 21), expected)
    assert one.steps_solved == 31 + 5


@pytest.mark.parametrize("shrink", [1, 2])
def test_a_blur_keeps_a_level_and_has_its_width(shrink):
    pool = Pool(1)
    assert_allclose(blurred(np.ones((1, 8, 12, 16), np.float32), 2, pool, shrink), 1, atol=2e-3)
    point = np.zeros((1, *SHAPE), np.float32)
    point[0, 24, 24, 16] = 1
    spread = blurred(point, 3, pool, shrink)[0]
    for axis, middle in zip(np.indices(spread.shape), (24, 24, 16), strict=True):
        offsets = axis * shrink + (shrink - 1) / 2 - middle
        assert np.average(offsets**2, weights=spread) == pytest.approx(9, rel=0.02)


@pytest.mark.parametrize("drag", [0, 40])
def test_a_particle_rides_the_wind(drag):
    rider = f';[emitter.b]; burst = 1; lifetime = 9; position.y = 28; flow = "fluid"; drag = {drag}'
    setup = prepare(preset(PUFF + rider, fluid__wind={"x": 6}), pool := Pool(1))
    simulation = setup.simulation(pool)
    simulation.advance(2)
    (run,) = simulation.world.runs(setup.effect.sources["b"].group)
    lag = 6 / drag if drag else 0
    assert_allclose(
        simulation.world.particles(run).body.position[:, 0], (12 - lag, 28, 0), atol=0.1
    )
