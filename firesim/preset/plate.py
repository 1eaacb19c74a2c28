"""Declares the keys that put an effect into a photograph or a video."""

from firesim.preset import kinds as k
from firesim.preset.kinds.plates import Bearing, Distance, Footage, Spot, TrackSource
from firesim.preset.table import Key, Maybe, Table


class Plate(Table):
    """A photograph or video that the effect is put into. See [Plates](plates.md)."""

    file = Maybe(Footage(), "It gives the size, and any rate, length and sound.")
    place = Key(Spot(), "50%,85%", "Where the effect's origin stands, from the top left.")
    height = Key(
        Distance(), "40%", "The flame's usual height, or the smoke's if there is no flame."
    )
    track = Maybe(TrackSource(), "A CSV of `frame,x,y` to follow, or the picture itself.")
    blur = Key(k.Number(0, 4), 1, "Motion blur along the track. 1 is a shutter of 180 degrees.")
    holdout = Maybe(Footage(), "A matte. White is in front of the effect.")
    light = Key(k.Number(0, 10), 1, "The light and shadow that the effect casts on the plate.")
    opacity = Key(k.Number(0, 10), 1, "How much flame dims what is behind it.")
    haze = Key(k.Number(0, 10), 1, "Heat shimmer.")
    match = Key(
        k.Number(0, 1), 1, "How far exposure, the smoke's light and grain follow the plate."
    )
    ground = Key(k.Flag(), False, "The origin is on the ground, which is then lit and scorched.")
    sun = Maybe(Bearing(), "Where the plate's sun is. By default it is estimated.")
    veil = Key(k.Number(0, 4), 1, "The plate's haze and softness, and a day fire's thin smoke.")
    scorch = Key(k.Number(0, 4), 1, "How far around a fire the ground is dried, charred and ashen.")
