"""Works out how fast a burn's front moves, when it looks its best, and when it is over."""

import math
from contextlib import closing
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from firesim.burn.front import Front
from firesim.burn.fuel import HOLED, Pace, longest_life
from firesim.media.footage import Footage, Reel, least_alpha
from firesim.media.reader import examined
from firesim.paths import stamp
from firesim.preset import Preset
from firesim.preset.burn import Burn
from firesim.preset.kinds.plates import Media

AT_ONCE = 1.2  # seconds that the band takes to pass, where all is lit together
BRIEFEST, LONGEST = 0.08, 0.5  # otherwise: at least so many seconds, and at most this of a crossing
AFTERMATH = 0.3  # of the time that it takes to burn through: the most that any ash outlives that
SHADOWED = 0.5  # flame heights inside a hole, beyond which its edge leaves no trace
BEST = 0.3, 0.3  # a still's front has passed this share of the region, and then of a band
OPAQUE = 0.98
SETTLED = 7.0  # seconds that the smoke of a 1 m flame takes to build up


class Burning(NamedTuple):
    """Times are seconds from the ignition."""

    front: Front
    pace: Pace
    best: float
    end: float  # of the flames; what burns through has then left nothing behind

    @property
    def keeps_alpha(self) -> bool:
        """Whether the background can show, through a hole or around a logo."""
        keys = self.front.keys
        if keys.into:
            return _has_alpha(examined(keys.into))
        return keys.away or float(self.front.alpha.min()) < OPAQUE


def burning(preset: Preset) -> Burning:
    keys, front = preset.burn, front_of(preset)
    assert keys
    crossing = keys.ignite.seconds
    dwell = max(crossing * min(keys.band / front.span, LONGEST), BRIEFEST) if crossing else AT_ONCE
    pace = Pace(crossing, dwell, stays=(keys.stays or not crossing) and not keys.burns_through)
    best = float(np.quantile(front.arrival[front.inside], BEST[0])) / front.span * crossing
    best += BEST[1] * dwell
    if pace.stays:
        best = max(crossing + dwell, SETTLED * math.sqrt(front.flame_metres))
    if not keys.burns_through:
        return Burning(front, pace, best, crossing + dwell)
    gone, life = crossing + HOLED * dwell, longest_life(preset, front)
    haste = max(life / (AFTERMATH * gone), 1)
    end = gone + max(life / haste, SHADOWED / keys.band * dwell)
    return Burning(front, pace._replace(haste=haste), best, end)


@lru_cache(maxsize=1)
def _has_alpha(footage: Footage) -> bool:
    with closing(Reel(footage, 1)) as reel:
        return least_alpha(reel.at(0, (footage.width, footage.height))) < OPAQUE


def front_of(preset: Preset) -> Front:
    """Planning and rendering both ask, so it is kept while the files stay as they are."""
    keys = preset.burn
    assert keys and preset.plate.file
    files = (file for one in keys.region if isinstance(one, Media) for file in one.files)
    untimed = keys.replace(ignite=keys.ignite._replace(seconds=0.0))
    plate, wind = examined(preset.plate.file), preset.adjust.wind
    return _front(untimed, plate, preset.seed, wind, tuple(map(stamp, files)))


@lru_cache(maxsize=1)
def _front(keys: Burn, plate: Footage, seed: int, wind: float, _stamps: object) -> Front:
    return Front(keys, plate, seed, wind)
