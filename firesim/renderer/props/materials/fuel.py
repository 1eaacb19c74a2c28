"""Shades fuel: logs, from bark through char to ash, and coals.

Like every material, these read a point's pattern, burn and heat, and write its relief and then its
albedo, gloss and glow. Lengths are in units of 2 mm. The numbers only set the look.
"""

from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    absolute,
    floats,
    fma,
    maximum,
    minimum,
    some,
    vec3,
)
from firesim.maths.elementary import exp, length, saturate, sine, unit
from firesim.maths.noise import cells, fractal, grained, resolved, segments, share_of
from firesim.renderer.props.points import (
    WHOLE,
    Points,
    looked_up,
    material,
    mixed,
    put_height,
    put_surface,
    ramp,
)

STRIP, BLOCK = 16.0, 11.0  # char breaks into strips along the grain, and each strip into blocks
CRACK_DEPTH = 4.2
MEAN_CRACK, MEAN_DOME = 0.3, 0.45  # which stand in where blocks are too small to show
UNSEEN_HEAT = 0.085


@inline
def unseen_heat(blur: Floats) -> Floats:
    """Glow rises steeply with heat, so hot cracks too fine to show still brighten the mean."""
    return (1.0 - resolved(floats(BLOCK * 0.5), blur)) * UNSEEN_HEAT


@inline
def checked(at: Vec3, blur: Floats, patchy: Floats, depth: Floats) -> tuple[Floats, Floats, Floats]:
    """Computes char's cracks: the depth into one, the height on its block, and the block's hash.

    Cracks open as the char deepens, and many never run their whole length.
    """
    warp = fractal(grained(at, 1.4), 9.0, blur, 3, 0.5)
    drift = fractal(grained(at, 2.0), 30.0, blur, 1, 1.0)
    wander = fma(warp, 0.55, drift * 2.4)
    along, strip = cells((at.x + wander) * (1.0 / STRIP), (at.y - wander * 0.7) * (1.0 / STRIP))
    pace = fma(share_of(strip << 5), 0.7, 0.65) * (1.0 / BLOCK)
    across, block = segments((at.z + fma(warp, 1.1, drift * 3.0)) * pace, strip)
    opening = exp(0.5 * drift + 0.35 * patchy - 0.25 * warp) * depth
    gap = minimum(along * STRIP * fma(opening, 0.35, 0.9), across / pace)
    width = fma(opening, 1.55, 0.05)
    crack = saturate((width - gap) / fma(width, 0.7, blur) + 0.35) * saturate(2.0 * width / blur)
    sharp = resolved(floats(BLOCK * 0.5), blur)
    dome = mixed(floats(MEAN_DOME), saturate(gap * 0.25), sharp)
    return mixed(floats(MEAN_CRACK), crack, sharp) * depth, dome, share_of(block)


@kernel
def log(points: Points, taps: int, first: int, last: int) -> None:
    for row in range(first, last, LANES):
        blur = points.blur[row]
        patchy = fractal(grained(points.pattern[row], 2.6), 22.0, blur, 4, 0.62)
        burn = fma(patchy, 0.17, points.burn[row])
        char, depth = ramp(0.24, 0.42, burn), ramp(0.34, 0.8, burn)
        curl = vec3(1.0, 0.7, 0.0) * (patchy * 1.1)  # of the grain, round knots and tears
        sawn = saturate(-points.bark[row])
        barked = saturate(points.bark[row]) * ramp(-1.25, -1.1, patchy)
        for tap in range(taps - 1, -1, -1):
            at = looked_up(points, row, tap)
            grain = fractal(grained(at + curl, 9.0), 3.6, blur, 4, 0.8) * fma(sawn, -0.75, 1.0)
            speck = fractal(at, 2.2, blur, 3, 0.75)
            furrow, height = floats(0.6), 0.42 * grain + 0.05 * speck
            if some(barked * (1.0 - depth) > 0.0):
                furrow = minimum(absolute(fractal(grained(at, 4.5), 9.0, blur, 3, 0.5)), 1.1)
                height = mixed(height, fma(furrow, 2.0, 0.2 * speck - 0.6), barked)
            crack, dome, own = floats(0.0), floats(0.0), floats(0.5)
            if some(depth > 0.0):
                crack, dome, own = checked(at, blur, patchy, depth)
                flaked = ramp(0.9, 0.92, own)
                block = (2.2 * own - 1.1 - 3.0 * flaked) * dome + 1.7 * dome * (2.0 - dome)
                height = (
                    mixed(height, block + 0.22 * grain + 0.1 * speck, depth) - CRACK_DEPTH * crack
                )
            put_height(points, row, tap, height)
            if tap or taps != WHOLE:
                continue

            rings = sine(length(vec3(at.x + 14.0, at.y, 0.0)) * 0.42 + 0.2 * patchy)
            shade = fma(rings, 0.05 * resolved(floats(1.2), blur), 0.2 * grain + 0.3 * patchy)
            if some(sawn > 0.0):  # it has dried, and split from the heart outwards
                rays = fractal(
                    unit(vec3(at.x, at.y, 0.0)) * 9.0 + at * 0.06, 4.0, blur * 0.5, 2, 0.4
                )
                shade += sawn * (
                    0.08 * speck
                    + 0.25 * rings * resolved(floats(1.2), blur)
                    - 2.5 * ramp(0.14, 0.0, absolute(rays))
                )
            wood = vec3(0.36, 0.27, 0.18) * exp(shade)
            bark = vec3(0.105, 0.08, 0.06) * (exp(0.3 * speck + 0.2 * patchy) * (0.25 + furrow))
            albedo = mixed(wood, bark, barked) * points.color[row]
            albedo *= mixed(vec3(1.0, 1.0, 1.0), vec3(0.34, 0.22, 0.15), ramp(-0.15, 0.33, burn))
            albedo = mixed(albedo, vec3(0.026, 0.025, 0.026), char)
            # Ash forms first at the lips of the cracks, and lies on what faces up.
            ashen = 0.9 * fractal(grained(at, 1.8) + 71.0, 22.0, blur, 4, 0.7) + 0.5 * speck
            ashen += 1.5 * own - 1.3 * dome + 0.55 * minimum(burn, 1.5) + 0.4 * points.normal[row].y
            ash = ramp(0.7, 2.3, ashen) * depth * (1.0 - crack)
            albedo = mixed(albedo, vec3(0.4, 0.385, 0.37), ash * 0.85) * (1.0 - 0.9 * crack)

            draught = fractal(at + 150.0, 30.0, blur, 3, 0.65)
            hot = ramp(0.1, 1.0, fma(draught, 0.11, points.heat[row]))
            heat = hot * (
                0.5 + 0.5 * crack + 0.045 * speck + 0.16 * (own - 0.5) - 0.17 * ash - 0.1 * dome
            )
            heat = fma(hot, unseen_heat(blur), heat)
            smoulder = ramp(0.9, 3.0, 0.8 * draught + 2.4 * points.heat[row])
            heat = maximum(heat, smoulder * (0.26 + 0.4 * crack - 0.1 * dome)) * depth
            put_surface(points, row, albedo, char * (1.0 - ash) * (1.0 - crack) * 0.55, heat)


@kernel
@material
def coal(points: Points, row: int, at: Vec3, blur: Floats, shades: bool) -> Floats:
    """Shades a coal, which is hottest underneath and in its cracks, and has ash on top."""
    lumpy, speck = fractal(at, 15.0, blur, 2, 0.45), fractal(at, 2.8, blur, 3, 0.75)
    crack = ramp(0.3, 0.0, absolute(lumpy + 0.1 * speck)) * resolved(floats(2.5), blur)
    if shades:
        up, hot, own = points.normal[row].y, saturate(points.heat[row]), points.color[row].x
        ashen = 0.9 * up + 2.0 * (own - 1.0) + 0.5 * lumpy + 0.4 * speck - 0.55 * hot * hot
        ash = ramp(0.5, 2.0, ashen) * (1.0 - crack)
        albedo = mixed(vec3(0.014, 0.014, 0.015), vec3(0.26, 0.25, 0.24), ash)
        heat = 0.77 - 0.36 * up + 0.04 * speck + 0.05 * lumpy - 0.2 * ash + 0.11 * crack
        heat += unseen_heat(blur) + 0.25 * (1.0 - own) - 0.75 * (1.0 - hot) * (1.0 - hot)
        put_surface(points, row, albedo, 0.3 * (1.0 - ash), heat)
    return 0.22 * lumpy + 0.13 * speck - 0.9 * crack
