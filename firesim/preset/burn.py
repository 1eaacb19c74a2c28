"""Declares the keys that set part of a picture alight: `[burn]`, and an emitter's `sites`."""

import re
from typing import NamedTuple

from firesim.preset import kinds as k
from firesim.preset.kinds.plates import LENGTH, Distance, Footage, Length, Media, Spot
from firesim.preset.record import Kind, Mistake, Place, any_of, list_of, typed
from firesim.preset.table import Key, Maybe, Table

Points = tuple[tuple[Length, Length], ...]
MOST_REGIONS, MOST_POINTS = 256, 4096


class Ignition(NamedTuple):
    where: str | Points | None  # a side, or points along a line; None leaves it to the region
    seconds: float


def _points(text: str, place: Place) -> Points:
    pairs = re.sub(r"\s*,\s*", ",", text).split()
    if any(pair.count(",") > 1 for pair in pairs):
        raise Mistake('needs a space between its points, as in "10,10 100,100".')
    if len(pairs) > MOST_POINTS:
        raise Mistake(f"has {len(pairs):,} points, and the limit is {MOST_POINTS:,}. Use a matte.")
    return tuple(Spot().read(pair, place) for pair in pairs)


class Regions(Kind[tuple[Media | Points, ...]]):
    description = 'a matte, points such as "590,300 64%,40%", or a list of those'
    schema = any_of(
        typed("string"),
        list_of(typed("string"), 0, MOST_REGIONS),
        list_of(Spot.schema, 2, MOST_POINTS),
    )

    def read(self, value: object, place: Place) -> tuple[Media | Points, ...]:
        if isinstance(value, list | tuple) and any(isinstance(one, list | tuple) for one in value):
            return (tuple(Spot().read(one, place) for one in self.items(value, 2, MOST_POINTS)),)
        given = self.items(value, 0, MOST_REGIONS) if isinstance(value, list | tuple) else [value]
        return tuple(self._one(one, place) for one in given)

    def _one(self, value: object, place: Place) -> Media | Points:
        if not isinstance(value, str) or not re.fullmatch(r"(?:[-+0-9.,%\s]|px)+", value):
            return Footage().read(value, place)
        if len(points := _points(value, place)) < 2:
            raise Mistake("needs two corners of a rectangle, or three or more of a polygon.")
        return points


class IgnitionFrom(Kind[Ignition]):
    sides, seconds = k.SweepFrom.sides, k.SweepFrom.seconds
    form = r"^(?:([^:]+):)? *([0-9]+\.?[0-9]*|\.[0-9]+) *s?$"
    description = (
        'SECONDS or WHERE:SECONDS, such as "20%,80%:3", where WHERE is points, ' + sides.description
    )
    schema = any_of(seconds.schema, typed("string", pattern=form))

    def read(self, value: object, place: Place) -> Ignition:
        if not isinstance(value, str):
            return Ignition(None, self.seconds.read(value, place))
        if not (parts := re.fullmatch(self.form, value)):
            raise self.refusal(value)
        where, seconds = (parts[1] or "").strip(), self.seconds.read(float(parts[2]), place)
        if re.match(LENGTH, where):
            return Ignition(_points(where, place), seconds)
        side = where and self.sides.read(where.lower().replace("center", "centre"), place)
        return Ignition(side or None, seconds)


class Burn(Table):
    """Sets the plate alight, and makes this preset its fuel. See [Burning a picture](burn.md)."""

    region = Key(Regions(), [], "What burns. By default the picture's opaque part.")
    metres = Maybe(
        k.Number(0.001, 100_000), "The region's real width; by default its share of `view`.", "m"
    )
    horizon = Maybe(Distance(signed=True), "The region is ground that recedes to this height.")
    ignite = Key(IgnitionFrom(), 8, "Where it catches, and how long the front takes to cross.")
    away = Key(k.Flag(), False, "It burns through, to alpha or the background.")
    into = Maybe(Footage(), "It burns through to this picture or clip.")

    view = Key(k.Number(0.001, 100_000), 20, "The real width that the picture is taken for.", "m")
    flame = Key(k.Number(0.001, 100), 0.3, "A flame's height, in a region 1 m wide.", "m")
    growth = Key(k.Number(0, 1), 0.5, "That height goes as this power of `metres`.")
    share = Key(k.Number(0, 1), 1, "How much of a large region carries flames: its dark patches.")
    band = Key(k.Number(0.01, 1000), 2, "Depth of the burning band.", "flame heights")
    stays = Key(k.Flag(), False, "What has caught keeps burning, unless it burns through.")
    rough = Key(k.Number(0, 10), 1, "How ragged the front is.")
    snap = Key(k.Number(0, 10), 1, "How far typed edges move to the picture's own, or roughen.")
    relief = Key(k.Number(0, 10), 1, "How far the picture's detail stands in front of flames.")
    scorch = Key(k.Number(0, 100), 1, "How far ahead the picture browns.", "flame heights")
    char = Key(k.Number(0, 1), 1, "How black it turns.")
    cockle = Key(k.Number(0, 10), 0, "Wrinkles in the char, in place of the picture's texture.")
    embers = Key(k.Number(0, 10), 1, "Glowing specks in the char.")
    ash = Key(k.Number(0, 10), 1, "Pale ash on the char.")
    glow = Key(k.Number(0, 10), 0, "Fire seen within, as through a window.")
    soot = Key(k.Number(0, 10), 0, "The stain above the region.")
    billows = Key(k.Number(0, 2), 0, "Lumps and their shading, where the smoke is thick.")

    @property
    def burns_through(self) -> bool:
        return self.away or self.into is not None


class Sites(Table):
    """Under `[burn]`, an emitter works at each of many sites while the front passes over it.

    There 100 units are a flame's height, and times are those of a flame 1 m high.
    """

    density = Key(k.Number(0, 1000), 4, "Sites in a square of one flame height.")
    size = Key(k.Range(0.01, 100), 1, "Scales each. Most are near the low end, and a few large.")
    start = Key(k.Range(-10, 1000), 0, "How far past the front is when it begins.", "bands")
    lasts = Key(k.Range(0, 1000), 1, "How much further when it ends. A few linger.", "bands")
    patchy = Key(k.Number(0, 10), 0, "How much they gather, and grow, where the fuel is thick.")
    depth = Key(k.Range(-100, 100), 0, "How far in front of the picture.", "its own heights")
