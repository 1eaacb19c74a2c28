"""Turns steps of the gas into a volume to draw: the smoke's outline, thickness and warmth.

The outline is where the smoke is denser than its surroundings, so it stays crisp as the smoke
thins. It is kept as a signed distance, to which the marcher adds billows.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    absolute,
    bits_of,
    floats,
    fma,
    maximum,
    minimum,
    read,
    sqrt,
    vec3,
    write,
)
from firesim.backend.threads import Pool
from firesim.fluid.grids import (
    GRAIN,
    Cells,
    Fields,
    Window,
    as_cells,
    blurred,
    cell_count,
    coarse_place,
    move_into,
    place_of,
    read3,
    sample,
    sample_tiled,
    write3,
)
from firesim.fluid.noise import SIDE, Beat, Tile, tile
from firesim.fluid.physics import Wind, advect, gradient
from firesim.fluid.solver import COARSE, LEVELS, MOST_KEPT, Packed, aligned, clipped, solid_cells
from firesim.maths.elementary import clamp, exp, saturate, smooth
from firesim.maths.solids import Solids
from firesim.maths.vector import length, vector
from firesim.scene.fluid import Grid

MARGIN = 4  # cells around the smoke, for its billows and its motion between steps
SURROUNDINGS, SMOOTHING, DRIFT = 4.0, 0.95, 6.0  # cells over which each is blurred
CONTRAST, THINNEST = 0.72, 0.03  # inside, smoke is over that share of its surroundings, plus this
THICKNESS, HAZE = 7.0, 1.0  # extinction for each cell: within the outline, and of all smoke
USUAL_CELLS = 96  # at which a `density` of 1 is set; finer cells each hold less
DISSOLVING = 0.08  # smoke thinner than this is more haze than billows
# Smoke thins out over these shares of the box, at its top and at its sides from floor to top.
TOP_FADE, LOW_FADE, HIGH_FADE = 0.36, 0.1, 0.22
WALL = 6.0  # cells over which it does so at least
GROUND = 1.8  # cells over which smoke thins towards the floor
CLEARANCE = 0.24  # the same in mid-air, for each cell from the source
IGNITION, WARMTH = 1.63, 4.6  # heat is WARMTH * glow / sqrt(smoke) - IGNITION, and 1 in full flame
SOLID = 2.0  # a solid's extinction for each cell
FRONT = 0.4  # of the box's height, over which a loop's smoke fades as it catches or dies
EVERYWHERE = -1.0, 2.0
NOWHERE = 3.0  # cells added to the distance where there is no smoke around


class Share(NamedTuple):
    """A packed step's part in a moment."""

    packed: Packed
    steps: float  # from the step to the moment
    weight: float
    levels: tuple[float, float] = EVERYWHERE  # shares of the box's height between which it shows


class VolumeCells(NamedTuple):
    """What the kernels that draw a volume read. `body` is its full size."""

    beat: Beat
    tile: Tile
    body: Cells  # thickness, heat and haze; depth within the outline
    skin: Cells  # the slope of that depth; the share of dust
    medium: Cells  # at half size: extinction, the fire's light, and that spread out; nothing
    drift: Cells  # at a quarter: the billows' velocity; their lag


class Unpacking(Record):
    corner: Triple  # of the volume, in the box
    from_air: Triple  # the same in the step's window
    box: Triple
    origin: Triple  # of the effect, in the box
    clearance: float  # how fast the clear air above the floor deepens, away from there
    weight: float
    lowest: float
    highest: float


def cells_of(
    shares: Sequence[Share], grid: Grid, solids: Solids, beat: Beat, density: float, pool: Pool
) -> tuple[Window, VolumeCells] | None:
    """None if there is no smoke. The beat's origin is that of the box."""
    if not (shares := [share for share in shares if share.packed.smoke and share.weight > 0]):
        return None
    smoke = np.array([share.packed.smoke for share in shares])
    low, high = smoke[:, 0].min(axis=0) - MARGIN, smoke[:, 1].max(axis=0) + MARGIN
    window = aligned(clipped(low, high, grid.shape), grid.shape)
    solid = solid_cells(solids, grid, window, pool)
    fields = _mixed(shares, window, grid, pool)
    body, skin, medium = _shaped(fields, solid, density, window, grid, pool)
    beat = Beat(
        time=beat.time,
        steps=beat.steps,
        period=beat.period,
        origin=np.add(beat.origin, window.corner),
    )
    return window, VolumeCells(
        beat, tile(), body, skin, medium, as_cells(_drift(shares, window, pool))
    )


def _shaped(fields: Any, solid: Any, density: float, window: Window, grid: Grid, pool: Pool) -> Any:
    """The cells of the body, the skin and the medium. Each array is reused once it is read."""
    if solid is not None:
        fields[:3] += solid * 2.5 * blurred(fields[:3], 1.3, pool)  # so that no gap shows
    around = blurred(fields[:1], SURROUNDINGS, pool)
    fields[3] = (fields[0] / (CONTRAST * around[0] + THINNEST) - 0.5).clip(0, 1)
    smoothed = blurred(fields, SMOOTHING, pool)
    usual, lowest = USUAL_CELLS / max(grid.shape), window.low[0]
    pool.rows(
        shape_body, around.size, GRAIN, usual, usual * density, lowest, around, fields, smoothed
    )
    if solid is not None:
        smoothed[2:3] += SOLID * solid
    half = blurred(smoothed[2:], 0.8, pool, 2)
    spread = blurred(half[1:], 0.9, pool) + blurred(half[1:], 3.5, pool)
    pool.rows(shape_skin, around.size, GRAIN, fields, smoothed)
    medium = np.concatenate([half, spread, 0 * spread])
    return [as_cells(one) for one in (fields, smoothed, medium)]


def _mixed(shares: Sequence[Share], window: Window, grid: Grid, pool: Pool) -> Any:
    """Smoke, dust and glow. Each step is moved on to the moment, so that nothing is doubled."""
    fields, (high, wide, deep) = pool.arrays.zeros((4, *window.shape), np.float32), grid.shape
    velocity, seen, spare = pool.arrays.empty((3, 3, *window.shape), np.float32)
    for packed, steps, weight, (lowest, highest) in shares:
        unpacking = Unpacking(
            corner=window.corner,
            from_air=np.subtract(window.corner, packed.window.corner),
            box=(wide - 1, high - 1, deep - 1),
            origin=np.divide(grid.corner, -grid.cell),
            clearance=0 if grid.has_floor else CLEARANCE,
            weight=weight,
            lowest=lowest,
            highest=highest,
        )
        words = move_into(spare[:1], window, packed.seen(pool), packed.window)
        given = unpacking, tile().swirls, packed.air, words, velocity, seen
        pool.rows(unpack, words.size, GRAIN, *given)
        for axis in range(3 if steps else 0):
            pool.rows(advect, words.size, GRAIN, velocity, Wind(height=1), axis, steps, seen, spare)
            seen, spare = spare, seen
        fields[:3] += seen
    return fields


def _drift(shares: Sequence[Share], window: Window, pool: Pool) -> np.ndarray:
    """The smoke's velocity, smoothed. Billows that took its true one would be torn to streaks."""
    coarse = window.shrunk(COARSE)
    sums = pool.arrays.zeros((4, *coarse.shape), np.float32)
    for packed, _, weight, _ in shares:
        own = packed.air.transpose(3, 0, 1, 2), packed.window.shrunk(COARSE)
        air = move_into(np.empty_like(sums), coarse, *own)
        air[3] = air[3].clip(0, 0.2) * weight
        air[:3] *= air[3]
        sums += air
    drift = blurred(sums, DRIFT / COARSE, pool)
    drift[:3] /= drift[3] + 1e-6
    noise = tile().swirls[
        np.ix_(*(2 * np.arange(*ends) % SIDE for ends in zip(*coarse, strict=True)))
    ]
    drift[3] = pool.arrays.asarray(0.55 * noise[..., 0] / np.sqrt(1 + noise[..., 0] ** 2))
    return drift


@kernel
def unpack(
    unpacking: Unpacking,
    noise: Cells,
    air: Cells,
    packed: Fields,
    velocity: Fields,
    seen: Fields,
    first: int,
    last: int,
) -> None:
    for at in range(first, last, LANES):
        place, word = place_of(packed, at), bits_of(read(packed, at))
        write3(
            velocity, at, sample(air, coarse_place(place + vector(unpacking.from_air), COARSE))[0]
        )
        level = vec3(floats(word >> 20), floats((word >> 10) & 1023), floats(word & 1023))
        place += vector(unpacking.corner)
        kept = _kept(place / vector(unpacking.box), sample_tiled(noise, place * (1.0 / 150.0))[0].x)
        height = place.y / unpacking.box[1]
        shown = smooth(minimum(height - unpacking.lowest, unpacking.highest - height) / FRONT)
        walls = minimum(vec3(place.x, unpacking.box[1], place.z), vector(unpacking.box) - place)
        shown *= smooth((minimum(walls.x, minimum(walls.y, walls.z)) - 2.0) * (1.0 / WALL))
        if unpacking.clearance > 0.0:
            away = length((place - vector(unpacking.origin)) * vec3(1.0, 0.0, 1.0))
            shown *= smooth((place.y + 2.5) / fma(away, unpacking.clearance, 1.0) - 1.0)
        kept *= shown * shown
        amount = level * level * (kept * (unpacking.weight * (MOST_KEPT / (LEVELS * LEVELS))))
        write3(seen, at, vec3(amount.x + amount.y, amount.y, amount.z))


@inline
def _kept(place: Vec3, noise: Floats) -> Floats:
    """Falls to 0 at the box's open walls, under a dome with a ragged front."""
    side, across = (
        fma(saturate(place.y * 1.6), HIGH_FADE - LOW_FADE, LOW_FADE),
        absolute(place - 0.5),
    )
    top = fma(fma(across.x, across.x, across.z * across.z), -0.3, 1.0) - place.y
    gaps = vec3(0.5 - across.x, top, 0.5 - across.z) * clamp(fma(noise, 0.3, 1.1), 0.55, 1.5)
    into = minimum(length(maximum(1.0 - gaps / vec3(side, TOP_FADE, side), 0.0)), 1.0)
    return exp(into * sqrt(into) * -5.5) * (1.0 - into)


@kernel
def shape_body(
    usual: float,
    density: float,
    lowest: int,
    around: Fields,
    fields: Fields,
    smoothed: Fields,
    first: int,
    last: int,
) -> None:
    """`fields` becomes the body, and the last two of `smoothed` its extinction and its glow."""
    count = cell_count(fields)
    for at in range(first, last, LANES):
        amounts, cover = read3(smoothed, at), clamp(read(smoothed, 3 * count + at), 0.002, 0.998)
        lifted = smooth((place_of(fields, at).y + floats(lowest)) * (1.0 / GROUND) + 0.1)
        # Close to the inverse of the S that blurring makes of an edge.
        depth = 1.24 * fma(cover, 2.0, -1.0) / sqrt(sqrt(4.0 * cover * (1.0 - cover))) + 0.1
        depth = minimum(depth, fma(depth, 2.0, 0.7))  # steeper outside, so no billow floats free
        depth = maximum(depth, -6.0) - NOWHERE * saturate(fma(read(around, at), -2000.0, 1.0))
        heat = fma(amounts.z / sqrt(amounts.x + 1e-3), WARMTH, -IGNITION)
        # Flame shines only as far as it is opaque, so thinning the smoke must leave it alone.
        lifted *= fma(smooth(heat + 0.3), max(usual - density, 0.0), density)
        thickness = amounts.x * lifted * THICKNESS / fma(cover, 0.75, 0.25)
        thickness *= amounts.x / (amounts.x + DISSOLVING)
        haze = read(fields, at) * lifted * HAZE
        write3(fields, at, vec3(thickness, heat, haze))
        write(fields, 3 * count + at, depth)
        extinction, glow = (
            fma(thickness, saturate(fma(cover, 2.0, -0.5)), haze),
            clamp(heat, 0.0, 1.3),
        )
        write(smoothed, 2 * count + at, extinction)
        write(smoothed, 3 * count + at, glow * glow * minimum(extinction, 1.0))


@kernel
def shape_skin(body: Fields, skin: Fields, first: int, last: int) -> None:
    """`skin` comes with the smoothed smoke and dust."""
    for at in range(first, last, LANES):
        amounts = read3(skin, at)
        write3(skin, at, gradient(body, 3, at))
        write(skin, 3 * cell_count(skin) + at, saturate(amounts.y / (amounts.x + 1e-9)))
