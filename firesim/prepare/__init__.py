"""Settles all that the frames of a run share, before the first of them is rendered.

Some stages must know the effect as a whole: where its flames usually are, how bright, how tall.
They learn it from prepasses, which are quick runs of a thinned copy of the effect. The moments that
a prepass looks at follow from the effect alone, so a frame is the same alone as in a clip.
"""

import numpy as np

from firesim.backend.threads import Pool
from firesim.effect.birth import SiteList
from firesim.effect.compile import compiled
from firesim.effect.solids import placed_props
from firesim.errors import InputError
from firesim.first_run import expected_kernels
from firesim.prepare.prepass import Prepass
from firesim.preset import Preset
from firesim.renderer.frame import Setup
from firesim.scene import resolve
from firesim.systems import SYSTEMS

__all__ = ["Prepass", "prepare"]


def prepare(preset: Preset, pool: Pool, prepass: Prepass | None = None) -> Setup:
    """Give a `prepass` of the same preset to share its work with the framing of the outputs."""
    if pool.arrays is not np and placed_props(resolve(preset)):
        raise InputError("props are drawn only on the CPU. Use --device cpu.")
    prepass, plate = prepass or Prepass(preset, pool), None
    burner, sites = None, dict[str, SiteList]()
    if preset.burn:
        from firesim.prepare.burn import alight

        preset, plate, burner, sites = alight(preset, pool)
    elif preset.plate.file:
        from firesim.prepare.plate import matched

        preset, plate, prepass = matched(preset, prepass)
    scene = resolve(preset)
    effect = compiled(scene, SYSTEMS, sites)
    pool.expect(expected_kernels(effect))
    return Setup(effect, prepass.props(scene), prepass.style(scene), plate, burner, prepass.fluids)
