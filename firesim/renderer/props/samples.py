"""Chooses which of the camera's samples to shade, and finds the point on a prop at each.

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
    maximum,
    minimum,
    sqrt,
    vec3,
    where,
    words,
)
from firesim.maths.elementary import cross, dot, unit, vector
from firesim.renderer.draw.camera import Camera, Lens, blur_radius, project
from firesim.renderer.props.points import Points
from firesim.renderer.props.triangles import Triangles

GRAZING = 0.2  # the cosine beyond which a sample's footprint is taken to grow no longer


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
