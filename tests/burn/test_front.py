"""Tests a burn's maps and sites against geometry, with no picture rendered."""

import numpy as np
import pytest
from PIL import Image

import firesim
from firesim.burn.fuel import FLAME, staged
from firesim.burn.timing import burning
from firesim.errors import InputError

SMOOTH = {"burn.rough": 0, "burn.snap": 0, "adjust.wind": 0}


@pytest.fixture
def fuel(tmp_path):
    pixels = np.full((120, 160, 3), 60, np.uint8)
    pixels[40:80, 50:110] = 230, 220, 200
    Image.fromarray(pixels).save(file := tmp_path / "wall.png")
    return lambda name="trees", **keys: firesim.load(
        name,
        {"plate.file": str(file)}
        | {key if "." in key else f"burn.{key}": value for key, value in keys.items()},
    )


def arrival(fire, x, y):
    """In seconds, at a pixel of the picture."""
    front = fire.front
    return front.arrival[int(y * 1.5), int(x * 1.5)] / front.span * fire.pace.crossing


def test_a_side_crosses_the_region_evenly_in_the_time_given(fuel):
    fire = burning(fuel(region="40,0 120,120", ignite="right:4", **SMOOTH))
    times = [arrival(fire, x, 60) for x in (119.5, 100, 80, 40.5)]
    assert times == pytest.approx([0, 1, 2, 4], abs=0.08)


def test_a_white_wall_under_a_roof_is_no_sky(fuel, tmp_path):
    pixels = np.full((120, 160, 3), 235, np.uint8)
    pixels[30:45] = 60
    Image.fromarray(pixels).save(tmp_path / "wall.png")
    solid = burning(fuel(region="60,60 100,90")).front.solid
    assert solid[:20].max() == 0
    assert solid[100:].min() == 1


def test_the_front_runs_faster_upward_and_downwind(fuel):
    calm = burning(fuel(ignite="centre:4", **SMOOTH))
    assert arrival(calm, 80, 20) < 0.7 * arrival(calm, 80, 100)
    assert arrival(calm, 40, 60) == pytest.approx(arrival(calm, 120, 60), rel=0.05)
    windy = burning(fuel(ignite="centre:4", **SMOOTH | {"adjust.wind": -1}))
    assert arrival(windy, 40, 60) < 0.5 * arrival(windy, 120, 60)


def test_a_line_catches_all_along_its_length(fuel):
    fire = burning(fuel(ignite="10,100 80,100 50%,20:4", **SMOOTH))
    assert max(arrival(fire, *place) for place in [(10, 100), (45, 100), (80, 50)]) < 0.1
    assert arrival(fire, 150, 100) > 2


def test_a_rough_outline_snaps_to_the_thing_within_it(fuel):
    def error(**keys):
        mask = burning(fuel(region="49,39 111,81", **keys)).front.mask
        mask[60:120, 75:165] -= 1
        return np.abs(mask).sum()

    assert error() < 0.5 * error(snap=0)


def test_regions_add_up_whatever_their_kind(fuel, tmp_path):
    matte = np.zeros((60, 80), np.uint8)
    matte[:30, :40] = 255
    Image.fromarray(matte).save(tmp_path / "matte.png")
    regions = [str(tmp_path / "matte.png"), "100%,100% 50%,100% 100%,50%"]
    mask = burning(fuel(region=regions, snap=0)).front.mask
    assert mask.mean() == pytest.approx(1 / 4 + 1 / 8, abs=0.01)


def test_flames_on_the_ground_shrink_towards_the_horizon(fuel):
    preset = fuel("grass", horizon="25%", **{"emitter.flame.sites.size": 1})
    fire = burning(preset)
    flames = [one for name, one in staged(preset, *fire[:2], 0j)[1].items() if "flame" in name]
    (_, up, back), scale = (np.hstack([one[column] for one in flames]) for column in (4, 5))
    tilt = np.radians(preset.camera.tilt)
    below = back * np.sin(tilt) - up * np.cos(tilt) - 45
    assert below.min() > 0
    assert (scale / below)[below > 70].std() < 0.03 * (scale / below)[below > 70].mean()


def test_a_larger_fire_has_relatively_lower_and_slower_flames(fuel):
    def flame(metres):
        preset = fuel("grass", region="0,0 100%,100%", metres=metres)
        preset = preset.replace(emitters={"ember": preset.emitters["ember"]})
        running, sites = staged(preset, *burning(preset)[:2], 0j)
        return np.median(sites["ember"].scale) * FLAME, running.emitters["ember"].lifetime.high

    (small, brief), (large, long) = flame(10), flame(160)
    assert large / small == pytest.approx(1 / 4)  # four times as high, in a view 16 times as wide
    assert long / brief == pytest.approx(2)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"region": "200,200 300,300"}, "covers none of the picture, which is 160x120"),
        ({"region": "0.2,0.2 0.9,0.9"}, "as 40%,60%"),
        ({"region": "10,10 10,90"}, "covers none"),
        ({"region": "10,10"}, "two corners"),
        ({"region": "0,0 50,20", "horizon": "60%"}, "above the horizon"),
        ({"region": "black.png"}, "is empty"),
        ({"region": "tall.png"}, "Give it the picture's shape"),
        ({"ignite": "500,20:2"}, "outside the picture"),
        ({"ignite": "up:2"}, "left"),
    ],
)
def test_mistakes_are_named(fuel, keys, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("L", (160, 120)).save("black.png")
    Image.new("L", (120, 160), 255).save("tall.png")
    with pytest.raises(InputError, match=words):
        burning(fuel(**keys))
