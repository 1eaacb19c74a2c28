"""Lists the places of a burning picture at which an emitter works, and when it does."""

from typing import NamedTuple

import numpy as np

from firesim.fields.color import smooth

CATCHING, DYING = 0.3, 0.5  # shares of a site's time
SLOWEST_CATCH = 0.6  # seconds, for one that burns for long


class SiteList(NamedTuple):
    """One entry for each site.

    All are simulated in one space and one air, each at its own `place`. What is born there is
    drawn in the site's pose, as a moving effect's particles are in the pose of their birth.
    """

    start: np.ndarray  # seconds
    stop: np.ndarray  # inf if it keeps burning
    phase: np.ndarray  # from 0 to 1: the share of its first birth that is owed at the start
    place: np.ndarray  # (3, sites), in the emitter's own space
    position: np.ndarray  # (3, sites): where that is in the scene
    scale: np.ndarray
    gain: np.ndarray  # multiplies a sheet's opacity

    def chosen(self, which: np.ndarray) -> "SiteList":
        return SiteList._make(column[..., which] for column in self)

    def strength(self, site: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """From 0 to 1, as each catches and dies down."""
        length, age = self.stop[site] - self.start[site], seconds - self.start[site]
        caught = smooth(age / np.minimum(length * CATCHING, SLOWEST_CATCH))
        strength: np.ndarray = caught * smooth((1 - age / length) / DYING)
        return strength

    def poses(self, site: np.ndarray) -> np.ndarray:
        """The columns of a `BirthPose`."""
        scale, poses = self.scale[site], np.zeros((12, len(site)), np.float32)
        poses[:3] = self.position[:, site] - self.place[:, site] * scale
        poses[3] = poses[5] = scale
        return poses
