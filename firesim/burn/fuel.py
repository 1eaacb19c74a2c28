"""Stands a fuel's emitters on the sites of a burning picture, at the size and pace of each."""

import math
from itertools import count
from typing import NamedTuple

import numpy as np

from firesim.burn.front import Front
from firesim.effect.birth import SiteList
from firesim.fields.planes import noise
from firesim.maths.random import Stream
from firesim.preset import Preset, lineage
from firesim.preset.emitter import Emitter
from firesim.preset.schema import Camera, Flow
from firesim.preset.values import Span
from firesim.scene.adjust import BREEZE, resampled
from firesim.sim.schedule import drawn, word

FLAME = 100.0  # a fuel's units to a flame's height
QUICKEST = 2.0  # times the pace of a 1 m flame; a smaller one is steadier, not faster
WILDER = 0.35  # a larger flame has relatively finer tongues, by this power of its size
KEEPING_UP = 0.33  # the most of the band's passing that a particle of flame may live
TAIL = 0.48  # a site's size and time go as this inverse power of a random share
PATCH = 3.5  # flame heights across a patch of thick fuel, whose sites are larger and so fewer
GAPS = 1.4  # where the fuel is thin they thin out, by this times its cube
MOST_SITES, MOST_FORESHORTENING = 100_000, 5.0
HOLED = 1.25  # bands past the front by which a picture has burnt through
HELD = 0.5  # bands past the front at which a fire that stays is held
# A sheet's points and rows suit a flame so many pixels of the map high, and are halved for each
# halving of that.
SHEET_PIXELS, OCTAVES = 100.0, (-3, 1)
MOST_ALIVE = {"sheet": 300_000, "puff": 240_000, "dot": 20_000}  # particles or dots, an emitter
FEWEST_PUFFS, MOST_ADDED = 80, 3.0  # fewer would show apart, so up to this many times are born
PLUME, MERGING = 0.05, 0.65  # a flame under this share of the picture has larger puffs, by a power
PLAINER, PLAINEST_PUFF = 0.5, 200  # puffs lose dots by this power of the surplus, down to so many
LEGIBLE = 0.15  # what is left of the smoke's opacity over a drawing
MADE_UP = 0.7  # the power to which those that are left make up in opacity for those that are not

# The keys whose units hold 1/s, and 1/s².
RATES = "rate speed speed_end outward velocity drag drag_end spin spin_end turn turn_end"
RATES += " vortex vortex_end turbulence_frequency flicker_frequency steps_per_second"
ACCELERATIONS = "gravity gravity_end buoyancy buoyancy_end"


class Pace(NamedTuple):
    """How the front moves."""

    crossing: float  # seconds
    dwell: float  # seconds that the band takes to pass a place
    stays: bool
    haste: float = 1.0  # how much faster than in life the particles go, to end with a quick wipe


class Group(NamedTuple):
    """An emitter as it runs, at all its sites or at those of one size."""

    emitter: Emitter
    sites: SiteList | None  # a child has none
    quickness: float  # beside the pace of a 1 m flame


def staged(
    preset: Preset, front: Front, pace: Pace, origin: complex
) -> tuple[Preset, dict[str, SiteList]]:
    """The preset as it runs, in a space whose units are the map's pixels; and its emitters' sites.

    `origin` is the point of the map, as x + iy, that is to be the origin of that space.
    """
    emitters, flows, sites = {}, {}, dict[str, SiteList]()
    for name in preset.emitters:
        groups = _groups(name, preset, front, pace, origin)
        for index, (emitter, own, quickness) in enumerate(groups):
            label, flow = f"{name}.{index}" if index else name, None
            if emitter.flow:
                flow = f"{emitter.flow} at {quickness:.3f}"
                flows[flow] = _quickened_air(preset.flows[emitter.flow], quickness)
            steps = emitter.steps_per_second or preset.time.steps_per_second
            emitter = emitter.replace(flow=flow, steps_per_second=steps)
            emitters[label] = _quickened(emitter, quickness)
            sites |= {label: own} if own else {}
    camera = Camera(tilt=preset.camera.tilt, shutter=preset.camera.shutter)
    image = preset.image.replace(width=front.size[0], height=front.size[1])
    return preset.replace(emitters=emitters, flows=flows, camera=camera, image=image), sites


def _groups(name: str, preset: Preset, front: Front, pace: Pace, origin: complex) -> list[Group]:
    """Sheets make a group for each octave of size, with as many particles as that size needs."""
    emitter, usual = preset.emitters[name], _pace_of(front.flame_metres) * pace.haste
    if emitter.parent:
        return [Group(emitter, None, usual)]
    sites, sizes = _sites(name, emitter, front, pace, (origin, math.radians(preset.camera.tilt)))
    if emitter.puff:  # the smoke of many small flames merges into larger billows
        larger = max(PLUME * front.side / front.unit, 1) ** MERGING
        emitter = emitter.scaled("rate", 1 / larger)
        emitter = emitter.scaled("alpha alpha_end", LEGIBLE if front.is_drawing else 1)
        sites = sites._replace(scale=sites.scale * larger)
    is_lamp = any(light.emitter == name for light in preset.lights.values())
    if not (emitter.sheet and len(sizes)) or is_lamp or lineage.children(preset)[name]:
        return [Group(_thinned(emitter, sites, usual), sites, usual)]
    octaves = np.rint(np.log2(sites.scale * FLAME / SHEET_PIXELS)).clip(*OCTAVES)
    alive = _most_at_once(sites, 4.0**octaves) * _alive_at_one(emitter)
    fineness, groups = min(math.sqrt(MOST_ALIVE["sheet"] / max(alive, 1)), 1), []
    is_chasing = emitter.blend == "add" and not pace.stays
    least = emitter.lifetime.middle / (KEEPING_UP * pace.dwell) * is_chasing
    for octave in sorted(set(octaves.tolist()), reverse=True):
        size, share = float(sizes[octaves == octave].mean()), 2**octave * fineness
        wilder = emitter.replace(sheet=emitter.sheet.scaled("noise_size", size**-WILDER))
        quickness = max(_pace_of(front.flame_metres * size) * pace.haste, least)
        chosen = sites.chosen(octaves == octave)
        groups.append(Group(resampled(wilder, share, share, 1 / share), chosen, quickness))
    return groups


def smoke_drift(preset: Preset) -> complex:
    """How a staged fuel's smoke crosses the map: flame heights a second, as x + iy with y down."""
    flows = (preset.flows[one.flow] for one in preset.emitters.values() if one.lit and one.flow)
    flow = next(flows, Flow())
    rise = max(flow.speed_at_height, 1e-3)
    return complex(flow.wind.x + BREEZE * preset.adjust.wind * rise, -rise) / FLAME


def longest_life(preset: Preset, front: Front) -> float:
    """Seconds from a birth at any site until all that comes of it is gone."""
    reach = lineage.reach(preset)
    sizes = {name: one.sites.size.high if one.sheet else 1 for name, one in preset.emitters.items()}
    paces = {name: _pace_of(front.flame_metres * size) for name, size in sizes.items()}
    return max((reach[name] / pace for name, pace in paces.items()), default=0)


def _pace_of(metres: float) -> float:
    """Buoyant gas rises its own height in a time that goes as the root of that height."""
    return min(metres**-0.5, QUICKEST)


def _sites(
    name: str, emitter: Emitter, front: Front, pace: Pace, view: tuple[complex, float]
) -> tuple[SiteList, np.ndarray]:
    """They are spread evenly over the fuel. The second result has their sizes."""
    keys, (width, height), (origin, tilt) = emitter.sites, front.size, view
    stream = Stream(front.seed, f"sites.{name}")
    key = word(stream.bits()), word(stream.bits())
    receding = np.minimum(np.abs(np.gradient(front.v, axis=0)) * front.unit, MOST_FORESHORTENING)
    squares = (front.site_weights * (receding / front.scale**2)).cumsum(dtype=float)
    total = min(math.ceil(squares[-1] * keys.density), MOST_SITES)
    numbers = np.arange(total, dtype=np.uint32)
    draws = (drawn((key[0] + numbers, key[1]), slot) for slot in count())

    def between(span: Span) -> np.ndarray:
        return np.asarray(span.low + next(draws) * (span.high - span.low))

    at = squares.searchsorted((numbers + next(draws)) * (squares[-1] / max(total, 1)))
    rows, columns = np.divmod(at.clip(0, width * height - 1), width)
    u, v, scale = front.u[rows, columns], front.v[rows, 0], front.scale[rows, 0]
    # All emitters share the fuel's thickness, and each has its own patches besides.
    thick = 0.8 * noise(u / PATCH, v / PATCH, Stream(front.seed, "fuel"))
    thick += 0.6 * noise(u / PATCH * 2, v / PATCH * 2, stream)
    thick = np.exp(keys.patchy * (thick - thick.sum() / max(total, 1)))
    sizes = np.clip(keys.size.low * thick * (1 - next(draws)) ** -TAIL, *keys.size)
    lasts = np.clip(keys.lasts.low * (1 - next(draws)) ** -TAIL, *keys.lasts)
    begins, gain = between(keys.start), np.exp(keys.patchy * between(Span(-2, 1.2)))
    if front.keys.burns_through:  # nothing is left to burn in a hole
        lasts = np.minimum(lasts, HOLED - begins)
    start = front.arrival[rows, columns] * (pace.crossing / front.span) + begins * pace.dwell
    start, stop = np.maximum(start, 0), start + lasts * pace.dwell
    kept = (stop > start) & (next(draws) < np.minimum(GAPS * thick**3, 1 / thick))
    if pace.stays:
        stop, kept = stop + math.inf, kept & (begins + lasts > HELD)
    depth = front.depth[rows, 0] + between(keys.depth) * sizes * scale
    right, up = columns + 0.5 - origin.real, origin.imag - rows - 0.5
    cos, sin = math.cos(tilt), math.sin(tilt)
    position = np.stack([right, up * cos + depth * sin, depth * cos - up * sin])
    place = np.stack([u, 0 * u, -v]).astype(float) * FLAME
    sites = SiteList(start, stop, next(draws), place, position, scale * sizes / FLAME, gain)
    return sites.chosen(kept), sizes[kept]


def _thinned(emitter: Emitter, sites: SiteList, pace: float) -> Emitter:
    """Changes its rate if it would have too many particles, or too few puffs."""
    working = _most_at_once(sites, np.ones(len(sites.start)), emitter.lifetime.middle / pace)
    kind = "sheet" if emitter.sheet else "puff" if emitter.puff else "dot"
    surplus = max(working * _alive_at_one(emitter) / MOST_ALIVE[kind], 1)
    if puff := emitter.puff:
        points = max(round(puff.points / surplus**PLAINER), min(puff.points, PLAINEST_PUFF))
        alive = working * emitter.rate * emitter.lifetime.middle
        surplus *= points / puff.points * min(max(alive / FEWEST_PUFFS, 1 / MOST_ADDED), 1)
        puff = puff.replace(points=points).scaled("density", surplus**MADE_UP)
    return emitter.replace(puff=puff).scaled("rate", 1 / surplus)


def _alive_at_one(emitter: Emitter) -> float:
    sheet, puff = emitter.sheet, emitter.puff
    each = sheet.points * max(sheet.rings, 1) if sheet else puff.points if puff else 1
    return emitter.rate * emitter.lifetime.middle * each


def _most_at_once(sites: SiteList, weights: np.ndarray, life: float = 0.0) -> float:
    """The greatest sum of the weights of the sites at work, as a mean over `life` seconds."""
    moments = np.linspace(0, sites.start.max(initial=0) + life, 32)[:, None] + 1e-3
    overlap = np.minimum(sites.stop, moments) - np.maximum(sites.start, moments - life - 1e-3)
    return float((overlap.clip(0) * weights).sum(axis=1).max() / (life + 1e-3))


def _quickened(emitter: Emitter, pace: float) -> Emitter:
    emitter = emitter.scaled(RATES, pace).scaled(ACCELERATIONS, pace**2)
    emitter = emitter.scaled("lifetime trail", 1 / pace)
    if sheet := emitter.sheet:
        sheet = sheet.scaled("noise_frequency flicker_frequency", pace)
        emitter = emitter.replace(sheet=sheet)
    return emitter


def _quickened_air(flow: Flow, pace: float) -> Flow:
    flow = flow.scaled("rise top_speed puff puff_frequency swirl wind", pace)
    eddies = tuple(eddy.scaled("speed churn", pace) for eddy in flow.eddies)
    return flow.scaled("lift", pace**2).replace(eddies=eddies)
