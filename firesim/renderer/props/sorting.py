"""The triangles that a band's samples meet in; the samples worth shading, sorted by material, out.

A pixel on an outline shades all four of its samples, one within a surface shades two, and one that
the lens will blur shades one. The others take the result of a sample that is shaded.
"""

import numpy as np

from firesim.backend.arguments import ByteArray, Columns, IntArray, WordColumns
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Words,
    absolute,
    fma,
    gather,
    lane,
    lane_numbers,
    maximum,
    minimum,
    where,
    words,
)
from firesim.renderer.draw.camera import blur_radius
from firesim.renderer.props.samples import Band, Hits

BLURRED, BLURRED_EDGE = 1.3, 3.0  # pixels of defocus, from which one sample serves
STEP = 3.0  # samples' widths of depth within a pixel, from which it lies on an outline
SAMPLE, TRIANGLE = (Hits.fields[name].offset for name in ("sample", "triangle"))


@inline
def _shaded_counts(band: Band, inverse_depth: Columns, y: int, x: int) -> Words:
    camera, left = band.camera, (lane_numbers() + x) * 2
    a, b = gather(inverse_depth, y, left), gather(inverse_depth, y, left + 1)
    c, d = gather(inverse_depth, y + 1, left), gather(inverse_depth, y + 1, left + 1)
    high, low = maximum(maximum(a, b), maximum(c, d)), minimum(minimum(a, b), minimum(c, d))
    # A plane is linear in inverse_depth, so its two diagonals have one mean.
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
    """A counting sort. `ends` starts as zeros; `ranks` takes each sample's row plus 1."""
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
                            hits[SAMPLE, row], hits[TRIANGLE, row] = (
                                line * width + column,
                                owner - 1,
                            )
                            ranks[line, column] = row + 1 if owner else 0
                    if filling and fineness == 2 and count < 4:
                        if count == 1:
                            ranks[y + 1, first + 1] = ranks[y, first]
                        ranks[y, first + 1], ranks[y + 1, first] = (
                            ranks[y, first],
                            ranks[y + 1, first + 1],
                        )
        start = 0
        for material in range(0 if filling else len(ends)):
            ends[material], start = start, start + ends[material]
