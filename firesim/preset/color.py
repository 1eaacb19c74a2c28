"""Provides the colours that a preset can name: CSS names, heat ramps and glowing bodies."""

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
# The colour names of CSS, with their hexadecimal digits.
_TABLE = """
aliceblue:f0f8ff antiquewhite:faebd7 aqua:00ffff aquamarine:7fffd4 azure:f0ffff beige:f5f5dc
bisque:ffe4c4 black:000000 blanchedalmond:ffebcd blue:0000ff blueviolet:8a2be2 brown:a52a2a
burlywood:deb887 cadetblue:5f9ea0 chartreuse:7fff00 chocolate:d2691e coral:ff7f50
cornflowerblue:6495ed cornsilk:fff8dc crimson:dc143c cyan:00ffff darkblue:00008b darkcyan:008b8b
darkgoldenrod:b8860b darkgray:a9a9a9 darkgreen:006400 darkgrey:a9a9a9 darkkhaki:bdb76b
darkmagenta:8b008b darkolivegreen:556b2f darkorange:ff8c00 darkorchid:9932cc darkred:8b0000
darksalmon:e9967a darkseagreen:8fbc8f darkslateblue:483d8b darkslategray:2f4f4f
darkslategrey:2f4f4f darkturquoise:00ced1 darkviolet:9400d3 deeppink:ff1493 deepskyblue:00bfff
dimgray:696969 dimgrey:696969 dodgerblue:1e90ff firebrick:b22222 floralwhite:fffaf0
forestgreen:228b22 fuchsia:ff00ff gainsboro:dcdcdc ghostwhite:f8f8ff gold:ffd700 goldenrod:daa520
gray:808080 green:008000 greenyellow:adff2f grey:808080 honeydew:f0fff0 hotpink:ff69b4
indianred:cd5c5c indigo:4b0082 ivory:fffff0 khaki:f0e68c lavender:e6e6fa lavenderblush:fff0f5
lawngreen:7cfc00 lemonchiffon:fffacd lightblue:add8e6 lightcoral:f08080 lightcyan:e0ffff
lightgoldenrodyellow:fafad2 lightgray:d3d3d3 lightgreen:90ee90 lightgrey:d3d3d3 lightpink:ffb6c1
lightsalmon:ffa07a lightseagreen:20b2aa lightskyblue:87cefa lightslategray:778899
lightslategrey:778899 lightsteelblue:b0c4de lightyellow:ffffe0 lime:00ff00 limegreen:32cd32
linen:faf0e6 magenta:ff00ff maroon:800000 mediumaquamarine:66cdaa mediumblue:0000cd
mediumorchid:ba55d3 mediumpurple:9370db mediumseagreen:3cb371 mediumslateblue:7b68ee
mediumspringgreen:00fa9a mediumturquoise:48d1cc mediumvioletred:c71585 midnightblue:191970
mintcream:f5fffa mistyrose:ffe4e1 moccasin:ffe4b5 navajowhite:ffdead navy:000080 oldlace:fdf5e6
olive:808000 olivedrab:6b8e23 orange:ffa500 orangered:ff4500 orchid:da70d6 palegoldenrod:eee8aa
palegreen:98fb98 paleturquoise:afeeee palevioletred:db7093 papayawhip:ffefd5 peachpuff:ffdab9
peru:cd853f pink:ffc0cb plum:dda0dd powderblue:b0e0e6 purple:800080 rebeccapurple:663399 red:ff0000
rosybrown:bc8f8f royalblue:4169e1 saddlebrown:8b4513 salmon:fa8072 sandybrown:f4a460
seagreen:2e8b57 seashell:fff5ee sienna:a0522d silver:c0c0c0 skyblue:87ceeb slateblue:6a5acd
slategray:708090 slategrey:708090 snow:fffafa springgreen:00ff7f steelblue:4682b4 tan:d2b48c
teal:008080 thistle:d8bfd8 tomato:ff6347 turquoise:40e0d0 violet:ee82ee wheat:f5deb3 white:ffffff
whitesmoke:f5f5f5 yellow:ffff00 yellowgreen:9acd32 transparent:00000000
"""

COLOR_NAMES = dict(entry.split(":") for entry in _TABLE.split())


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
    if kelvin < 800:  # all that shows is the far red, where the fit's tails are inaccurate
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


# The named heat ramps other than "blackbody", from cool to hot.
RAMPS = {
    "gas": ("#0a1470", "#1238e0", "#2c78ff", "#64b4ff", "#80c4ff"),
    "magic": ("#30085c", "#7418d8", "#c040ff", "#ff8cf0", "#ffe4ff"),
}
