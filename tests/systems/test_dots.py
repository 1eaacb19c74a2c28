"""Tests sprites that point along their direction of travel."""

import numpy as np
import pytest
from PIL import Image
from scenes import covariance, red


@pytest.mark.parametrize("stop", ["drag = 12", 'collide = "stick"', "speed_over_life = [1, 0, 0]"])
def test_an_aligned_sprite_keeps_its_heading_when_it_stops(stop, tmp_path):
    Image.new("RGBA", (4, 20), "white").save(file := tmp_path / "dart.png")
    text = f"""[collider.wall]; position.x = 15; normal = "left"; [emitter.a]; burst = 1; size = 4
        lifetime = 3; direction = {{ x = 1, y = 1 }}; speed = 30; {stop}
        sprite = {{ image = '{file}', align = true }}"""
    for time in (0.05, 2.5):
        (xx, xy), (_, yy) = covariance(red(text, time))
        assert np.degrees(np.arctan2(2 * xy, xx - yy) / 2) == pytest.approx(45, abs=1)
