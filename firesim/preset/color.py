"""Colour science: the sRGB transfer curve, and the colour of a glowing body."""

import math
from functools import cache

SECOND_RADIATION_CONSTANT = 1.438777e7  # nanometre kelvins
COOLEST = 100.0  # kelvins; cooler bodies have the same hue, and would overflow the exponential

# The CIE 1931 observer as sums of lopsided Gaussians (Wyman, Sloan and Shirley, 2013):
# (height, centre, width below, width above), in nanometres.
OBSERVER = (
    ((1.056, 599.8, 37.9, 31.0), (0.362, 442.0, 16.0, 26.7), (-0.065, 501.1, 20.4, 26.2)),
    ((0.821, 568.8, 46.9, 40.5), (0.286, 530.9, 16.3, 31.1)),
    ((1.217, 437.0, 11.8, 36.0), (0.681, 459.0, 26.0, 13.8)),
)
XYZ_TO_SRGB = ((3.2406, -1.5372, -0.4986), (-0.9689, 1.8758, 0.0415), (0.0557, -0.2040, 1.0570))


def to_linear(channel: float) -> float:
    """Decodes an sRGB channel."""
    return channel / 12.92 if channel <= 0.04045 else math.pow((channel + 0.055) / 1.055, 2.4)


def to_srgb(channel: float) -> float:
    """Encodes linear light. Arranged so that 1 gives exactly 1."""
    return channel * 12.92 if channel <= 0.0031308 else 1 + 1.055 * (math.pow(channel, 1 / 2.4) - 1)


def blackbody(kelvin: float) -> tuple[float, float, float]:
    """Linear sRGB of a Planck radiator, clipped to the gamut, with its largest channel at 1."""
    red = green = blue = 0.0
    for wavelength, (to_red, to_green, to_blue) in _responses():
        exponent = SECOND_RADIATION_CONSTANT / (wavelength * max(kelvin, COOLEST))
        radiance = 1 / (wavelength**5 * math.expm1(exponent))
        red += radiance * to_red
        green += radiance * to_green
        blue += radiance * to_blue
    if kelvin < 800:  # all that shows is the far red, where the fit's tails are invalid
        return 1.0, 0.0, 0.0
    peak = max(red, green, blue)
    return max(red, 0) / peak, max(green, 0) / peak, max(blue, 0) / peak


@cache
def _responses() -> list[tuple[int, list[float]]]:
    """Linear sRGB of each visible wavelength."""
    responses = []
    for wavelength in range(390, 731, 10):
        x, y, z = (
            sum(
                height * math.exp(-0.5 * (offset / (below if offset < 0 else above)) ** 2)
                for height, centre, below, above in lobes
                for offset in [wavelength - centre]
            )
            for lobes in OBSERVER
        )
        responses.append((wavelength, [a * x + b * y + c * z for a, b, c in XYZ_TO_SRGB]))
    return responses
