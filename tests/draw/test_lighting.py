"""Tests how much smoke covers, and how it is lit."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scenes import centroid, film, films

SMOKE = 'burst = 1; lifetime = 9; blend = "alpha"; lit = true'
PUFF = f"[emitter.a]; {SMOKE}; size = 50; puff = {{ points = 6000 }}; "


def test_ambient_light_is_reflected_in_the_smokes_own_colour():
    text = f'{SMOKE}; color = "yellow"; size = 30; [light.sky]; color = "cyan"; intensity = 0.4'
    found = film(text)
    assert_allclose(found, found[..., 3:] * [0, 0.4, 0, 1], atol=1e-6)
    assert found.max() > 0.98


def test_lights_add():
    sun, sky = '[light.sun]; direction = "left"; ', "[light.sky]; intensity = 0.3; "
    both, one, other = (film(PUFF + lights, space="3d") for lights in (sun + sky, sun, sky))
    assert_allclose(both[..., :3], (one + other)[..., :3], atol=1e-5)


@pytest.mark.parametrize("turn", [0, 180])
@pytest.mark.parametrize(("side", "way"), [("left", (-1, 0)), ("up", (0, 1)), ("down", (0, -1))])
def test_a_puff_is_bright_on_the_side_of_the_light_from_any_view(side, way, turn):
    found = film(f'{PUFF}[light.sun]; direction = "{side}"', space="3d", camera__turn=turn)
    shift = (centroid(found[..., 0]) - centroid(found[..., 3])) * (-1 if turn else 1, 1)
    assert shift @ way > 3
    assert shift @ way > 0.9 * np.hypot(*shift)


def test_smoke_shadows_only_what_is_further_from_the_light():
    def lit(blocker, shadow=0.7):
        text = f"""[emitter.a]; {SMOKE}; size = 6; color = "red"
            [emitter.b]; {SMOKE}; size = 30; color = "blue"; puff = {{ points = 20_000 }}
            position = {{ {blocker} }}; [light.sun]; direction = "up"; shadow = {shadow}"""
        return film(text, space="3d")[..., 0].sum()

    bare = lit("y = 28", shadow=0)
    assert lit("y = 28") < 0.3 * bare
    assert_allclose([lit("y = -28"), lit("x = 30, y = 28")], bare, rtol=0.02)


def test_a_fire_lights_smoke_in_its_own_colour_by_the_inverse_square():
    text = f"""[emitter.fire]; burst = 1; lifetime = 9; position = {{ y = -100 }}; size = 20
        color = "red"; intensity = 50
        [emitter.a]; {SMOKE}; velocity = {{ x = 0.001, y = 100 }}
        [light.glow]; emitter = "fire"; shadow = 0"""
    near, far = (
        film(text, time, size=(1, 1), camera__target={"y": 100 * time})[0, 0] for time in (0, 1)
    )
    power = 50 * np.pi / 16 * 20**2
    assert_allclose(near, [power / np.pi / 100**2, 0, 0, 1], rtol=0.01)
    assert_allclose(far[0], near[0] / 4, rtol=0.01)


def test_a_light_whose_fire_is_out_gives_none():
    text = f'[emitter.fire]; burst = 1; [emitter.a]; {SMOKE}; [light.glow]; emitter = "fire"'
    assert_array_equal(film(text, 2, size=(1, 1))[0, 0], [0, 0, 0, 1])


def test_thin_smoke_covers_in_proportion_to_its_density_whatever_its_dots():
    def cover(density, points):
        puff = {"density": density, "points": points}
        return film(PUFF, size=(96, 96), space="3d", emitter__a__puff=puff)[..., 3].sum()

    thin = cover(0.01, 6000)
    assert_allclose([cover(0.02, 6000) / 2, cover(0.01, 500), cover(0.01, 40_000)], thin, rtol=0.02)
    assert_allclose(thin / 0.01, np.pi * 25**2, rtol=0.3)


def test_a_hot_puff_glows_inside_a_skin_of_soot():
    def glow(skin):
        text = PUFF + 'temperature = 1900; color = "black"'
        return film(text, space="3d", emitter__a__puff__skin=skin)[..., 0].sum()

    assert 0 < glow(1) < glow(0.7) < glow(0.4) < glow(0)
    assert glow(1) < 0.25 * glow(0)


def test_drifting_smoke_does_not_flicker():
    text = PUFF + "velocity = { x = 7, y = 3 }; [light.sun]; direction = { x = -1, y = 1 }"
    totals = [one[..., 0].sum() for one in films(text, np.arange(20) / 50, space="3d")]
    assert np.abs(np.diff(totals)).max() < 0.01 * np.mean(totals)


def test_merged_dots_cast_the_shadow_of_them_all(monkeypatch):
    def lit():
        return film(f'{PUFF}[light.sun]; direction = "left"; shadow = 0.8', space="3d")[..., 0]

    monkeypatch.setattr("firesim.renderer.draw.lighting.CELLS_ACROSS", 60)
    merged = lit()
    monkeypatch.setattr("firesim.renderer.draw.lighting.DENSE", np.inf)
    every = lit()
    assert 0 < np.abs(merged - every).sum() < 0.05 * every.sum()
