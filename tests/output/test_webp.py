import numpy as np
import pytest

from firesim.errors import RenderError
from firesim.output import webp


@pytest.mark.parametrize("size", [(1, 1), (161, 123)])
def test_colour_is_close(size, glow, write_clip, play):
    frames = glow(4, *size)
    shown, _ = play(write_clip("a.webp", frames))
    assert np.abs(shown[..., :3] - frames).mean() < 1.5
    assert (shown[..., 3] == 255).all()


def test_alpha_is_exact_and_nothing_trails(glow, write_clip, play):
    frames = glow(3, alpha=True)
    frames += [np.full_like(frames[0], 255), np.zeros_like(frames[0]), frames[0]]
    shown, _ = play(write_clip("a.webp", frames))
    assert np.array_equal(shown[..., 3], np.array(frames)[..., 3])


def test_premultiplied_glow_survives(glow, write_clip, play):
    frames = np.array(glow(3, 160, 120, alpha=True))
    frames[..., 3] = 0
    shown, _ = play(write_clip("a.webp", frames))
    assert np.abs(shown - frames).mean() < 1.5


def test_a_clip_too_long_for_the_container_is_refused(monkeypatch, glow, write_clip):
    monkeypatch.setattr(webp, "_MOST_BYTES", 1000)
    with pytest.raises(RenderError, match="at most 4 GB"):
        write_clip("a.webp", glow())
