"""Lights the props' shaded samples by the lamps and suns, and averages them into pixels."""

from firesim.backend.arguments import Columns, Record, WordColumns
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    Words,
    floats,
    fma,
    gather,
    lane_numbers,
    load,
    maximum,
    minimum,
    some,
    sqrt,
    store,
    vec3,
    where,
    words,
)
from firesim.maths.elementary import cosine, cross, dot, exp, gather3, saturate, sine, unit, vector
from firesim.maths.noise import gradient_noise
from firesim.renderer.draw.camera import blur_radius, project
from firesim.renderer.props.layers import Shares, Surfaces
from firesim.renderer.props.points import Points, exp3
from firesim.renderer.props.samples import Band, Hits, sample_place
from firesim.renderer.props.shadow_maps import (
    MOST_LAMPS,
    SUN_SIZE,
    Lights,
    Maps,
    lamp_reaches,
    sun_reaches,
)

STEEPEST = 3.0  # slope of relief
DULLEST_EMBER, BRIGHTEST_EMBER = 0.22, 6.5  # the heat at which glow starts; the light at heat 1
FILL = 0.016  # of a lamp's light, what gets into its shadows by way of things out of view
NEAR_FIELD = 12.0  # in squared radii: within this, a lamp's light stops rising like a point's
BRIGHTEST = 6.0  # firelight levels off here, or ash and char in the flames would outshine them
SOAKED = 0.75  # of the light on a translucent solid, the part that comes out again elsewhere
SHARPEST = 0.4  # pixels of blur; no lens is sharper
NOWHERE = -1e18  # the depth and place of a pixel that meets nothing
DEPTH, PLACE = (Surfaces.fields[name].offset for name in ("depth", "place"))
DRAUGHT_SIZE = 70.0  # embers this near each other breathe together, in units of the pattern


class Finish(Record):
    metallic: float
    translucence: float
    thinning: float  # 1 / the distance behind the target over which fog hides things


@inline
def ember(heat: Floats) -> Vec3:
    """Returns an ember's light, from the first dull red to yellow-orange."""
    hot = saturate((heat - DULLEST_EMBER) * (0.8 / (1.0 - DULLEST_EMBER))) * 1.25
    square = hot * hot
    return vec3(1.0, fma(hot, 0.075, 0.115), square * 0.003) * (square * hot * BRIGHTEST_EMBER)


@inline
def sheen(
    normal: Vec3, to_light: Vec3, to_eye: Vec3, gloss: Floats, size: Floats
) -> tuple[Floats, Floats]:
    """GGX, widened by the light's angular size, and Schlick's weight for grazing light."""
    halfway = unit(to_light + to_eye)
    rough = fma(1.0 - gloss, 0.62 * (1.0 - gloss), fma(size, 0.4, 0.07))
    peak, across = maximum(dot(normal, halfway), 0.0), maximum(dot(halfway, to_eye), 0.2)
    lobe = rough / fma(peak * peak, rough * rough - 1.0, 1.0)
    graze = (1.0 - across) * (1.0 - across)
    return lobe * lobe * 0.25 / across, graze * graze * (1.0 - across)


@inline
def reflected(albedo: Vec3, metallic: float, gloss: Floats, lobe: tuple[Floats, Floats]) -> Vec3:
    head_on = fma(albedo, metallic, 0.045 * (1.0 - metallic) * minimum(gloss * 2.5, 1.0))
    return fma(fma(1.0 - head_on, lobe[1] * gloss, head_on), lobe[0], albedo * (1.0 - metallic))


@kernel
def light_samples(
    band: Band,
    finish: Finish,
    lights: Lights,
    maps: Maps,
    hits: Hits,
    samples: Points,
    surfaces: Surfaces,
    parts: Columns,
) -> None:
    """`parts` takes a row for each lamp's light, and a last one for the embers' phase."""
    camera, matt = band.camera, 1.0 - SOAKED if finish.translucence > 0.0 else 1.0
    for row in range(0, len(hits), LANES):
        place, smooth, tangent = samples.place[row], samples.normal[row], samples.tangent[row]
        albedo, gloss, height = samples.color[row], samples.gloss[row], samples.height[row]
        slope = tangent * (samples.height_u[row] - height)
        slope = fma(cross(smooth, tangent), samples.height_v[row] - height, slope) * (
            2.0 / samples.blur[row]
        )
        normal = unit(smooth - slope * minimum(STEEPEST / sqrt(dot(slope, slope) + 1e-9), 1.0))
        to_eye = unit(fma(vector(camera.target) - place, camera.inverse_depth, vector(camera.back)))
        x, y = sample_place(band, floats(hits.sample[row]))
        bits = words(x) * 0xC13FA9A9 + words(y) * 0x91E10DA5  # the R2 sequence: even, and fixed
        turns = floats(bits) * 2.0**-32
        spoke = vec3(cosine(turns), sine(turns), floats((bits * 13) >> 8) * 2.0**-24)

        depth = project(camera, place)[0].z
        veil = minimum(depth, 0.0) * finish.thinning
        clear = exp(-veil * veil)

        steady, fire = vec3(0.0, 0.0, 0.0), vec3(0.0, 0.0, 0.0)
        for index in range(lights.sun_count):
            sun = lights.suns[index]
            to_light = vector(sun.camera.back)
            arriving = maximum(dot(normal, to_light), 0.0) * saturate(
                fma(dot(smooth, to_light), 6.0, 1.0)
            )
            arriving *= sun_reaches(sun, maps.suns, index, place, smooth, spoke)
            lobe = sheen(normal, to_light, to_eye, gloss, floats(SUN_SIZE))
            steady += reflected(albedo, finish.metallic, gloss, lobe) * vector(sun.color) * arriving
        usual = floats(0.0)
        for index in range(lights.lamp_count):
            lamp = lights.lamps[index]
            offset = place - vector(lamp.place)
            square = dot(offset, offset) + 1e-18
            inverse = 1.0 / sqrt(square)
            to_light, size = -offset * inverse, minimum(inverse * lamp.radius, 1.0)
            wrap = 0.5 * size
            falloff = lamp.power / fma(floats(lamp.radius), NEAR_FIELD * lamp.radius, square)
            usual += falloff
            arriving = maximum(dot(normal, to_light) + wrap, 0.0) / (1.0 + wrap) * falloff
            arriving *= saturate(fma(dot(smooth, to_light) + wrap, 5.0, 0.7))
            part = vec3(0.0, 0.0, 0.0)
            if some(arriving > 0.0):
                arriving *= lamp_reaches(lamp, maps.lamps, index, offset, smooth, spoke)
                lobe = sheen(normal, to_light, to_eye, gloss, size)
                part = reflected(albedo * matt, finish.metallic, gloss, lobe) * arriving
            part = fma(albedo, falloff * FILL, part)
            if finish.translucence > 0.0:
                beneath = maximum(square * inverse - 2.0 * lamp.radius, 0.0)
                beneath /= finish.translucence * samples.scale[row]
                outwards = fma(maximum(dot(normal, to_eye), 0.0), 0.3, 0.7)
                soaked = albedo * exp3(vec3(-0.36, -0.46, -0.75) * beneath) * outwards
                part = fma(soaked, falloff * (2.0 * SOAKED), part)
            fire += part
            store(parts, index, row, (part.x + part.y + part.z) * clear)
        levelled = 1.0 / fma(usual, 1.0 / BRIGHTEST, 1.0)
        for index in range(lights.lamp_count):
            store(parts, index, row, load(parts, index, row) * levelled)

        surfaces.steady[row], surfaces.fire[row] = steady * clear, fire * (clear * levelled)
        surfaces.glow[row] = ember(samples.heat[row]) * clear
        surfaces.albedo[row] = fma(gloss, 0.025, albedo) * clear
        surfaces.coverage[row], surfaces.depth[row] = clear, depth
        surfaces.normal[row], surfaces.place[row] = normal, place
        phase = floats(0.0)
        if some(samples.heat[row] > DULLEST_EMBER):
            phase = gradient_noise(place / (samples.scale[row] * DRAUGHT_SIZE))
        store(parts, MOST_LAMPS, row, phase)


@inline
def mean_of(
    columns: Columns, field: int, a: Words, b: Words, c: Words, d: Words, differ: bool
) -> Floats:
    """Averages a field over four samples. Unless they `differ`, b is a and c is d."""
    total = gather(columns, field, a) + gather(columns, field, d)
    if differ:
        return (total + (gather(columns, field, b) + gather(columns, field, c))) * 0.25
    return total * 0.5


@kernel
def average_samples(
    band: Band,
    ranks: WordColumns,
    samples: Columns,
    parts: Columns,
    pixels: Surfaces,
    means: Columns,
    shares: Shares,
) -> None:
    """`samples` and `means` are the columns of two `Surfaces`; `pixels` is the latter again.

    `ranks` gives each sample's row. Those that meet nothing have one that is all zeros.
    """
    fineness, width = band.fineness, band.width // band.fineness
    for row in range(0, len(pixels), LANES):
        line, x = divmod(row, width)
        first = (lane_numbers() + x) * fineness + line * fineness * band.width
        step, drop = fineness - 1, (fineness - 1) * band.width
        a, b = gather(ranks, 0, first), gather(ranks, 0, first + step)
        c, d = gather(ranks, 0, first + drop), gather(ranks, 0, first + (drop + step))
        is_edge = some(~((b == a) & (c == d)))
        for field in range(PLACE):  # all but the nearest sample's own
            store(means, field, row, mean_of(samples, field, a, b, c, d, is_edge))
        nearest, depth = a, floats(NOWHERE)
        for corner in range(4):
            one = a if corner == 0 else b if corner == 1 else c if corner == 2 else d
            own = where(one > 0, gather(samples, DEPTH, one), NOWHERE)
            nearest, depth = where(own > depth, one, nearest), maximum(own, depth)
        pixels.depth[row] = depth
        pixels.blur[row] = maximum(blur_radius(band.lens, depth), SHARPEST)
        pixels.place[row] = where(nearest > 0, gather3(samples, PLACE, nearest), NOWHERE)
        pixels.normal[row] = unit(pixels.normal[row])

        fire = pixels.fire[row]
        whole, low, high = fire.x + fire.y + fire.z, words(0), words(0)
        for lamp in range(MOST_LAMPS):
            part = mean_of(parts, lamp, a, b, c, d, is_edge)
            byte = words(
                fma(saturate(where(whole > 0.0, part / whole, 1.0 / MOST_LAMPS)), 255.0, 0.5)
            )
            low, high = (low >> 8) | (high << 24), (high >> 8) | (byte << 24)
        shares.low[row], shares.high[row] = low, high
        shares.phase[row] = gather(parts, MOST_LAMPS, a)
