"""Tests the order of a puff's dots, and dots that lie flat on its surface."""

import numpy as np
from numpy.testing import assert_allclose
from scenes import exposure

from firesim.backend.lanes import LANES

PUFF = '[emitter.a]; burst = 1; size = 80; blend = "alpha"; lit = true'


def drawn(**puff):
    keys = {"emitter__a__puff": {"points": 4000, "overlap": 1.3, **puff}, "space": "3d"}
    return exposure(PUFF, size=(500, 500), zoom=6, **keys).draw().lists["a"]


def splats(**puff):
    return drawn(**puff).splats


def test_a_packet_of_dots_is_a_compact_patch():
    dots = splats(fray=0)
    widths = np.ptp(dots.centre[:2].reshape(2, -1, LANES), axis=2)
    assert np.median(widths) * dots.shape[0, 0] < 3  # radii of a dot


def test_flat_dots_are_thin_edge_on_and_grow_only_as_swirls_stretch_the_skin():
    def radii(fray):
        round_, (narrow, lean, squat) = (
            splats(fray=fray).shape[0],
            splats(fray=fray, flatness=0.6).shape,
        )
        rows = np.array([[narrow, -narrow * lean], [0 * squat, squat]]).transpose(2, 0, 1)
        return round_[:, None] / np.linalg.svd(rows, compute_uv=False)

    least, most = radii(0).T
    assert_allclose([least.min(), least.max()], [0.4, 1], atol=0.01)
    assert_allclose(most, 1, atol=0.01)
    least, most = radii(0.15).T
    assert least.min() > 0.39 and np.mean(most > 1.3) > 0.2


def test_flat_dots_still_meet_their_neighbours_where_round_ones_part_into_ribs():
    def parted(flatness):
        dots = splats(fray=0.15, flatness=flatness)
        (dx, dy), (narrow, lean, squat) = np.diff(dots.centre[:2])[:, ::2], dots.shape[:, ::2]
        reach = np.hypot(dx / narrow, (dx * lean + dy) / squat) / np.hypot(dx, dy)
        return np.mean((np.hypot(dx, dy) > reach)[is_close])

    unfrayed, lit, _ = drawn(fray=0)
    gaps = np.linalg.norm(np.diff(lit.place)[:, ::2], axis=0) * 6 * unfrayed.shape[0, 0]
    is_close = (gaps < 0.9) & (np.sum(lit.normal[:, ::2] * lit.normal[:, 1::2], axis=0) > 0.8)
    assert parted(0) > 0.1
    assert parted(0.6) < 0.3 * parted(0)
