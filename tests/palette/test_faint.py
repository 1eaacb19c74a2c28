import numpy as np
import pytest

from firesim.output.faint import calmed


@pytest.mark.parametrize("size", [(1, 1), (33, 47)])
def test_no_pixel_shows_a_change_of_more_than_one_level(size):
    pixels = np.random.default_rng(1).integers(256, size=(*size, 4), dtype=np.uint8)
    change = calmed(pixels).astype(int) - pixels
    assert not change[..., 3].any()
    assert np.abs(change * pixels[..., 3:] / 255).max() <= 1


def test_clear_pixels_take_the_colour_of_their_neighbours():
    pixels = np.zeros((16, 16, 4), np.uint8)
    pixels[3, 5] = 255, 120, 20, 200
    assert (calmed(pixels)[..., :3] == (255, 120, 20)).all()
