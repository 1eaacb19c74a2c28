"""Works out how much smoke and flame hide the background, and the alpha that a file should hold.

Browsers, editors and engines blend sRGB values, where the renderer blends light. Flame is soot,
which stops light as well as giving it off; without that it would look pink on a blue sky.
"""

from itertools import product

import numpy as np

from firesim.backend.kernel import inline
from firesim.backend.lanes import Floats, Vec3, floor, fma, maximum, minimum, some, vec3
from firesim.fields.color import encode_srgb
from firesim.maths.elementary import exp, saturate, smooth

SLACK = 4 / 255  # how much too bright smoke may be over its own grey, for being truer over white
TRACE = 32  # a pixel with less than 1 / this of full alpha leaves no rim that can be seen
TINT = 1.2, 0.9, 4.0  # how fast thick flame stops the colours that it lacks; soot stops blue most
THIN, THICK = 0.02, 0.3  # the light between which flame grows thick enough for that. A glow is not.


@inline
def display_alpha(light: Vec3, coverage: Floats) -> Floats:
    """The alpha with which smoke vanishes over its own colour, as it does in linear light.

    Its light over black is encoded as more than `coverage` times its encoded colour, so it must
    hide more too. Black smoke keeps its coverage, and pure glow has none.
    """
    own = minimum(maximum(maximum(light.x, light.y), light.z) / maximum(coverage, 1e-9), 1.0)
    levels = encode_srgb(vec3(own * coverage, own, own))
    return maximum((levels.x - SLACK) / maximum(levels.y, SLACK), coverage)


@inline
def unmultiplied(levels: Vec3, coverage: Floats, white: float) -> tuple[Vec3, Floats]:
    """Converts to straight alpha that gives `levels` over black, and no dark fringe on white."""
    alpha = maximum(maximum(levels.x, levels.y), maximum(levels.z, coverage))
    return floor(fma(levels, white / maximum(alpha, 1.0), 0.5)), alpha


def bleed(pixels: np.ndarray) -> None:
    """Gives clear pixels of straight RGBA their neighbours' colour, which filtering mixes in."""
    alpha = np.ascontiguousarray(pixels[..., 3])
    solid = np.pad(alpha > np.iinfo(pixels.dtype).max // TRACE, 1)
    near = solid[:-2] | solid[1:-1] | solid[2:]
    rim = np.flatnonzero((near[:, :-2] | near[:, 1:-1] | near[:, 2:]) & (alpha == 0))
    rows, columns = np.divmod(rim, alpha.shape[1])
    sums = np.zeros((len(rim), 4))
    for down, across in product((-1, 0, 1), repeat=2):
        at = (rows + down).clip(0, len(alpha) - 1), (columns + across).clip(0, alpha.shape[1] - 1)
        sums[:, :3] += pixels[at][:, :3] * alpha[at][:, None].astype(float)
        sums[:, 3] += alpha[at]
    pixels[rows, columns, :3] = np.rint(sums[:, :3] / sums[:, 3:])


@inline
def hidden(shown: Vec3, coverage: Floats, opacity: float) -> Floats:
    """The share of the background that smoke and flame hide. `shown` is their light, after tone.

    Flame hides no more than it gives, so it never draws a dark outline.
    """
    brightest = saturate(maximum(maximum(shown.x, shown.y), shown.z))
    return maximum(coverage, saturate(brightest * min(opacity, 1.0)))


@inline
def transmittance(shown: Vec3, coverage: Floats, opacity: float) -> Vec3:
    """What is left of the background, by channel."""
    shown = saturate(shown)
    brightest = maximum(maximum(shown.x, shown.y), shown.z)
    clear, own = 1.0 - hidden(shown, coverage, opacity), brightest - coverage
    if not some(own > THIN):
        return vec3(clear, clear, clear)
    lacking = (shown - brightest) * (smooth((own - THIN) * (1.0 / (THICK - THIN))) * opacity)
    tint = vec3(exp(lacking.x * TINT[0]), exp(lacking.y * TINT[1]), exp(lacking.z * TINT[2]))
    return tint * clear
