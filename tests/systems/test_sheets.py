"""Tests that a flame sheet's patches tile into a surface, from any side and at any quality."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scenes import SHEET, film, films, flock, flocks, offsets, red

from firesim.effect import flow

CURTAIN = """rate = 20; lifetime = 1; shape = "line"; extent = { x = 60 }; position = { y = -24 }
    speed = 48; alpha = 0.5; sheet = { points = 24 }; """
TUBE = """rate = 40; lifetime = 1; shape = "ring"; radius = 20; position = { y = -24 }
    speed = 48; sheet = { points = 96 }; """


@pytest.mark.parametrize("quality", ["draft", "normal", "high"])
@pytest.mark.parametrize("zoom", [0.5, 1, 4])
def test_a_sheet_seen_face_on_is_even_and_as_bright_as_its_alpha(zoom, quality):
    plane = red(CURTAIN, 2.013, size=(int(32 * zoom), int(24 * zoom)), zoom=zoom, quality=quality)
    assert_allclose(plane, 0.5, rtol=0.03)


def test_a_stretched_flame_stays_as_bright_and_stretched_smoke_thins():
    text = CURTAIN + "buoyancy = 60"
    flame = red(text, 2, emitter__a__rate=60)[8:50, 48]
    assert_allclose(flame, 0.5, rtol=0.04)
    smoke = film(text, 2, emitter__a__rate=60, emitter__a__blend="alpha")[8:50, 48, 3]
    speed = np.sqrt(48**2 + 2 * 60 * (56 - np.arange(8, 50) - 0.5))
    assert_allclose(smoke, 1 - np.exp(-0.5 * 48 / speed), rtol=0.04)


def test_a_sheet_fades_where_it_is_torn():
    column = red(CURTAIN + "buoyancy = 400", 2, emitter__a__sheet__tear=8)[:, 48]
    assert column[50] > 0.3
    assert not column[:15].any()


@pytest.mark.parametrize("turn", [0, 50, 90, 200])
def test_a_tube_is_brightest_at_its_limbs_from_any_side(turn):
    plane = red(TUBE, 2, space="3d", camera__turn=turn)
    x = offsets(plane)[0][32, 32:64]
    assert_allclose(plane[32, 32:64], 2 / np.sqrt(1 - (x / 20) ** 2), rtol=0.03)
    assert_allclose(plane.sum(), 2 * np.pi * 20 * 48, rtol=0.01)


def test_a_tube_seen_from_above_is_a_ring_with_all_its_light():
    plane = red(TUBE, 2, space="3d", camera__tilt=90)
    assert not plane[np.abs(np.hypot(*offsets(plane)) - 20) > 3].any()
    assert_allclose(plane.sum(), 2 * np.pi * 20 * 48, rtol=0.01)


def test_a_moving_line_sweeps_an_even_sheet():
    text = CURTAIN + "move = [[0, {}], [1, { y = 48 }]]"
    assert_allclose(red(text, 0.99, emitter__a__speed=0)[20:44, 32:64], 0.5, rtol=0.03)


def test_an_outline_carries_a_sheet(tmp_path):
    Image.new("RGBA", (40, 30), "white").save(file := tmp_path / "card.png")
    text = f"""rate = 60; shape = "outline"; image = '{file}'; velocity = {{ z = 10 }}
        sheet = {{ points = 140 }}"""
    plane = red(text, 2, space="3d")
    right, up = offsets(plane)
    assert not plane[np.abs(np.maximum(np.abs(right) - 20, np.abs(up) - 15)) > 3].any()
    assert_allclose(plane.sum(), 140 * 10, rtol=0.02)


def test_a_sheet_flows_around_a_collider():
    text = """rate = 60; lifetime = 3; shape = "line"; extent = { x = 16 }; position = { y = -30 }
        flow = "air"; sheet = { points = 200, tear = 4 }; [flow.air]; rise = 30
        [collider.log]; shape = "sphere"; radius = 10"""
    plane = red(text, 4)
    right, up = offsets(plane)
    assert not plane[np.hypot(right, up) < 7].any()
    for side in (right > 0, right < 0):
        assert plane[side & (up > 12)].sum() > 50


def test_a_sheet_catches_grows_and_dies_down():
    timing = {"emitter__flame__ignite": 2, "emitter__flame__stop": 6, "emitter__flame__die_down": 2}
    times = [0.7, 1.3, 3, 5.3, 6, 7]
    shares = [red(SHEET, time, **timing).sum() / red(SHEET, time).sum() for time in times]
    assert 0 < shares[0] < shares[1] < shares[2] == 1 > shares[3] > shares[4] > shares[5] == 0


def test_fray_cuts_holes_that_grow_with_it():
    def alive(fray):
        sheet = f"sheet = {{ points = 200, noise_size = 9, fray = {fray} }}"
        return len(
            flock(f'rate = 100; lifetime = 9; shape = "ring"; radius = 99; {sheet}', 1).place
        )

    whole, some, many = map(alive, (0, 0.2, 0.5))
    assert 0.02 < 1 - some / whole < 0.15  # a normal variate is below -1.4 one time in twelve
    assert 1 - many / whole == pytest.approx(0.41, abs=0.06)  # and this one below -0.25


@pytest.mark.parametrize("noise", ["tongues = 0.4", "mottle = 0.5", "ragged = 0.3"])
def test_noise_on_a_sheet_is_shared_between_neighbours(noise):
    text = f"""rate = 48; shape = "line"; extent = {{ x = 200 }}; position = {{ y = -24 }}
        speed = 48; alpha_over_life = [0, 1, 0]; sheet = {{ points = 200, {noise} }}"""
    plane = red(text, 3)
    lumps = plane - plane.mean(axis=1, keepdims=True)
    assert lumps.std() > 0.03
    assert np.corrcoef(lumps[:, 3:].ravel(), lumps[:, :-3].ravel())[0, 1] > 0.7


@pytest.mark.parametrize(
    "overrides",
    [
        {"flow__heat__rise": 0},
        {"flow__heat__rise": 0, "flow__heat__lift": 0},
        {"flow__heat__top_speed": 0},
        {"emitter__flame__radius": 0},
        {"emitter__flame__sheet__points": 1},
        {"emitter__flame__sheet__rings": 1},
        {"emitter__flame__sheet__ring_radius": 0},
        {"emitter__flame__sheet__taper": 1, "emitter__flame__sheet__close": 1},
    ],
    ids=str,
)
@pytest.mark.parametrize("space", ["2d", "3d"])
def test_a_degenerate_fire_still_renders(space, overrides):
    found = film(SHEET, 1, space=space, **overrides)
    assert np.isfinite(found).all()
    assert 0 < found.sum() < 10 * film(SHEET, 1, space=space).sum()


@pytest.mark.parametrize(
    "line",
    [
        'shape = "ring"',
        'shape = "line"',
        'shape = "path"; path = [{}, {}]',
        'shape = "line"; extent = { x = 9 }; lifetime = 0',
    ],
)
@pytest.mark.parametrize("points", [1, 8])
def test_a_sheet_of_no_area_is_an_empty_frame(line, points):
    assert not film(f"rate = 60; speed = 30; {line}; sheet = {{ points = {points} }}", 1).any()


STEERING = [
    *("radial = 30", "tangential = 30", "centripetal = 0.5", "attraction = 60", "vortex = 40"),
    *("turn = 40", "zigzag = 0.2", "speed_end = 20", "speed_over_life = [0.6, 1.2]"),
]


@pytest.mark.parametrize("force", STEERING)
def test_a_steered_sheet_still_tiles(force):
    """So its ghosts have felt what its neighbours did."""
    text = CURTAIN + f"center = {{ y = -90 }}; turbulence_frequency = 2; {force}"
    plane = red(text, 2.013, emitter__a__rate=60)
    assert np.abs(plane - red(CURTAIN, 2.013)).max() > 0.2
    assert_allclose(plane[36:48, 30:46], 0.5, rtol=0.06)


@pytest.mark.parametrize("force", [one for one in STEERING if "zigzag" not in one])
def test_a_force_moves_a_sheet_as_it_does_a_dot(force):
    text = f"rate = 9; shape = 'ring'; speed = 48; center = {{ x = 30 }}; gravity = 9; {force}"
    assert_allclose(flock(text + "; sheet.points = 1", 2).place, flock(text, 2).place, atol=1e-3)


@pytest.mark.parametrize(
    ("shape", "outline"),
    [("disc", 20 * np.pi), ("sphere", 20 * np.pi), ("cone", 20 * np.pi), ("box", 2 * (30 + 10))],
)
def test_a_sheet_without_rings_rises_from_the_outline_of_any_shape(shape, outline):
    text = f"""rate = 60; shape = "{shape}"; radius = 10; extent = {{ x = 30, y = 4, z = 10 }}
        speed = 20; sheet.points = 160"""
    assert_allclose(red(text, 2, space="3d").sum(), outline * 20, rtol=0.02)


@pytest.mark.parametrize("quality", ["draft", "high"])
@pytest.mark.parametrize("force", ["", "vortex = 0.001"])
def test_a_burst_unfolds_into_a_whole_cone(force, quality):
    text = f"burst = 30; speed = 80; spread = 60; drag = 2; sheet.points = 60; {force}"
    slant = 80 * -np.expm1(-2 * 0.5) / 2
    plane = red(text, 0.5, space="3d", quality=quality)
    assert_allclose(plane.sum(), np.pi * slant * slant / 2, rtol=0.02)


def test_a_shutter_smears_a_sheets_edge_and_keeps_its_light():
    text = CURTAIN + "start = 1.5"
    sharp, smeared = (red(text, 2, emitter__a__sheet__shutter=s)[:, 48] for s in (0, 0.2))
    assert_allclose(smeared.sum(), sharp.sum(), rtol=0.02)
    assert np.diff(smeared[:44]).max() < 0.6 * np.diff(sharp[:44]).max()


def test_a_flicker_is_shared_by_the_sheets_of_one_flow_and_loops():
    sheet = """rate = 48; shape = "line"; extent.x = 20; flow = "air"
        sheet = { points = 12, flicker = 1, noise_size = 1e6 }"""
    text = f"""time = {{ loop = true, duration = 1 }}; [flow.air]; rise = 30
        [emitter.a]; {sheet}; position.x = -20; [emitter.b]; {sheet}; position.x = 20"""
    frames = np.array(films(text, 2 + np.arange(25) / 24))[..., 0]
    left, right = frames[:, 31, 28], frames[:, 31, 68]  # at the foot, tongues hardly differ
    assert left.std() > 0.03 * left.mean()
    assert np.corrcoef(left, right)[0, 1] > 0.8
    assert_allclose(frames[-1], frames[0], atol=1e-6)


@pytest.mark.parametrize("births", ["rate = 37", "burst = 9; start = 0.9"])
def test_a_steered_sheet_has_the_same_bits_however_a_moment_is_reached(births):
    text = f"""{births}; lifetime = 0.4; speed = 60; spread = 50; vortex = 90; turn = 50; drag = 1
        sheet = {{ points = 7, tongues = 0.3, flicker = 1, shutter = 0.01 }}"""
    direct = film(text, 1.21)
    assert direct.any()
    np.testing.assert_array_equal(films(text, [*np.arange(0, 1.2, 0.07), 1.21])[-1], direct)


@pytest.mark.parametrize("swirl", [0, 400, 900])
def test_guessing_the_ghosts_midpoints_moves_no_particle_and_hardly_shows(monkeypatch, swirl):
    def rendered():
        options = {"space": "3d", "flow__heat__swirl": swirl}
        return flocks(SHEET, 1.3, **options)["flame"].place, red(SHEET, 1.3, **options)

    places, guessed = rendered()
    monkeypatch.setattr(flow, "Air", lambda air=flow.Air, **rest: air(**rest | {"strain": 1e9}))
    same_places, sampled = rendered()
    np.testing.assert_array_equal(places, same_places)
    assert_allclose(guessed, sampled, atol=0.02 * sampled.max())
    assert np.array_equal(guessed, sampled) == (swirl == 900)
