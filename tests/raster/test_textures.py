"""Tests where a sprite's pixels land, and how they are filtered."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scenes import film, films, from_srgb

NOISE = np.random.default_rng(1).integers(256, size=(8, 12, 4), dtype=np.uint8)
PRIMARIES = np.uint8([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]])


@pytest.fixture
def sprite(tmp_path):
    def keys(pixels, table=""):
        Image.fromarray(pixels).save(file := tmp_path / "sprite.png")
        return f"burst = 1; sprite = {{ image = '{file}'{table and ', '}{table} }}; "

    return keys


def premultiplied(pixels):
    alpha = pixels[..., 3:] / 255
    return np.dstack([from_srgb(pixels[..., :3] / 255) * alpha, alpha])


@pytest.mark.parametrize("quarters", range(4))
def test_at_its_own_size_a_sprite_is_its_pixels_turned_anticlockwise(sprite, quarters):
    text = sprite(NOISE) + f'size = 12; blend = "alpha"; rotation = {90 * quarters}'
    wanted = np.pad(np.rot90(premultiplied(NOISE), quarters), ((3, 3), (3, 3), (0, 0)))
    assert_allclose(film(text, size=wanted.shape[1::-1]), wanted, atol=1e-4)


def test_a_sprite_is_tinted_and_added_light_covers_nothing(sprite):
    text = sprite(NOISE) + 'size = 12; color = "yellow"; alpha = 0.5; intensity = 6'
    assert_allclose(film(text, size=(12, 8)), premultiplied(NOISE) * [3, 3, 0, 0], atol=1e-4)


@pytest.mark.parametrize(
    ("keys", "table", "quarters"),
    [
        ("spin = 180", "", 1),
        ("spin = 0; spin_end = 720", "", 1),
        ("spin = 480; spin_over_life = [1, 0]", "", 2),
        ("rotation = 0; rotation_end = 540", "", 3),
        ("position = { x = -20 }; velocity = { x = 40 }", "align = true", 3),
        ("position = { y = 20 }; velocity = { y = -40 }; rotation = 90", "align = true", 3),
        ("", "align = true", 0),
    ],
)
def test_a_sprite_spins_or_points_the_way_it_goes(sprite, keys, table, quarters):
    text = sprite(NOISE, table) + f'size = 12; blend = "alpha"; {keys}'
    wanted = np.rot90(premultiplied(NOISE), quarters)
    assert_allclose(film(text, 0.5, size=wanted.shape[1::-1]), wanted, atol=1e-3)


@pytest.mark.parametrize("side", [64, 63])
@pytest.mark.parametrize("size", [9, 13.3, 20])
def test_a_shrunken_sprite_averages_its_pixels_in_linear_light(sprite, side, size):
    checks = (np.indices((side, side)).sum(axis=0) % 2 * 255).astype(np.uint8)
    found = film(sprite(checks) + f"size = {size}; rotation = 20", size=(5, 5))
    assert_allclose(found[..., :3], 0.5, atol=0.02)


@pytest.mark.parametrize("rotation", [0, 30])
@pytest.mark.parametrize("size", [0.3, 2, 5.5, 30])
def test_a_sprite_of_any_size_keeps_its_light_as_it_crosses_pixels(sprite, size, rotation):
    text = sprite(np.full((4, 16), 255, np.uint8)) + f"size = {size}; rotation = {rotation}"
    moving = films(text + "; velocity = { x = 1, y = 1.7 }", np.arange(9) / 10)
    assert_allclose([one[..., 0].sum() for one in moving], size**2 / 4, rtol=0.07)


def test_the_colour_under_clear_pixels_never_shows(sprite):
    pixels = np.where(NOISE[..., 3:] > 128, [255, 0, 0, 255], [0, 255, 0, 0]).astype(np.uint8)
    for size in (5, 50):
        found = film(sprite(pixels) + f'size = {size}; rotation = 10; blend = "alpha"')
        assert_allclose(found[..., :2], found[..., 3:] * [1, 0], atol=1e-5)


@pytest.mark.parametrize("cell", [1, 7, 32])
def test_cells_are_picked_evenly_and_never_bleed(sprite, cell):
    text = sprite(PRIMARIES.repeat(cell, 0).repeat(cell, 1), "columns = 2, rows = 2")
    seen = set()
    for seed in range(24):
        found = film(text + f"size = {0.5 * 1.22**seed}; rotation = [0, 360]", seed=seed)[..., :3]
        hue = found.sum(axis=(0, 1)) / found.sum(axis=(0, 1)).max()
        assert_allclose(hue, hue.round(), atol=1e-6)
        seen.add(tuple(hue.round() * 255))
    assert seen == set(map(tuple, PRIMARIES.reshape(4, 3)))
    crowd = film(text.replace("burst = 1", "burst = 4000"), size=(1, 1))
    assert_allclose(crowd[0, 0, :3], 2000, rtol=0.05)


def test_an_atlas_plays_in_rows_over_a_life_and_blends_between_cells(sprite):
    text = sprite(PRIMARIES, 'columns = 2, rows = 2, cell = "life"') + "lifetime = 3"
    found = [one[0, 0, :3] for one in films(text, [0, 0.25, 1, 2, 2.999], size=(1, 1))]
    assert_allclose(found, [[1, 0, 0], [0.75, 0.25, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]], atol=2e-3)


def test_each_emitter_has_its_own_image(tmp_path):
    text = ""
    for color, side, x in (("red", 3, -20), ("blue", 40, 20)):
        Image.new("RGB", (side, side), color).save(file := tmp_path / f"{color}.png")
        text += f"[emitter.{color}]; burst = 1; position = {{ x = {x} }}; sprite = '{file}'; "
    assert_allclose(film(text)[32, [28, 68], :3], [[1, 0, 0], [0, 0, 1]], atol=1e-5)


@pytest.mark.parametrize("keys", ["size = 32", "size = 21.3; rotation = 30", "size = 3"])
def test_an_unfiltered_sprite_has_only_its_own_colours(tmp_path, keys):
    checks = np.indices((8, 8)).sum(axis=0) % 2 * 255
    Image.fromarray(checks.astype(np.uint8)).save(file := tmp_path / "checks.png")
    found = film(f"""burst = 1; {keys}; sprite = {{ image = '{file}', filter = "nearest" }}""")
    assert set(np.unique(found[..., 0].round(4))) == {0, 1}
    if keys == "size = 32":
        assert_allclose(found[16:48, 32:64, 0] * 255, np.kron(checks, np.ones((4, 4))), atol=0.01)
