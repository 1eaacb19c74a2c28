"""Draws each particle of a sheet as its own patch of the surface, so that the patches tile.

A fold seen edge on piles many patches into one line, which is what makes a flame look crisp.
"""

from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, floats, fma, load, maximum, sqrt, vec3, where
from firesim.draw.appearance import Sketch, aged, ink, opacity, pigment, rewound, shine
from firesim.draw.camera import Camera, project, visibility
from firesim.effect.clock import Moment
from firesim.effect.components import (
    ACROSS,
    ALONG,
    AREA,
    MOTTLE,
    ONSET,
    POSITION,
    PREVIOUS,
    WAS_ACROSS,
    WAS_ALONG,
    Particles,
)
from firesim.effect.look import Look
from firesim.maths.curves import follow
from firesim.maths.elementary import saturate, smooth
from firesim.maths.solids import Solids
from firesim.maths.vector import cross, dot, length
from firesim.raster.splats import put_ellipse
from firesim.sim.life import key_of

OVERLAP = 1.9  # a patch's radius over the gap to its neighbours; less lets the weave show
WHOLE = 0.4  # up to this share of `tear`, a gap costs no brightness


@kernel
def draw_sheet(
    look: Look,
    camera: Camera,
    solids: Solids,
    moment: Moment,
    particles: Particles,
    sketch: Sketch,
    first: int,
    last: int,
) -> None:
    """Flame burns as brightly however it is stretched. Smoke keeps its mass, and so thins."""
    for row in range(first, last, LANES):
        key, sheet = key_of(particles, row), particles.sheet
        age, life, behind, alive = aged(look, moment, particles, row)
        place = rewound(particles.body, POSITION, PREVIOUS, row, behind)
        across = rewound(sheet, ACROSS, WAS_ACROSS, row, behind)
        along = rewound(sheet, ALONG, WAS_ALONG, row, behind)
        onset = load(sheet, ONSET, row)
        life = saturate((life - onset) / maximum(1.0 - onset, 1e-3))
        gap = sqrt(dot(across, across) + dot(along, along))
        color, alpha = pigment(look, particles, row, key, life)
        area = load(sheet, AREA, row) if look.covers else length(cross(across, along))
        area *= alpha * load(sheet, MOTTLE, row) * smooth((1.0 - gap / look.tear) / (1.0 - WHOLE))
        area = where(alive, area, 0.0)

        centre, scale = project(camera, place)
        a = (project(camera, place + across)[0] - centre) * OVERLAP
        b = (project(camera, place + along)[0] - centre) * OVERLAP
        blur = follow(look.size, key, life) * scale * 0.5
        shape = vec3(
            fma(a.x, a.x, fma(b.x, b.x, blur * blur)),
            fma(a.x, a.y, b.x * b.y),
            fma(a.y, a.y, fma(b.y, b.y, blur * blur)),
        )
        peak = area * scale * scale * visibility(camera, solids, place)
        peak /= put_ellipse(sketch.splats, row, camera.canvas, centre, shape, False, peak > 0.0)
        if look.covers:
            peak = opacity(peak)
        light = shine(look, key, life, age * moment.tick, color, floats(1.0))
        ink(look, sketch, row, place, color, light, peak, area)
