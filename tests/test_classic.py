"""Compares the classic fire with its original equations' figures, each a mean of 200 seeds."""

import numpy as np
import pytest
from scenes import shots

SEEDS, STILL = 24, 179 / 60


@pytest.fixture(scope="module")
def stills():
    taken = (next(shots("classic", [STILL], (800, 600), seed=seed)) for seed in range(SEEDS))
    return [(shot.picture().astype(np.int16), shot.view.counts()) for shot in taken]


FIGURES = {
    "fire": (lambda _, alive: alive["fire"], 135, 4),
    "smoke": (lambda _, alive: alive["smoke"], 53, 0),
    "ember": (lambda _, alive: alive["ember"], 11.6, 1.4),
    "bright pixels": (lambda pixels, _: np.sum(pixels.sum(axis=2) > 200), 22_000, 1500),
    # As a plain numpy model of the equations gives. The original is said to give 0.097 +- 0.01.
    "visible share": (lambda pixels, _: np.mean(pixels.sum(axis=2) > 30), 0.089, 0.0057),
    "mean level": (lambda pixels, _: pixels.mean(), 13.7, 0.4),
}


@pytest.mark.parametrize("figure", FIGURES)
def test_a_figure_has_the_originals_mean_and_spread(stills, figure):
    measure, mean, deviation = FIGURES[figure]
    found = [measure(*still) for still in stills]
    assert abs(np.mean(found) - mean) <= 3 * deviation / np.sqrt(SEEDS)
    assert 0.5 * deviation <= np.std(found) <= 1.5 * deviation


def test_the_flame_is_red_with_a_white_root_on_a_dark_ground(stills):
    for pixels, _ in stills:
        flame = pixels[300:520, 350:450]
        assert flame[..., 0].mean() > flame[..., 2].mean() + 20
        assert (pixels[490:530, 380:420] == 255).all(axis=2).any()
        assert (pixels[:, :100] == [5, 5, 10]).all()


def test_the_fire_grows_brighter_from_panel_to_panel():
    panels = shots("classic", STILL * np.arange(1, 5) / 4, (200, 150))
    assert np.diff([shot.picture().mean() for shot in panels]).min() > 0
