"""Stands a fuel on the picture that it burns, and matches it to that picture's light."""

from contextlib import closing

import numpy as np

from firesim.backend.threads import Pool
from firesim.burn.fuel import staged
from firesim.burn.timing import burning
from firesim.effect.birth import SiteList
from firesim.media.footage import Reel, opaque
from firesim.preset import Preset
from firesim.preset.kinds.plates import Length
from firesim.renderer.burning.burner import Burner
from firesim.renderer.plate import match
from firesim.renderer.plate.compositor import PlateMatch
from firesim.renderer.plate.placement import Anchor, Extent
from firesim.renderer.plate.sources import sources
from firesim.renderer.plate.surroundings import Surroundings

SURROUNDINGS = 3.0  # flame heights around the region's middle, whose light counts most


def alight(preset: Preset, pool: Pool) -> tuple[Preset, PlateMatch, Burner, dict[str, SiteList]]:
    """Returns the fuel as it runs, the plate's match, the burner and the emitters' sites.

    The map is placed as any effect is: it is as high as the plate, and moves with the track.
    """
    files, fire = sources(preset), burning(preset)
    front, size = fire.front, (files.plate.width, files.plate.height)
    shrink, (rows, columns) = front.size[1] / size[1], np.nonzero(front.inside)
    x, y, scale, rotation = files.track.at(0) if files.track else (0.0, 0.0, 1.0, 0.0)
    origin = complex(x, y) * shrink
    running, sites = staged(preset, front, fire.pace, origin)
    place, height = (Length(x, False), Length(y, False)), Length(100 / scale, True)
    camera = running.camera.replace(roll=rotation)  # the first frame is upright
    running = running.replace(camera=camera, plate=preset.plate.replace(place=place, height=height))
    placed, extent = running, Extent(front.size[1], 0.0, is_flame=True)

    with closing(Reel(files.plate, pool.size)) as reel:
        pixels = opaque(reel.at(0, size))
    middle = np.divide([columns.mean(), rows.mean(), SURROUNDINGS * front.unit], shrink)
    conditions = match.conditions(pixels, Anchor(*middle), preset.plate)
    if front.keys.burns_through or front.is_drawing or fire.keeps_alpha:  # it must stay clean
        conditions = conditions._replace(black=np.zeros(3), grain=0.0)
    if front.is_drawing:  # its colours are not those of any light
        conditions = conditions._replace(tint=np.ones(3))
    running = match.matched(running, conditions)
    burner = Burner(running, fire, origin, conditions, pool)
    if burner.shows_plate or not preset.image.transparent:  # the composite does the dimming
        running = running.replace(image=running.image.replace(transparent=True, opacity=0.0))
    surroundings = Surroundings(running, (), conditions)
    photograph = reel if files.plate.is_still else None
    plate = PlateMatch(placed, files, extent, conditions, surroundings, photograph, pool)
    return running, plate, burner, sites
