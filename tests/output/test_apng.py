import av
import numpy as np
import pytest


@pytest.mark.parametrize("alpha", [False, True])
def test_every_pixel_comes_back_even_under_zero_alpha(alpha, glow, write_clip, play):
    frames = glow(4, 401, 303, alpha)
    frames += [frames[-1], np.zeros_like(frames[0]), frames[0]]
    shown, _ = play(write_clip("a.apng", frames))
    assert np.array_equal(shown[..., : 3 + alpha], frames)


def test_sixteen_bits_come_back(write_clip):
    frames = np.random.default_rng(1).integers(1 << 16, size=(3, 9, 11, 4), dtype=np.uint16)
    with av.open(write_clip("a.apng", frames)) as container:
        assert np.array_equal([frame.to_ndarray() for frame in container.decode()], frames)
