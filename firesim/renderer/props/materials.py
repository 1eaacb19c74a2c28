"""Defines the materials. Each is one kernel, which both displaces vertices and shades samples.

A material reads a point's pattern, burn and heat, and writes its relief and then its albedo, gloss
and glow. Lengths are in units of 2 mm. The numbers only set the look.
"""

from typing import NamedTuple

from firesim.backend.kernel import Kernel, inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    absolute,
    floats,
    floor,
    fma,
    maximum,
    minimum,
    some,
    vec3,
    where,
)
from firesim.maths.elementary import exp, saturate, sine, smoothstep
from firesim.maths.noise import cell_bits, cells, fractal, grained, resolved, segments, share_of
from firesim.maths.vector import length, mixed, unit
from firesim.renderer.props.points import (
    WHOLE,
    Points,
    exp3,
    looked_up,
    material,
    put_height,
    put_surface,
)

STRIP, BLOCK = 16.0, 11.0  # char breaks into strips along the grain, and each strip into blocks
CRACK_DEPTH = 4.2
MEAN_CRACK, MEAN_DOME = 0.3, 0.45  # which stand in where blocks are too small to show
UNSEEN_HEAT = 0.085

CRUMBS = 0.3  # the share of ash that they cover
BRICK_LENGTH, COURSE, JOINT = 112.0, 38.0, 2.6  # with its mortar; half a joint

RING, THREAD, BAND = 4.5, 1.6, 17.0  # a year's growth; the weave of cloth, and the strips of it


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
        char, depth = smoothstep(0.24, 0.42, burn), smoothstep(0.34, 0.8, burn)
        curl = vec3(1.0, 0.7, 0.0) * (patchy * 1.1)  # of the grain, round knots and tears
        sawn = saturate(-points.bark[row])
        barked = saturate(points.bark[row]) * smoothstep(-1.25, -1.1, patchy)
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
                flaked = smoothstep(0.9, 0.92, own)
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
                    - 2.5 * smoothstep(0.14, 0.0, absolute(rays))
                )
            wood = vec3(0.36, 0.27, 0.18) * exp(shade)
            bark = vec3(0.105, 0.08, 0.06) * (exp(0.3 * speck + 0.2 * patchy) * (0.25 + furrow))
            albedo = mixed(wood, bark, barked) * points.color[row]
            albedo *= mixed(
                vec3(1.0, 1.0, 1.0), vec3(0.34, 0.22, 0.15), smoothstep(-0.15, 0.33, burn)
            )
            albedo = mixed(albedo, vec3(0.026, 0.025, 0.026), char)
            # Ash forms first at the lips of the cracks, and lies on what faces up.
            ashen = 0.9 * fractal(grained(at, 1.8) + 71.0, 22.0, blur, 4, 0.7) + 0.5 * speck
            ashen += 1.5 * own - 1.3 * dome + 0.55 * minimum(burn, 1.5) + 0.4 * points.normal[row].y
            ash = smoothstep(0.7, 2.3, ashen) * depth * (1.0 - crack)
            albedo = mixed(albedo, vec3(0.4, 0.385, 0.37), ash * 0.85) * (1.0 - 0.9 * crack)

            draught = fractal(at + 150.0, 30.0, blur, 3, 0.65)
            hot = smoothstep(0.1, 1.0, fma(draught, 0.11, points.heat[row]))
            heat = hot * (
                0.5 + 0.5 * crack + 0.045 * speck + 0.16 * (own - 0.5) - 0.17 * ash - 0.1 * dome
            )
            heat = fma(hot, unseen_heat(blur), heat)
            smoulder = smoothstep(0.9, 3.0, 0.8 * draught + 2.4 * points.heat[row])
            heat = maximum(heat, smoulder * (0.26 + 0.4 * crack - 0.1 * dome)) * depth
            put_surface(points, row, albedo, char * (1.0 - ash) * (1.0 - crack) * 0.55, heat)


@kernel
@material
def coal(points: Points, row: int, at: Vec3, blur: Floats, shades: bool) -> Floats:
    """Shades a coal, which is hottest underneath and in its cracks, and has ash on top."""
    lumpy, speck = fractal(at, 15.0, blur, 2, 0.45), fractal(at, 2.8, blur, 3, 0.75)
    crack = smoothstep(0.3, 0.0, absolute(lumpy + 0.1 * speck)) * resolved(floats(2.5), blur)
    if shades:
        up, hot, own = points.normal[row].y, saturate(points.heat[row]), points.color[row].x
        ashen = 0.9 * up + 2.0 * (own - 1.0) + 0.5 * lumpy + 0.4 * speck - 0.55 * hot * hot
        ash = smoothstep(0.5, 2.0, ashen) * (1.0 - crack)
        albedo = mixed(vec3(0.014, 0.014, 0.015), vec3(0.26, 0.25, 0.24), ash)
        heat = 0.77 - 0.36 * up + 0.04 * speck + 0.05 * lumpy - 0.2 * ash + 0.11 * crack
        heat += unseen_heat(blur) + 0.25 * (1.0 - own) - 0.75 * (1.0 - hot) * (1.0 - hot)
        put_surface(points, row, albedo, 0.3 * (1.0 - ash), heat)
    return 0.22 * lumpy + 0.13 * speck - 0.9 * crack


@inline
def sooty(albedo: Vec3, burn: Floats) -> Vec3:
    return mixed(albedo, vec3(0.013, 0.013, 0.013), smoothstep(-0.25, 0.6, burn) * 0.97)


@kernel
@material
def stone(points: Points, row: int, at: Vec3, blur: Floats, shades: bool) -> Floats:
    """Shades stone that is chipped and pitted, with stains and a speckle of crystals."""
    broad, fine = fractal(at, 52.0, blur, 4, 0.47), fractal(at, 3.6, blur, 4, 0.85)
    # Where a flake has come away, the face is lower, flatter and paler.
    flake = smoothstep(0.55, 0.8, fractal(at + 200.0, 70.0, blur, 4, 0.55))
    pit = smoothstep(1.5, 2.4, 0.3 * broad - fine)
    if shades:
        stain = fractal(at + 90.0, 60.0, blur, 6, 0.75)
        crystals = fractal(at + 30.0, 2.3, blur, 2, 0.9)
        shade = 0.17 * stain + 0.06 * fine + 0.13 * crystals + 0.15 * flake - 0.4 * pit
        albedo = points.color[row] * exp3(vec3(1.1, 1.0, 0.88) * shade)
        dirt = smoothstep(0.1, 0.9, points.bark[row] + 0.14 * (stain + fine))
        albedo = mixed(albedo, vec3(0.05, 0.04, 0.03), dirt)
        albedo = sooty(albedo, points.burn[row] + 0.06 * (broad - stain + fine) + 0.1)
        put_surface(points, row, albedo, floats(0.2), floats(0.0))
    return 1.5 * broad - 1.6 * flake + 0.075 * fine - 0.35 * pit


@kernel
@material
def earth(points: Points, row: int, at: Vec3, blur: Floats, shades: bool) -> Floats:
    """Shades clods and crumbs of soil. Under a hearth it is ash, and under coals it glows."""
    clod, crumb = fractal(at, 34.0, blur, 3, 0.62), fractal(at, 7.0, blur, 4, 0.75)
    # Crumbs of charcoal stand out of the ash.
    crumb_of_coal = smoothstep(0.5, 1.1, crumb + 0.4 * clod)
    crumb_of_coal = mixed(floats(CRUMBS), crumb_of_coal, resolved(floats(3.5), blur))
    crumb_of_coal *= smoothstep(-0.2, 0.35, points.burn[row])
    height = 1.7 * clod + 0.55 * absolute(crumb) + 1.2 * crumb_of_coal - 0.5
    if shades:
        patch = fractal(at + 40.0, 210.0, blur, 4, 0.7)
        albedo = points.color[row] * exp(0.15 * patch + 0.3 * crumb + 0.22 * clod)
        paleness = smoothstep(-2.4, 2.4, 0.8 * patch - 0.6 * clod - 0.4 * crumb) * (
            1.0 - crumb_of_coal
        )
        ash = mixed(vec3(0.02, 0.02, 0.02), vec3(0.3, 0.29, 0.27), paleness * paleness)
        albedo = mixed(albedo, ash, smoothstep(-0.2, 0.35, points.burn[row] + 0.1 * patch))
        heat = saturate(points.heat[row]) * (0.92 - 0.13 * clod - 0.08 * crumb + 0.07 * patch)
        put_surface(points, row, albedo, floats(0.0), heat)
    return height


@kernel
@material
def brick(points: Points, row: int, at: Vec3, blur: Floats, shades: bool) -> Floats:
    """Shades bricks in running bond, on walls and floors."""
    level = absolute(points.normal[row].y) > 0.75
    broad, fine = fractal(at, 26.0, blur, 3, 0.6), fractal(at, 3.0, blur, 3, 0.7)
    up = where(level, at.z * 0.68, at.y) * (1.0 / COURSE)
    course = floor(up)
    along = where(level, at.x, at.x + at.z) * (1.0 / BRICK_LENGTH) + 0.5 * course
    along += 0.16 * share_of(cell_bits(course, floats(7.0)))
    bits = cell_bits(floor(along), course)
    x, y = along - floor(along) - 0.5, up - course - 0.5
    edge = minimum((0.5 - absolute(x)) * BRICK_LENGTH, (0.5 - absolute(y)) * COURSE)
    edge += 0.3 * (broad + fine) - 4.0 * maximum(-broad - 0.3 * fine - 0.7, 0.0) - JOINT
    face = saturate(edge / (blur + 1.4) + 0.3)
    set_in = (share_of(bits << 6) - 0.5) * 1.6 + (share_of(bits << 12) - 0.5) * x * 3.0
    height = (5.0 + 1.6 * set_in + 0.9 * broad - 1.6 * smoothstep(1.0, 1.9, fine)) * face - 5.0
    if shades:
        fired = vec3(1.0, 0.85, 0.7) * (1.0 * share_of(bits) - 0.6) + 0.2 * (broad + fine)
        fired += vec3(0.0, 0.22, 0.3) * (share_of(bits << 18) - 0.4)
        mortar = vec3(0.2, 0.19, 0.165) * exp(0.2 * fine + 0.25 * broad)
        stain = fractal(vec3(at.x, at.y * 0.4, at.z), 130.0, blur, 6, 0.75)
        mortar *= fma(smoothstep(0.0, -2.0, edge), 0.6, 0.25)  # dirt gathers against the bricks
        albedo = mixed(mortar, points.color[row] * exp3(fired), face) * exp(0.16 * stain)
        albedo = sooty(albedo, points.burn[row] + 0.16 * stain + 0.07 * broad + 0.03 * fine)
        put_surface(points, row, albedo, 0.08 * face, floats(0.0))
    return fma(height, resolved(floats(2.0 * JOINT), blur), 0.13 * fine)


@kernel
@material
def plain(points: Points, row: int, at: Vec3, blur: Floats, shades: bool) -> Floats:
    if shades:
        burn = points.burn[row]
        if some(burn > -1.0):
            burn += 0.2 * fractal(at, 70.0, blur, 4, 0.75)
        put_surface(points, row, sooty(points.color[row], burn), floats(0.15), floats(0.0))
    return floats(0.0)


@kernel
@material
def leaf(points: Points, row: int, at: Vec3, blur: Floats, shades: bool) -> Floats:
    crinkle = fractal(at, 6.0, blur, 3, 0.6)
    if shades:
        albedo = sooty(points.color[row] * exp(0.27 * crinkle), points.burn[row])
        put_surface(points, row, albedo, floats(0.12), floats(0.0))
    return 0.35 * crinkle


@kernel
@material
def wood(points: Points, row: int, at: Vec3, blur: Floats, shades: bool) -> Floats:
    """Shades a sawn, worn board, with wandering growth rings and open pores."""
    sweep = fractal(grained(at, 7.0), 70.0, blur, 3, 0.3)
    years = fma(sweep, 2.2, length(vec3(at.x * 0.7, at.y, 0.0)) * (1.0 / RING))
    years -= floor(years)
    late = (years * years * years * smoothstep(1.0, 0.85, years) - 0.18) * resolved(
        floats(1.5), blur
    )
    pores = fractal(grained(at, 18.0), 1.7, blur, 3, 0.8)
    if shades:
        wear = fractal(grained(at, 3.0), 45.0, blur, 4, 0.7)
        shade = vec3(0.85, 1.0, 1.1) * (0.13 * pores - 0.9 * late + 0.15 * wear + 0.1 * sweep)
        albedo = sooty(points.color[row] * exp3(shade), points.burn[row] + 0.1 * wear)
        put_surface(points, row, albedo, saturate(0.42 + 0.08 * (wear + pores)), floats(0.0))
    return 0.16 * late + 0.045 * pores


@kernel
@material
def metal(points: Points, row: int, at: Vec3, blur: Floats, shades: bool) -> Floats:
    """Shades metal that is lightly dented, and tarnished in patches."""
    dents, pits = fractal(at, 15.0, blur, 2, 0.3), fractal(at, 1.8, blur, 2, 0.7)
    if shades:
        tarnish = smoothstep(-0.4, 2.0, fractal(at + 30.0, 28.0, blur, 4, 0.7) + 0.3 * pits)
        albedo = points.color[row] * mixed(vec3(1.0, 1.0, 1.0), vec3(0.5, 0.38, 0.3), tarnish)
        put_surface(points, row, sooty(albedo, points.burn[row]), 0.9 - 0.5 * tarnish, floats(0.0))
    return 0.16 * absolute(dents) + 0.012 * pits


@kernel
@material
def wax(points: Points, row: int, at: Vec3, blur: Floats, shades: bool) -> Floats:
    """Shades wax, which is cloudy and nicked, except for its smooth, clear pool."""
    molten = smoothstep(0.93, 0.995, points.normal[row].y)
    ripple = fractal(vec3(at.x, at.y * 0.35, at.z), 9.0, blur, 3, 0.4)
    fine = fractal(vec3(at.x, fma(at.y, 0.6, at.x * 0.5), at.z), 1.3, blur, 3, 0.7)
    nick = smoothstep(1.7, 2.6, fine + 0.4 * ripple)
    if shades:
        cloud = 0.028 * fractal(at + 60.0, 12.0, blur, 5, 0.65) + 0.03 * ripple - 0.1 * nick
        albedo = points.color[row] * exp3(vec3(1.0, 1.3, 1.6) * cloud)
        albedo *= fma(molten, vec3(-0.45, -0.58, -0.75), 1.0)
        put_surface(points, row, albedo, fma(molten, 0.25, 0.7), floats(0.0))
    return (0.05 * ripple + 0.006 * fine - 0.04 * nick) * (1.0 - molten)


@kernel
@material
def cloth(points: Points, row: int, at: Vec3, blur: Floats, shades: bool) -> Floats:
    """Shades coarse strips wound about the y axis, which smoulder where flames are born."""
    rumple = fractal(vec3(at.x, at.y * 2.5, at.z), 26.0, blur, 4, 0.55)
    wound = fma(at.x, 0.3, at.y) * (1.0 / BAND) + 0.12 * rumple
    lap = wound - floor(wound)
    tuck = smoothstep(0.0, 0.22, lap) * (1.0 - 0.55 * lap)
    weave = sine(wound * (BAND / THREAD)) * sine((at.x + at.z) * (1.0 / THREAD))
    weave *= resolved(floats(THREAD * 0.5), blur)
    if shades:
        fluff = fractal(at, 3.0, blur, 3, 0.8)
        albedo = points.color[row] * (exp(0.25 * (rumple + weave + fluff)) * (0.35 + tuck))
        albedo = sooty(albedo, points.burn[row] + 0.15 * rumple)
        heat = saturate(points.heat[row]) * (0.36 - 0.3 * tuck + 0.05 * fluff + 0.2 * rumple)
        put_surface(points, row, albedo, floats(0.0), heat)
    return 4.5 * tuck + 1.4 * rumple + 0.2 * weave - 2.0


class Material(NamedTuple):
    kernel: Kernel[...]
    albedo: tuple[float, float, float] = (1.0, 1.0, 1.0)  # linear; a prop's `color` replaces it
    metallic: float = 0.0
    translucence: float = 0.0  # how far light soaks in, in units of the pattern


MATERIALS = {
    "plain": Material(plain, (0.5, 0.5, 0.5)),
    "wood": Material(wood, (0.2, 0.105, 0.05)),
    "stone": Material(stone, (0.23, 0.215, 0.195)),
    "brick": Material(brick, (0.15, 0.1, 0.078)),
    "earth": Material(earth, (0.08, 0.066, 0.052)),
    "metal": Material(metal, (0.3, 0.29, 0.28), metallic=0.85),
    "wax": Material(wax, (0.8, 0.72, 0.55), translucence=5.0),
    "cloth": Material(cloth, (0.22, 0.17, 0.11)),
    "coal": Material(coal),
    "log": Material(log),
    "leaf": Material(leaf),
}
NAMES = list(MATERIALS)
