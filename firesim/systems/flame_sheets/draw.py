"""Draws each particle of a flame sheet as an ellipse with the shape of its patch."""

from firesim.backend.kernel import kernel
from firesim.backend.lanes import (
    LANES,
    floats,
    fma,
    maximum,
    minimum,
    sqrt,
    vec3,
    where,
)
from firesim.effect.components import Particles
from firesim.effect.placing import Basis, frame_of, placed, scale_of, turned
from firesim.maths.elementary import clamp, cross, dot, exp, length, saturate, smooth, vector
from firesim.renderer.draw.appearance import (
    DrawList,
    Paint,
    Viewing,
    age_of,
    color_of,
    emission,
    glow_of,
    opacity,
    rewound,
    size_of,
    smeared,
    travel,
    write_splat,
)
from firesim.renderer.draw.camera import project, splat_blur, visibility
from firesim.renderer.raster.splats import put_ellipse
from firesim.sim.life import key_of
from firesim.systems.flame_sheets import FlameSheet, noise_at

OVERLAP = 1.9  # a patch's radius over the gap to its neighbours; less lets the rows show
WHOLE = 0.4  # up to this share of `tear`, a gap costs no brightness
NEEDLE = 0.09  # a torn patch is blurred by this share, or it would stick out of a tight fold
WHOLE_FLICKER, TONGUE_FLICKER, TIP_FLICKER = 0.05, 0.6, 0.15  # of light, light and life, at depth 1


@kernel
def draw_flame_sheet(
    sheet: FlameSheet, viewing: Viewing, particles: Particles, out: DrawList, first: int, last: int
) -> None:
    """Draws the patches. Flame is as bright however it stretches, while smoke thins."""
    (look, camera, solids, moment, _), patch = viewing, particles.patch
    now, whole = floats(moment.time), floats(0.0)
    if sheet.flicker > 0.0:
        whole = noise_at(sheet.fire_flicker, vec3(0.0, 0.0, 0.0), now)
    for row in range(first, last, LANES):
        key, (seconds, life, behind, alive) = key_of(particles, row), age_of(moment, particles, row)
        place = rewound(particles.body.position[row], particles.body.previous[row], behind)
        across = rewound(patch.across[row], patch.was_across[row], behind)
        along = rewound(patch.along[row], patch.was_along[row], behind)
        life = saturate((life - patch.onset[row]) / maximum(1.0 - patch.onset[row], 1e-3))
        strength = patch.mottle[row]
        if sheet.flicker > 0.0:  # most at the tips, which also burn out early as a tongue dims
            tongue = noise_at(sheet.tongue_flicker, place - vector(sheet.base), now)
            surge = clamp(fma(tongue, TONGUE_FLICKER * life, whole * WHOLE_FLICKER), -1.0, 1.0)
            strength *= exp(surge * sheet.flicker)
            life = saturate(life * fma(maximum(-tongue, 0.0), sheet.flicker * TIP_FLICKER, 1.0))
        mass, frame = patch.area[row], frame_of(look.placing, particles, row)
        if sheet.keyed_rate:
            spacing = particles.initial.spacing[row]
            along, mass = along * spacing, mass * spacing
        if look.placing.active:  # the row ahead was born where the effect stood a little earlier
            ahead = Basis(
                particles.birth_pose.origin_ahead[row], particles.birth_pose.axes_ahead[row]
            )
            across, along = turned(frame, across), turned(frame, along) + placed(ahead, place)
            place, mass = placed(frame, place), mass * scale_of(frame) * scale_of(frame)
        torn = sqrt(dot(across, across) + dot(along, along)) / (sheet.tear * scale_of(frame))
        color, alpha = color_of(look, particles, row, key, life)
        area = mass if look.covers else length(cross(across, along))
        area = where(alive, area * (alpha * strength * smooth((1.0 - torn) / (1.0 - WHOLE))), 0.0)

        centre, scale = project(camera, place)
        a = (project(camera, place + across)[0] - centre) * OVERLAP
        b = (project(camera, place + along)[0] - centre) * OVERLAP
        blur = floats(0.0)
        if sheet.blurred:
            blur = size_of(look, particles, row, key, life) * scale_of(frame) * scale * 0.5
        extent = fma(a.x, a.x, fma(a.y, a.y, fma(b.x, b.x, b.y * b.y)))
        blur = fma(extent, torn * torn * NEEDLE, blur * blur) + splat_blur(camera.lens, centre.z)
        xx, yy = fma(a.x, a.x, fma(b.x, b.x, blur)), fma(a.y, a.y, fma(b.y, b.y, blur))
        shape = vec3(xx, fma(a.x, a.y, b.x * b.y), yy)
        if sheet.shutter > 0.0:
            way = project(camera, place + turned(frame, travel(moment, particles, row)))[0] - centre
            centre, shape = smeared(
                centre, shape, way, minimum(seconds, sheet.shutter) / moment.tick
            )
        peak = area * scale * scale * visibility(camera, solids, place)
        peak /= put_ellipse(out.splats, row, camera.canvas, centre, shape, False, peak > 0.0)
        light = emission(look, key, life, seconds, color, glow_of(look, particles, row, key, life))
        write_splat(look, out, row, Paint(place, color, light, opacity(look, peak), area))
