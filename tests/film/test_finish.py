import numpy as np
import pytest
import scenes

import firesim
from firesim.backend.threads import Pool
from firesim.renderer.film import finish
from firesim.renderer.film.finish import HALO

DOT = "burst = 1; lifetime = 99; size = 6"


def finished(pixels, seconds=0.0, threads=1, **keys):
    return finish.finished(pixels, scenes.preset(DOT, **keys), seconds, Pool(threads))


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
def test_sharpening_is_an_unsharp_mask(kind):
    white = np.iinfo(kind).max
    pixels = np.random.default_rng(1).integers(0, white // 6, (150, 37, 3), kind)
    padded = np.pad(pixels.astype(float), ((1, 1), (1, 1), (0, 0)), "edge")
    weights = np.array([[1, 2, 1], [2, 0, 2], [1, 2, 1]]) / 12
    around = sum(weights[y, x] * padded[y : y + 150, x : x + 37] for y, x in np.ndindex(3, 3))
    expected = (pixels + 0.4 * (pixels - around).clip(-HALO * white, HALO * white)).clip(0, white)
    found = finished(pixels, threads=2, image__sharpen=0.4)
    assert np.abs(found - expected).max() < 0.52


def test_grain_keeps_the_mean_and_spares_black_and_white():
    pixels = np.repeat(np.array([0, 60, 255], np.uint8), 120)[:, None, None].repeat(200, 1)
    black, grey, white = np.split(finished(pixels.repeat(3, 2), image__grain=2).astype(float), 3)
    assert (black == 0).all() and (white == 255).all()
    assert grey.mean() == pytest.approx(60, abs=0.1)
    assert 3 < grey.std() < 4.5


def test_each_frame_has_its_own_grain_and_a_loop_repeats_it():
    grey = np.full((40, 40, 3), 80, np.uint8)
    keys = {"image__grain": 2, "time__loop": True, "time__duration": 1.3}
    first, second, again = (finished(grey, time, **keys) for time in (3.04, 3.08, 4.34))
    assert abs(np.corrcoef(first.ravel(), second.ravel())[0, 1]) < 0.1
    assert np.array_equal(first, again)


def test_only_an_opaque_picture_is_finished():
    def picture(transparent, **keys):
        keys |= {"image__background": "gray", "image__transparent": transparent}
        return firesim.render(scenes.preset(DOT, **keys), size=(30, 20))

    assert np.array_equal(picture(True), picture(True, image__grain=3, image__sharpen=1))
    assert not np.array_equal(picture(False), picture(False, image__grain=3))
