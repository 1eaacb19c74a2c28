import av
import numpy as np
import pytest
from PIL import Image

from firesim.output import budget
from firesim.output.palette import BRIGHT_CUT, DARK_CUT


def local_error(shown, frames):
    """The root mean square error that is left when blocks of 4x4 pixels are merged."""
    error = shown[..., :3] - np.array(frames)
    count, height, width, _ = error.shape
    return np.sqrt(
        (error.reshape(count, height // 4, 4, width // 4, 4, 3).mean((2, 4)) ** 2).mean()
    )


@pytest.mark.parametrize("size", [(1, 1), (5, 3), (131, 257)])
@pytest.mark.parametrize("colors", [1, 2, 255])
def test_a_clip_of_few_colours_is_exact(size, colors, write_clip, play):
    random = np.random.default_rng(colors)
    frames = random.integers(256, size=(colors, 3), dtype=np.uint8)[
        random.integers(colors, size=(4, *size))
    ]
    path = write_clip("a.gif", frames)
    shown, _ = play(path)
    assert np.array_equal(shown[..., :3], frames)
    assert (shown[..., 3] == 255).all()
    with av.open(path) as container:
        decoded = [frame.to_ndarray(format="rgb24") for frame in container.decode()]
    assert np.array_equal(decoded, frames)


def test_still_areas_do_not_flicker_and_a_flat_ground_is_exact(glow, write_clip, play):
    frames = np.array(glow(8, 200, 120))
    frames[:, :20] = np.random.default_rng(1).integers(256, size=(20, 200, 3))  # a photograph
    shown = play(write_clip("a.gif", frames))[0][..., :3]
    assert not np.array_equal(shown, frames)
    still = (frames[1:] == frames[:-1]).all(axis=-1)
    assert np.array_equal(shown[1:][still], shown[:-1][still])
    ground = (frames == frames[0, -1, -1]).all(axis=-1)
    assert np.array_equal(shown[ground], frames[ground])


def test_glow_bands_far_less_than_with_a_palette_for_each_frame(glow, write_clip, play):
    frames = glow(4, 400, 300)
    shown, _ = play(write_clip("a.gif", frames))
    plain = np.array([Image.fromarray(frame).quantize().convert("RGB") for frame in frames], int)
    assert local_error(shown, frames) < 0.6 * local_error(plain, frames)


def test_a_transparent_clip_has_no_trails_and_keeps_its_empty_frames(glow, write_clip, play):
    lit = glow(3, alpha=True)
    empty = np.zeros_like(lit[0])
    frames = np.array([empty, lit[0], lit[2], empty, empty, lit[1], lit[1], empty])
    path = write_clip("a.gif", frames)
    with av.open(path) as container:
        by_ffmpeg = np.array([frame.to_ndarray(format="rgba") for frame in container.decode()])
    for shown in play(path)[0], by_ffmpeg:
        assert not shown[frames[..., 3] < BRIGHT_CUT][:, 3].any()
        solid = frames[..., 3] >= DARK_CUT
        assert (shown[solid][:, 3] == 255).all()
        assert np.abs(shown[solid].astype(int) - frames[solid])[:, :3].mean() < 2


@pytest.mark.parametrize(
    ("color", "first"), [((255, 120, 20), range(96, 129)), ((90, 55, 40), range(180, 220))]
)
def test_alpha_is_cut_cleanly_and_thin_smoke_leaves_no_specks(color, first, write_clip, play):
    frame = np.full((64, 256, 4), (*color, 0), np.uint8)
    frame[..., 3] = np.arange(256)
    shown = play(write_clip("a.gif", [frame]))[0][0]
    cut = shown[0, :, 3].argmax()
    assert cut in first
    assert not shown[:, :cut, 3].any()
    assert (shown[:, cut:] == (*color, 255)).all()


def test_a_clip_with_nothing_in_it_is_still_a_clip(write_clip, play):
    shown, durations = play(write_clip("a.gif", np.zeros((3, 4, 5, 4), np.uint8)))
    assert durations == [40, 40, 40]
    assert not shown[..., 3].any()


@pytest.mark.parametrize("alpha", [False, True])
def test_deflating_the_spool_changes_nothing(monkeypatch, alpha, glow, write_clip):
    frames = glow(6, alpha=alpha)
    plain = write_clip("a.gif", frames).read_bytes()
    monkeypatch.setattr(budget, "PLAIN_BYTES", 1)
    assert write_clip("a.gif", frames).read_bytes() == plain
