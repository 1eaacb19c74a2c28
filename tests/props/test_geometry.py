"""Tests the layouts that a seed makes, and how particles move among them."""

from itertools import combinations

import numpy as np
import pytest
from scenes import flock, preset

from firesim.effect.solids import prop_seed
from firesim.geometry.logs import NESTING
from firesim.geometry.scatter import ring
from firesim.geometry.shapes import logs_of, meshes_of
from firesim.preset.prop import SHAPES, Prop


def axis_of(log):
    return np.linspace(log.foot, log.head, 120)


def gap(first, second):
    """Between two axes, in units of the distance at which the logs touch."""
    distances = np.linalg.norm(axis_of(first)[:, None] - axis_of(second), axis=2)
    return distances.min() / ((first.radius + second.radius) * NESTING)


@pytest.mark.parametrize(("seed", "count"), [(0, 11), (1, 11), (2, 3), (3, 20), (4, 1)])
def test_each_log_rests_on_something_and_passes_through_nothing(seed, count):
    logs = logs_of(Prop(shape="logs", count=count), seed)
    assert len(logs) == count
    # Logs are dropped straight down, so two steep ones come closer than two level ones.
    assert all(gap(*pair) > 0.6 for pair in combinations(logs, 2))
    for number, log in enumerate(logs):
        lowest = axis_of(log)[:, 1].min() / (log.radius * NESTING)
        assert lowest > 0.999
        assert min([lowest, *(gap(log, other) for other in logs[:number])]) < 1.05


@pytest.mark.parametrize("shape", sorted(set(SHAPES) - {"mesh"}))
def test_a_mesh_is_sound_and_follows_the_seed_and_not_the_pitch(shape):
    prop = Prop(shape=shape, count=5) if SHAPES[shape].usual else Prop(shape=shape)

    def box(seed, pitch):
        meshes = list(meshes_of(prop, seed, pitch))
        for mesh in meshes:
            assert np.isfinite(mesh.places).all()
            assert np.linalg.norm(mesh.normals, axis=0) == pytest.approx(1, abs=1e-3)
            assert max(mesh.triangles.max(), mesh.casters.max(initial=0)) < mesh.places.shape[1]
        places = np.hstack([mesh.places for mesh in meshes])
        return np.array([places.min(axis=1), places.max(axis=1)])

    if shape != "plane":  # whose reach is in pixels
        assert box(1, 3) == pytest.approx(box(1, 5), abs=0.04 * float(np.ptp(box(1, 3))))
    assert (np.abs(box(1, 5) - box(2, 5)).max() > 1) == bool(SHAPES[shape].usual)


@pytest.mark.parametrize("count", [6, 15, 40])
def test_stones_lie_side_by_side(count):
    rocks = ring(Prop(shape="stones", count=count), np.random.default_rng(count))
    for one, other in combinations(range(count), 2):
        apart = np.hypot(*(rocks.centres[::2, one] - rocks.centres[::2, other]))
        assert apart > 0.8 * (rocks.radii[one] + rocks.radii[other])


@pytest.mark.parametrize("shape", ["sphere", "box", "capsule", "cylinder"])
def test_normals_point_out(shape):
    for mesh in meshes_of(Prop(shape=shape), 0, 5):
        assert ((mesh.places * mesh.normals).sum(axis=0) > 0).all()


def test_dots_are_born_evenly_over_a_props_surface():
    ball = '[prop.ball]; shape = "sphere"; radius = 40; position = { x = 10 }'
    born = flock(f'burst = 4000; prop = "ball"; {ball}', space="3d").place - (10, 0, 0)
    assert np.linalg.norm(born, axis=1) == pytest.approx(40, abs=0.2)
    assert (born[:, 1] > 20).mean() == pytest.approx(0.25, abs=0.03)  # Archimedes


def test_a_sheets_rings_are_laid_on_the_prop():
    ball = '[prop.ball]; shape = "sphere"; radius = 40'
    sheet = "sheet = { rings = 3, points = 40, ring_radius = 30 }"
    born = flock(f'rate = 20; lifetime = 1; prop = "ball"; {sheet}; {ball}', 0.1, space="3d").place
    assert len(born) >= 120
    assert np.linalg.norm(born, axis=1) == pytest.approx(40, abs=2)
    assert np.ptp(born[:40], axis=0).max() > 25


def test_a_particle_bounces_on_a_prop_as_on_a_collider():
    keys = 'burst = 1; lifetime = 9; position = { y = 200 }; gravity = 400; collide = "bounce"'
    on_prop, on_collider = (
        flock(f'{keys}; [{table}.box]; shape = "box"', 1.2).place for table in ("prop", "collider")
    )
    assert on_prop[0, 1] > 50
    assert on_prop == pytest.approx(on_collider)


def test_flames_born_on_logs_slide_round_them():
    text = (
        'rate = 100; lifetime = 0.4; prop = "wood"; flow = "air"'
        '; sheet = { rings = 8, points = 16 }; [flow.air]; rise = 300; [prop.wood]; shape = "logs"'
    )
    places, stated = flock(text, 0.5, space="3d").place, preset(text)
    logs = logs_of(stated.props["wood"], prop_seed(stated, "wood"))
    nearest = np.min(
        [
            np.linalg.norm(places[:, None] - axis_of(log)[20:-20], axis=2).min(1) / log.radius
            for log in logs
        ],
        axis=0,
    )
    assert (nearest < 0.75).mean() < 0.01
    assert (nearest < 1.5).mean() > 0.1
