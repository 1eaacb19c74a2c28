"""Flame is soot, which stops light as it gives it off. Without that it is pink on blue sky."""

from firesim.backend.kernel import inline
from firesim.backend.lanes import Floats, Vec3, maximum, some, vec3
from firesim.maths.elementary import exp, saturate, smooth

TINT = 1.2, 0.9, 4.0  # how fast thick flame stops the colours that it lacks; soot stops blue most
THIN, THICK = 0.02, 0.3  # the light between which flame grows thick enough for that. A glow is not.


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
