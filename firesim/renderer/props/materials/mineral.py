"""Shades stone, earth and brick, with the soot and ash that a hearth leaves on them."""

from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    Floats,
    Vec3,
    absolute,
    floats,
    floor,
    fma,
    maximum,
    minimum,
    vec3,
    where,
)
from firesim.maths.elementary import exp, saturate
from firesim.maths.noise import cell_bits, fractal, resolved, share_of
from firesim.renderer.props.points import Points, exp3, material, mixed, put_surface, ramp

CRUMBS = 0.3  # the share of ash that they cover
BRICK_LENGTH, COURSE, JOINT = 112.0, 38.0, 2.6  # with its mortar; half a joint


@inline
def sooty(albedo: Vec3, burn: Floats) -> Vec3:
    return mixed(albedo, vec3(0.013, 0.013, 0.013), ramp(-0.25, 0.6, burn) * 0.97)


@kernel
@material
def stone(points: Points, row: int, at: Vec3, blur: Floats, shades: bool) -> Floats:
    """Shades stone that is chipped and pitted, with stains and a speckle of crystals."""
    broad, fine = fractal(at, 52.0, blur, 4, 0.47), fractal(at, 3.6, blur, 4, 0.85)
    # Where a flake has come away, the face is lower, flatter and paler.
    flake = ramp(0.55, 0.8, fractal(at + 200.0, 70.0, blur, 4, 0.55))
    pit = ramp(1.5, 2.4, 0.3 * broad - fine)
    if shades:
        stain = fractal(at + 90.0, 60.0, blur, 6, 0.75)
        crystals = fractal(at + 30.0, 2.3, blur, 2, 0.9)
        shade = 0.17 * stain + 0.06 * fine + 0.13 * crystals + 0.15 * flake - 0.4 * pit
        albedo = points.color[row] * exp3(vec3(1.1, 1.0, 0.88) * shade)
        dirt = ramp(0.1, 0.9, points.bark[row] + 0.14 * (stain + fine))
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
    crumb_of_coal = ramp(0.5, 1.1, crumb + 0.4 * clod)
    crumb_of_coal = mixed(floats(CRUMBS), crumb_of_coal, resolved(floats(3.5), blur))
    crumb_of_coal *= ramp(-0.2, 0.35, points.burn[row])
    height = 1.7 * clod + 0.55 * absolute(crumb) + 1.2 * crumb_of_coal - 0.5
    if shades:
        patch = fractal(at + 40.0, 210.0, blur, 4, 0.7)
        albedo = points.color[row] * exp(0.15 * patch + 0.3 * crumb + 0.22 * clod)
        paleness = ramp(-2.4, 2.4, 0.8 * patch - 0.6 * clod - 0.4 * crumb) * (1.0 - crumb_of_coal)
        ash = mixed(vec3(0.02, 0.02, 0.02), vec3(0.3, 0.29, 0.27), paleness * paleness)
        albedo = mixed(albedo, ash, ramp(-0.2, 0.35, points.burn[row] + 0.1 * patch))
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
    height = (5.0 + 1.6 * set_in + 0.9 * broad - 1.6 * ramp(1.0, 1.9, fine)) * face - 5.0
    if shades:
        fired = vec3(1.0, 0.85, 0.7) * (1.0 * share_of(bits) - 0.6) + 0.2 * (broad + fine)
        fired += vec3(0.0, 0.22, 0.3) * (share_of(bits << 18) - 0.4)
        mortar = vec3(0.2, 0.19, 0.165) * exp(0.2 * fine + 0.25 * broad)
        stain = fractal(vec3(at.x, at.y * 0.4, at.z), 130.0, blur, 6, 0.75)
        mortar *= fma(ramp(0.0, -2.0, edge), 0.6, 0.25)  # dirt gathers against the bricks
        albedo = mixed(mortar, points.color[row] * exp3(fired), face) * exp(0.16 * stain)
        albedo = sooty(albedo, points.burn[row] + 0.16 * stain + 0.07 * broad + 0.03 * fine)
        put_surface(points, row, albedo, 0.08 * face, floats(0.0))
    return fma(height, resolved(floats(2.0 * JOINT), blur), 0.13 * fine)
