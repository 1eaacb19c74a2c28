"""Shades boards, metal, wax, cloth, dead leaves and plain paint."""

from firesim.backend.kernel import kernel
from firesim.backend.lanes import Floats, Vec3, absolute, floats, floor, fma, some, vec3
from firesim.maths.elementary import exp, length, saturate, sine
from firesim.maths.noise import fractal, grained, resolved
from firesim.renderer.props.materials.mineral import sooty
from firesim.renderer.props.points import Points, exp3, material, mixed, put_surface, ramp

RING, THREAD, BAND = 4.5, 1.6, 17.0  # a year's growth; the weave of cloth, and the strips of it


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
    late = (years * years * years * ramp(1.0, 0.85, years) - 0.18) * resolved(floats(1.5), blur)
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
        tarnish = ramp(-0.4, 2.0, fractal(at + 30.0, 28.0, blur, 4, 0.7) + 0.3 * pits)
        albedo = points.color[row] * mixed(vec3(1.0, 1.0, 1.0), vec3(0.5, 0.38, 0.3), tarnish)
        put_surface(points, row, sooty(albedo, points.burn[row]), 0.9 - 0.5 * tarnish, floats(0.0))
    return 0.16 * absolute(dents) + 0.012 * pits


@kernel
@material
def wax(points: Points, row: int, at: Vec3, blur: Floats, shades: bool) -> Floats:
    """Shades wax, which is cloudy and nicked, except for its smooth, clear pool."""
    molten = ramp(0.93, 0.995, points.normal[row].y)
    ripple = fractal(vec3(at.x, at.y * 0.35, at.z), 9.0, blur, 3, 0.4)
    fine = fractal(vec3(at.x, fma(at.y, 0.6, at.x * 0.5), at.z), 1.3, blur, 3, 0.7)
    nick = ramp(1.7, 2.6, fine + 0.4 * ripple)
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
    tuck = ramp(0.0, 0.22, lap) * (1.0 - 0.55 * lap)
    weave = sine(wound * (BAND / THREAD)) * sine((at.x + at.z) * (1.0 / THREAD))
    weave *= resolved(floats(THREAD * 0.5), blur)
    if shades:
        fluff = fractal(at, 3.0, blur, 3, 0.8)
        albedo = points.color[row] * (exp(0.25 * (rumple + weave + fluff)) * (0.35 + tuck))
        albedo = sooty(albedo, points.burn[row] + 0.15 * rumple)
        heat = saturate(points.heat[row]) * (0.36 - 0.3 * tuck + 0.05 * fluff + 0.2 * rumple)
        put_surface(points, row, albedo, floats(0.0), heat)
    return 4.5 * tuck + 1.4 * rumple + 0.2 * weave - 2.0
