"""Picks the camera's samples of the props, lights them, and averages them into pixels.

A pixel on an outline shades all four of its samples, one within a surface shades two, and one that
the lens will blur shades one. The others take the result of a sample that is shaded.
"""

import numpy as np

from firesim.backend.arguments import (
    Buffer,
    ByteArray,
    Columns,
    IntArray,
    Record,
    WordColumns,
    WordField,
)
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    Words,
    absolute,
    floats,
    fma,
    gather,
    lane,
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
from firesim.maths.elementary import cosine, exp, saturate, sine
from firesim.maths.noise import gradient_noise
from firesim.maths.vector import cross, dot, gather3, unit, vector
from firesim.renderer.draw.camera import Camera, Lens, blur_radius, project
from firesim.renderer.props.model import Triangles
from firesim.renderer.props.points import Points, Shares, Surfaces, exp3
from firesim.renderer.props.shadow_maps import (
    MOST_LAMPS,
    SUN_SIZE,
    Lights,
    Maps,
    lamp_reaches,
    sun_reaches,
)

GRAZING = 0.2  # the cosine beyond which a sample's footprint is taken to grow no longer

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


class Hits(Buffer):
    """The samples of a band that meet a triangle, sorted by material."""

    sample: WordField  # its number in the band
    triangle: WordField


class Band(Record):
    """Some lines of the picture, which has `fineness` samples along each side of a pixel."""

    camera: Camera  # in samples
    lens: Lens
    fineness: int
    top: int  # in samples
    width: int


@inline
def sample_place(band: Band, sample: Floats) -> tuple[Floats, Floats]:
    line = floats(words((sample + 0.5) / band.width))
    return sample - line * band.width + 0.5, line + floats(band.top) + 0.5


@inline
def between(a: Vec3, b: Vec3, c: Vec3, u: Floats, v: Floats) -> Vec3:
    return fma(b - a, u, fma(c - a, v, a))


@kernel
def interpolate(
    band: Band, hits: Hits, triangles: Triangles, vertices: Points, samples: Points
) -> None:
    camera = band.camera
    for row in range(0, len(hits), LANES):
        triangle = hits.triangle[row]
        a, b, c = triangles.a[triangle], triangles.b[triangle], triangles.c[triangle]
        corner = vertices.place[a]
        side_u, side_v = vertices.place[b] - corner, vertices.place[c] - corner

        # Where the sample's ray meets the triangle (Moller and Trumbore).
        x, y = sample_place(band, floats(hits.sample[row]))
        aside = (
            vector(camera.right) * (x - camera.x) + vector(camera.up) * (camera.y - y)
        ) / camera.scale
        to_eye = unit(vector(camera.back) - aside * camera.inverse_depth)
        offset, edgeways = vector(camera.target) + aside - corner, cross(to_eye, side_v)
        inverse = 1.0 / dot(side_u, edgeways)
        u = where(absolute(inverse) < 1e30, dot(offset, edgeways) * inverse, 0.0)
        v = where(absolute(inverse) < 1e30, dot(to_eye, cross(offset, side_u)) * inverse, 0.0)

        place = fma(side_u, u, fma(side_v, v, corner))
        normal = unit(between(vertices.normal[a], vertices.normal[b], vertices.normal[c], u, v))
        face = cross(side_u, side_v)
        normal = where(dot(face, to_eye) * dot(face, normal) < 0.0, -normal, normal)
        at, scale = project(camera, place)
        spread = fma(blur_radius(band.lens, at.z), floats(band.fineness) * 0.4, 1.0)
        footprint = spread / (scale * sqrt(maximum(dot(normal, to_eye), GRAZING)))

        # Steps along two tangents, as shares of the triangle's sides, carry over to the pattern.
        origin = vertices.pattern[a]
        pattern_u, pattern_v = vertices.pattern[b] - origin, vertices.pattern[c] - origin
        tangent = unit(
            cross(normal, where(absolute(normal.y) < 0.9, vec3(0.0, 1.0, 0.0), vec3(1.0, 0.0, 0.0)))
        )
        reach = 0.5 * footprint / dot(face, normal)
        reach = where(absolute(reach) < 1e18, reach, 0.0)
        by_u, by_v = cross(side_v, normal) * reach, cross(normal, side_u) * reach
        across = cross(normal, tangent)
        samples.step_u[row] = pattern_u * dot(tangent, by_u) + pattern_v * dot(tangent, by_v)
        samples.step_v[row] = pattern_u * dot(across, by_u) + pattern_v * dot(across, by_v)
        samples.pattern[row] = fma(pattern_u, u, fma(pattern_v, v, origin))
        samples.place[row], samples.normal[row], samples.tangent[row] = place, normal, tangent
        samples.scale[row] = vertices.scale[a]
        samples.blur[row] = footprint / vertices.scale[a]
        samples.color[row] = between(vertices.color[a], vertices.color[b], vertices.color[c], u, v)
        samples.burn[row] = between(vertices.burn[a], vertices.burn[b], vertices.burn[c], u, v)
        samples.heat[row] = between(vertices.heat[a], vertices.heat[b], vertices.heat[c], u, v)
        samples.bark[row] = between(vertices.bark[a], vertices.bark[b], vertices.bark[c], u, v)


BLURRED, BLURRED_EDGE = 1.3, 3.0  # pixels of defocus, from which one sample serves
STEP = 3.0  # samples' widths of depth within a pixel, from which it lies on an outline
SAMPLE, TRIANGLE = (Hits.fields[name].offset for name in ("sample", "triangle"))


@inline
def _shaded_counts(band: Band, inverse_depth: Columns, y: int, x: int) -> Words:
    camera, left = band.camera, (lane_numbers() + x) * 2
    a, b = gather(inverse_depth, y, left), gather(inverse_depth, y, left + 1)
    c, d = gather(inverse_depth, y + 1, left), gather(inverse_depth, y + 1, left + 1)
    high, low = maximum(maximum(a, b), maximum(c, d)), minimum(minimum(a, b), minimum(c, d))
    # A plane is linear in inverse depth, so its two diagonals have one mean.
    is_edge = (absolute(a + d - b - c) * camera.scale > STEP / 2) | (
        (high - low) * camera.scale > 4 * STEP
    )
    blur = blur_radius(band.lens, high / fma(high, camera.inverse_depth, 1.0))
    is_soft = blur > where(is_edge, BLURRED_EDGE, BLURRED)
    return where(is_soft, words(1), where(is_edge, words(4), words(2)))


@kernel
def sort_samples(
    band: Band,
    inverse_depth: Columns,
    owners: WordColumns,
    materials: ByteArray,
    ends: IntArray,
    hits: WordColumns,
    ranks: WordColumns,
) -> None:
    """Sorts samples by material. `ends` starts as zeros; `ranks` gets each one's row plus 1."""
    fineness, width = band.fineness, owners.shape[1]
    for filling in range(2):
        for down in range(owners.shape[0] // fineness):
            y = down * fineness
            for x in range(0, width // fineness, LANES):
                counts = _shaded_counts(band, inverse_depth, y, x) if fineness == 2 else words(1)
                for pixel in range(LANES):
                    count, first = np.int64(lane(counts, pixel)), (x + pixel) * fineness
                    for index in range(count):
                        # The main diagonal comes first.
                        line, column = y + (index & 1), first + (index + 1 >> 1 & 1)
                        owner = owners[line, column]
                        material = materials[owner]
                        row = ends[material]
                        ends[material] = row + 1
                        if filling:
                            hits[SAMPLE, row] = line * width + column
                            hits[TRIANGLE, row] = owner - 1
                            ranks[line, column] = row + 1 if owner else 0
                    if filling and fineness == 2 and count < 4:
                        if count == 1:
                            ranks[y + 1, first + 1] = ranks[y, first]
                        ranks[y, first + 1] = ranks[y, first]
                        ranks[y + 1, first] = ranks[y + 1, first + 1]
        start = 0
        for material in range(0 if filling else len(ends)):
            ends[material], start = start, start + ends[material]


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
