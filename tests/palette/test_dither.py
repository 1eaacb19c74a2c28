import numpy as np
import pytest

from firesim.output import palette
from firesim.output.palette import Ditherer, packed

GREYS = np.repeat(np.arange(0, 256, 17, dtype=np.uint8), 3).reshape(-1, 3)


@pytest.mark.parametrize("level", [0, 1, 8, 17, 100, 250, 255])
def test_a_flat_colour_is_mixed_from_its_two_neighbours_and_keeps_its_mean(level):
    indices = Ditherer(GREYS).indices(packed(np.full((32, 32, 3), level, np.uint8)), 0, 0)
    shown = GREYS[indices, 0].astype(int)
    assert np.abs(shown - level).max() < 17
    assert shown.mean() == pytest.approx(level, abs=17 / palette.MIX / 2 + 0.1)


def test_an_index_depends_only_on_colour_and_place():
    colors = packed(np.random.default_rng(1).integers(256, size=(200, 300, 3), dtype=np.uint8))
    whole = Ditherer(GREYS).indices(colors, 0, 0)
    used = Ditherer(GREYS)
    used.indices(colors ^ 0x010203, 0, 0)  # thousands of these take slots that are needed next
    assert np.array_equal(used.indices(colors[7:, 13:].copy(), 13, 7), whole[7:, 13:])
