import numpy as np


def panels(strip, count):
    """Without their first columns, where the separators lie."""
    return [panel[:, 1:] for panel in np.split(strip, count, axis=1)]


def test_four_fitted_panels_with_separators_inside(firesim):
    firesim.ok("timeline glow.toml --frames 4")
    strip = firesim.read("timeline.png")
    assert strip.shape == (300, 800, 3)
    assert np.flatnonzero(strip[0, :, 0] > 32).tolist() == [200, 400, 600]
    assert (strip[:, [200, 400, 600]] == 64).all()
    light = [panel.sum() for panel in panels(strip, 4)]
    assert 0 < light[0] < light[1] < light[3]
    lit = panels(strip, 4)[3].max(axis=2) > 16
    assert max(lit.any(axis=0).mean(), lit.any(axis=1).mean()) > 0.6  # it fills the panel


def test_panels_are_stills_evenly_spaced_up_to_the_still(firesim):
    strip = firesim.picture("timeline glow.toml --frames 2 --panel 64x48 --fit none --at 0.5")
    for panel, time in zip(panels(strip, 2), (0.75, 1.5), strict=True):
        still = firesim.picture(f"render glow.toml --warmup 0 --at {time}")
        assert np.array_equal(panel, still[:, 1:])


def test_times_keep_the_order_in_which_they_are_given(firesim):
    line = "timeline glow.toml --panel 30x40 --times"
    early, late = panels(firesim.picture(f"{line} 0.2,0.9"), 2)
    shuffled = panels(firesim.picture(f"{line} 0.9,0.2,0.9"), 3)
    assert not np.array_equal(early, late)
    assert np.array_equal(shuffled[0], shuffled[2])
    assert shuffled[1].sum() < shuffled[0].sum()


def test_a_loop_shows_one_period_ending_at_the_still(firesim):
    loop = "glow.toml --loop --warmup 0"
    shown = panels(firesim.picture(f"timeline {loop} --panel 64x48 --fit none"), 4)
    assert len({panel.tobytes() for panel in shown}) == 4
    assert np.array_equal(shown[-1], firesim.picture(f"render {loop}")[:, 1:])


def test_a_still_at_the_start_is_mentioned(firesim):
    assert "--times" in firesim.ok("timeline glow.toml --warmup 0 --panel 8x8").err
