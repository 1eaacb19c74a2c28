"""Measures the effect's usual size and the plate's light, and matches one to the other."""

import math
from collections.abc import Sequence
from contextlib import closing

import numpy as np

from firesim.backend.threads import Pool
from firesim.effect.solids import placed_props
from firesim.fields.color import flame_of, light_of, shares_of
from firesim.media.footage import pictures
from firesim.prepare.prepass import Prepass
from firesim.preset import Preset
from firesim.preset.schema import Effect
from firesim.preset.values import Vector
from firesim.renderer.draw.camera import Framing, camera
from firesim.renderer.plate import match
from firesim.renderer.plate.compositor import PlateMatch
from firesim.renderer.plate.placement import Extent, Fire, Placement, origin_of, title_overhang
from firesim.renderer.plate.sources import Sources, sources
from firesim.renderer.plate.surroundings import Surroundings
from firesim.renderer.plate.veil import Veil
from firesim.scene import resolve

SIDE = 224  # pixels of each picture that is measured
MOMENTS, SPAN = 7, 1.0  # a steady effect is measured this often, over this many seconds
GROWN = 2.0  # seconds from the start, by which a steady effect is at its usual size
STRAYS = 0.012  # the share of the flame that may lie above its top, and below its bottom
FOOTING = 1.2  # a fire with no props burns a patch this many times as wide as its flame's foot
STRONG = 0.6  # of its greatest strength, from which a moment counts
PILOT = 0.15  # flame lower than this share of all that shows is only an ember under the smoke
TITLE_ROOM, MOST_SHRINKING = 0.9, 10  # a title that is too wide shrinks to this share of its room
FLUID_PILOT = 0.03  # the same under a fluid's plume, which dwarfs any flame


def matched(preset: Preset, prepass: Prepass) -> tuple[Preset, PlateMatch, Prepass]:
    """The preset as it suits the plate, what the composite needs to know, and its prepass."""
    pool = prepass.pool if prepass.pool.arrays is np else Pool()  # the composite is the CPU's
    files = sources(preset)
    if any(preset.effects[name].place for name in preset.placed):
        preset, extent, fires = _arranged(preset, files, prepass.pool)
        prepass = Prepass(preset, prepass.pool)
    else:
        fires = [_fire(prepass)]
        extent = fires[0].extent
    overhang, height = title_overhang(preset, files, extent), preset.plate.height
    if "height" not in preset.plate.stated and 1 < overhang < MOST_SHRINKING:
        height = height._replace(amount=height.amount * TITLE_ROOM / overhang)
        preset = preset.replace(plate=preset.plate.replace(height=height))
    footage, keys = files.plate, preset.plate
    size, middle = (footage.width, footage.height), footage.length // 2  # the first may be black
    with closing(pictures(footage, pool.size)) as reel:
        pixels = reel.at(middle, size)
    anchor = fires[0].at(Placement(preset, files, extent, size).anchor(middle))
    conditions = match.conditions(pixels, anchor, keys)
    suited, veil = match.matched(preset, conditions), None
    surroundings = Surroundings(suited, fires, conditions)
    if keys.veil and keys.match and preset.style.kind == "none":
        veil = Veil(suited, extent, fires, conditions)
    if not preset.image.transparent:
        # The composite does the dimming. Without a veil, flame does not dim the props either.
        opacity = suited.image.opacity if veil else 0.0
        suited = suited.replace(image=suited.image.replace(transparent=True, opacity=opacity))
    photograph = reel if footage.is_still else None
    plate = PlateMatch(preset, files, extent, conditions, surroundings, photograph, pool, veil)
    return suited, plate, prepass


def _fire(prepass: Prepass) -> Fire:
    scene, extent = resolve(prepass.preset), measured(prepass)
    fuel = [
        one.prop.reach * one.part.placement.at(0).scale for one in placed_props(scene) if one.burns
    ]
    radius = (
        max(fuel) * scene.preset.camera.scale / extent.height if fuel else FOOTING * extent.foot
    )
    is_open_fire = extent.is_flame and scene.preset.plate.ground and not prepass.fluids
    is_steady = scene.preset.time.loop or math.isinf(scene.last_death)
    start = min((part.start for part in scene.parts if part.preset.emitters), default=0.0)
    return Fire(extent, radius * extent.is_flame, start, smokes=is_steady and is_open_fire)


def _arranged(preset: Preset, files: Sources, pool: Pool) -> tuple[Preset, Extent, list[Fire]]:
    """Gives each effect that has a `place` the position and scale that put it there.

    The others stand at the anchor. If there are none, the anchor is the tallest effect's.
    """
    size, effects, keys = (files.plate.width, files.plate.height), preset.effects, preset.plate

    def alone(kept: dict[str, Effect], outer: Preset) -> Fire:
        placed = {name: preset.placed[name] for name in kept}
        return _fire(Prepass(outer.replace(effects=kept).with_placed(placed), pool))

    spots = {name: spot for name in preset.placed if (spot := effects[name].place)}
    heights = {name: effects[name].height or keys.height for name in spots}
    bare, others = preset.replace(emitters={}, props={}), preset.placed.keys() - spots.keys()
    own = {
        name: alone({name: effects[name].replace(position=Vector(), scale=1.0)}, bare)
        for name in spots
    }
    if others or preset.emitters or preset.props:
        fires = [alone({name: effects[name] for name in effects if name in others}, preset)]
        extent = fires[0].extent
    else:
        tallest = max(spots, key=lambda name: heights[name].of(size[1]))
        fires, extent = [], own[tallest].extent
        x, y = spots[tallest]
        place = keys.place if files.track else (x, y)  # a track has the anchor's place already
        preset = preset.replace(plate=keys.replace(place=place, height=heights[tallest]))
    anchor, scene = Placement(preset, files, extent, size).anchor(0), resolve(preset)
    lens = camera(scene.at(scene.warmup), Framing(0, 0), scene.warmup)
    # Units to a pixel of the preset's own picture, in the plane through the origin.
    units = (1 + np.dot(lens.target, lens.back) * lens.inverse_depth) / lens.scale
    moved = dict(effects)
    for name, (x, y) in spots.items():
        offset = (
            (complex(x.of(size[0]), y.of(size[1])) - anchor.point) / anchor.height / anchor.turn
        )
        share = heights[name].of(size[1]) / anchor.height
        flat = offset * extent.height * units
        position = Vector(
            *(flat.real * np.array(lens.right) - flat.imag * np.array(lens.up)).tolist()
        )
        scale = share * extent.height / own[name].extent.height
        moved[name] = effects[name].replace(position=position, scale=scale)
        fires.append(own[name]._replace(offset=offset, size=share))
    return preset.replace(effects=moved), extent, fires


def measured(prepass: Prepass) -> Extent:
    """The usual size of the flame, or of the smoke if there is hardly any flame."""
    scene, image = resolve(prepass.preset), prepass.preset.image
    if is_finite := math.isfinite(scene.last_death):
        times = np.linspace(0, math.sqrt(scene.last_death), 2 * MOMENTS + 1)[1:] ** 2
    else:
        start = max(scene.warmup, GROWN + max(part.start for part in scene.parts))
        times = start + np.linspace(0, SPAN, MOMENTS)

    def extent_in(framing: Framing) -> Extent | None:
        seen = prepass.pictures(times.tolist(), framing, props=False)
        moments: list[tuple[Extent, Extent]] = []
        for picture in seen:
            moments.append(_extents(picture))
            flames = [flame.weight for flame, _ in moments]
            if is_finite and prepass.fluids and flames[-1] < STRONG * max(flames):
                break  # the rest would be solved only to be left out
        extent = _usual(moments, FLUID_PILOT if prepass.fluids else PILOT)
        return extent and extent._replace(height=extent.height / framing.zoom)

    zoom = SIDE / (2 * max(image.width, image.height))
    rough = extent_in(Framing(SIDE, SIDE, zoom))
    if rough is None:
        return Extent(image.height, 0.0, is_flame=False)
    if rough.height * zoom > SIDE / 10:
        return rough
    closer = min(SIDE / (4 * rough.height), 16 * zoom)  # it was too small to measure well
    return extent_in(Framing(SIDE, SIDE, closer, *origin_of(prepass.preset))) or rough


def _extents(picture: np.ndarray) -> tuple[Extent, Extent]:
    """Of the flame, and of everything."""
    rows, columns = (np.flatnonzero(picture[..., 3].max(axis=axis)) for axis in (1, 0))
    picture = picture[rows.min(initial=SIDE) : rows.max(initial=0) + 1]
    picture = picture[:, columns.min(initial=SIDE) : columns.max(initial=0) + 1]
    alpha = shares_of(picture[..., 3])
    light = light_of((picture[..., :3] * alpha[..., None]).astype(np.uint8))
    flame = np.sqrt(flame_of(light, alpha))
    return _extent(flame, is_flame=True), _extent(np.maximum(alpha - 0.06, 0), is_flame=False)


def _extent(weights: np.ndarray, *, is_flame: bool) -> Extent:
    def ends(line: np.ndarray, share: float) -> list[float]:
        sums = np.cumsum(np.append(0, line))
        wanted = np.multiply([share, 1 - share], sums[-1])
        return [float(end) for end in np.interp(wanted, sums, np.arange(len(sums)))]

    if not weights.any():
        return Extent(0.0, 0.0, is_flame)
    top, bottom = ends(weights.sum(axis=1), STRAYS)
    left, right = ends(weights[int(bottom - (bottom - top) / 4) :].sum(axis=0), 0.03)
    return Extent(bottom - top, (right - left) / 2 / (bottom - top), is_flame, float(weights.sum()))


def _usual(moments: list[tuple[Extent, Extent]], pilot: float) -> Extent | None:
    """The median of the moments in which it burns, or smokes, at near its full strength."""

    def median(extents: Sequence[Extent]) -> Extent:
        most = max(extent.weight for extent in extents)
        strong = [extent for extent in extents if extent.weight >= STRONG * most]
        height, foot = np.median([extent[:2] for extent in strong], axis=0).tolist()
        return strong[0]._replace(height=height, foot=foot)

    flame, whole = map(median, zip(*moments, strict=True))
    if flame.height > pilot * whole.height:
        return flame
    return whole if whole.height else None
