"""Provides the tone curves, which compress light into the range that a display can show."""

from firesim.backend.kernel import inline
from firesim.backend.lanes import (
    Floats,
    Vec3,
    bits_of,
    fma,
    from_bits,
    maximum,
    minimum,
    vec3,
)

TONES = ("none", "filmic", "camera")  # `image.tone`, which kernels know by its place here
FILMIC, CAMERA = TONES.index("filmic"), TONES.index("camera")

# The `camera` curve.
VIVID = 0.014  # the share of red's lead over green that is taken from the rest
REDDENING = 1.15  # how much of its green a pure red loses, between these two levels of light
REDDENED = 0.07, 1.5
SPILL = 0.47  # of the middle channel, into the weakest, once it is nearly full
TOE = 0.022  # light below this is pressed towards black


@inline
def toned(light: Vec3, tone: int) -> Vec3:
    if tone == CAMERA:
        return camera_response(light)
    return filmic(light) if tone == FILMIC else light


@inline
def camera_response(light: Vec3) -> Vec3:
    """As a photograph shows fire: thin flame is red, not brown, and the core burns out to white.

    Warm colours at the level of thin flame are made redder, and then each channel fills on its own.
    """
    light = minimum(light, 1e4)
    lead = maximum(light.x - light.y, 0.0)
    # Purity, lead / red, squared; times thinness, red b / ((red + a) (red + b)).
    under = (light.x + 1e-9) * (light.x + REDDENED[0]) * (light.x + REDDENED[1])
    kept = fma(lead * lead / under, -REDDENING * REDDENED[1], 1.0)
    x = maximum(light * vec3(1.0, kept, kept) - vec3(0.0, lead, lead * 0.25) * VIVID, 0.0)
    middle = maximum(minimum(x.x, x.y), minimum(maximum(x.x, x.y), x.z))
    x = fma(maximum(middle - x, 0.0), SPILL * middle / (middle + 3.0), x)
    over, under = x * (x + TOE * 0.15), x + TOE  # their ratio r becomes r / sqrt(r^2 + 1)
    squares = fma(over, over, under * under)
    roots = vec3(inverse_root(squares.x), inverse_root(squares.y), inverse_root(squares.z))
    return over * 1.02 * roots


@inline
def inverse_root(x: Floats) -> Floats:
    """Computes 1 / sqrt(x) to a float's precision, faster than a root and a division do."""
    guess = from_bits(0x5F3759DF - (bits_of(x) >> 1))
    error = fma(x * guess, -guess, 1.0)
    series = fma(fma(fma(error, 0.2725526, 0.3139209), error, 0.3750080), error, 0.49999843)
    return fma(guess * error, series, guess)


@inline
def filmic(light: Vec3) -> Vec3:
    """Narkowicz's fit of the ACES curve, per channel, after a little of each runs into the next.

    As red saturates, green catches up, so brighter fire turns from red through orange to yellow.
    The blue that it is lent takes the core to cream; without that it would be lemon.
    """
    red, green, blue = light.x, light.y, light.z
    x = vec3(red, red * 0.005 + green * 0.995, red * 0.001 + green * 0.11 + blue * 0.889)
    x = minimum(x * 0.6, 1e4)
    under = fma(x, fma(x, 2.43, 0.59), 0.14)
    others = vec3(under.y * under.z, under.x * under.z, under.x * under.y)  # for one division
    return x * fma(x, 2.51, 0.03) * others * (1.0 / (others.x * under.x))
