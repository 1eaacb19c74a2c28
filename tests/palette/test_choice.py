import numpy as np

from firesim.output import palette as colors
from firesim.output.palette import Histogram, packed


def palette_of(frames):
    histogram = Histogram(frames[0].size // 3, len(frames))
    for frame in frames:
        histogram.take(packed(frame))
    return histogram.palette().astype(int)


def test_colours_are_gathered_to_the_truly_nearest_entry():
    random = np.random.default_rng(1)
    channels = random.integers(256, size=(3, 5000), dtype=np.int32)
    palette = random.integers(256, size=(3, 255), dtype=np.int32)
    weights = random.integers(1, 1 << 30, size=5000)
    moments = np.zeros((255, 4), np.int64)
    colors.gather(channels, weights, palette, moments)
    nearest = ((channels[:, :, None] - palette[:, None]) ** 2).sum(axis=0).argmin(axis=1)
    expected = np.zeros_like(moments)
    np.add.at(expected, nearest, np.vstack([channels * weights, weights]).T)
    assert np.array_equal(moments, expected)


def test_even_noise_gets_a_palette_as_good_as_a_lattice():
    frames = np.random.default_rng(1).integers(256, size=(2, 100, 100, 3), dtype=np.uint8)
    palette = palette_of(frames)
    error = ((frames[0].reshape(-1, 1, 3) - palette) ** 2).sum(axis=2).min(axis=1).mean()
    assert len(palette) == 255
    assert error < 3 * (256 / 255 ** (1 / 3)) ** 2 / 12  # that of 255 equal cubes


def test_a_small_late_spark_of_another_colour_is_kept(monkeypatch):
    monkeypatch.setattr(colors, "SAMPLES", 50_000)
    frames = np.random.default_rng(1).integers((256, 128, 16), size=(20, 100, 100, 3), dtype="u1")
    frames[-2:, 40:44, 41:44] = (40, 90, 255)
    assert np.abs(palette_of(frames) - (40, 90, 255)).max(axis=1).min() == 0


def test_flat_art_keeps_a_colour_that_is_too_rare_to_be_sampled(monkeypatch):
    monkeypatch.setattr(colors, "SAMPLES", 8)
    frames = np.zeros((4, 50, 50, 3), np.uint8)
    frames[2, 17, 31] = 200, 100, 0
    assert palette_of(frames).tolist() == [[0, 0, 0], [200, 100, 0]]
