"""Converts one pixel's light and coverage to levels and alpha, and writes its bytes."""

from itertools import product

import numpy as np

from firesim.backend.arguments import Record
from firesim.backend.kernel import inline
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    Words,
    bits_of,
    floats,
    floor,
    fma,
    from_bits,
    lane,
    lane_numbers,
    maximum,
    minimum,
    nearest,
    read,
    some,
    three_bytes,
    vec3,
    write,
)
from firesim.fields.color import encode_srgb, encode_srgb_roughly
from firesim.maths.elementary import exp, saturate, smooth
from firesim.maths.vector import load3
from firesim.renderer.raster.film import COVERAGE

TONES = ("none", "filmic", "camera")  # `image.tone`, which kernels know by its place here
FILMIC, CAMERA = TONES.index("filmic"), TONES.index("camera")

# The `camera` curve.
VIVID = 0.014  # the share of red's lead over green that is taken from the rest
REDDENING = 1.15  # how much of its green a pure red loses, between these two levels of light
REDDENED = 0.07, 1.5
CROSSTALK = 0.47  # of the middle channel, into the weakest, once it is nearly full
TOE = 0.022  # light below this is pressed towards black

SLACK = 4 / 255  # how much too bright smoke may be over its own grey, for being truer over white
TRACE = 32  # a pixel with less than 1 / this of full alpha leaves no rim that can be seen
TINT = 1.2, 0.9, 4.0  # how fast thick flame stops the colours that it lacks; soot stops blue most
THIN, THICK = 0.02, 0.3  # the light between which flame grows thick enough for that. A glow is not.

DARK = 0.01  # a backdrop with less light than this shows no dimming, and is spared the work
SPILL = LANES // 3 + 1  # pixels beyond a packet of 8-bit RGB that its fourth bytes fall on
ROUNDER = 1.5 * 2**23  # a float this large has no fraction, and its low bits count the units


@inline
def graded(light: Vec3, tone: int) -> Vec3:
    """The first half of a tone curve, in which the channels run into each other."""
    if tone == CAMERA:
        return camera_grade(light)
    return filmic_grade(light) if tone == FILMIC else light


@inline
def compressed(light: Vec3, tone: int) -> Vec3:
    """The second half, in which each channel fills on its own."""
    if tone == CAMERA:
        return camera_curve(light)
    return filmic_curve(light) if tone == FILMIC else light


@inline
def camera_grade(light: Vec3) -> Vec3:
    """As a photograph shows fire: thin flame is red, not brown, and the core burns out to white."""
    light = minimum(light, 1e4)
    lead = maximum(light.x - light.y, 0.0)
    # Purity, lead / red, squared; times thinness, red b / ((red + a) (red + b)).
    under = (light.x + 1e-9) * (light.x + REDDENED[0]) * (light.x + REDDENED[1])
    kept = fma(lead * lead / under, -REDDENING * REDDENED[1], 1.0)
    x = maximum(light * vec3(1.0, kept, kept) - vec3(0.0, lead, lead * 0.25) * VIVID, 0.0)
    middle = maximum(minimum(x.x, x.y), minimum(maximum(x.x, x.y), x.z))
    return fma(maximum(middle - x, 0.0), CROSSTALK * middle / (middle + 3.0), x)


@inline
def camera_curve(x: Vec3) -> Vec3:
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
def filmic_grade(light: Vec3) -> Vec3:
    """As red saturates, green catches up, so brighter fire turns from red through orange to yellow.

    The blue that it is lent takes the core to cream; without that it would be lemon.
    """
    red, green, blue = light.x, light.y, light.z
    x = vec3(red, red * 0.005 + green * 0.995, red * 0.001 + green * 0.11 + blue * 0.889)
    return minimum(x * 0.6, 1e4)


@inline
def filmic_curve(x: Vec3) -> Vec3:
    """Narkowicz's fit of the ACES curve."""
    under = fma(x, fma(x, 2.43, 0.59), 0.14)
    others = vec3(under.y * under.z, under.x * under.z, under.x * under.y)  # for one division
    return x * fma(x, 2.51, 0.03) * others * (1.0 / (others.x * under.x))


# Works out how much smoke and flame hide the background, and the alpha that a file should hold.
# Browsers, editors and engines blend sRGB values, where the renderer blends light. Flame is soot,
# which stops light as well as giving it off; without that it would look pink on a blue sky.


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


class Process(Record):
    """How one picture is developed."""

    width: int
    height: int
    gain: float  # the film's
    exposure: float
    tone: int
    vignette: float
    opacity: float
    display: bool  # the film and the backdrop hold sRGB values already
    straight: bool
    for_display: bool  # alpha is to be blended with sRGB values
    channels: int
    depth: int  # bytes to a channel


@inline
def with_own_light(
    process: Process, planes: np.ndarray, glow: Vec3, x: int, y: int
) -> tuple[Vec3, Floats]:
    """Returns the film's light plus the glow, and the film's coverage."""
    at, plane = y * planes.shape[2] + x, planes.shape[1] * planes.shape[2]
    own = vec3(read(planes, at), read(planes, at + plane), read(planes, at + 2 * plane))
    return fma(own, process.gain, glow), saturate(read(planes, at + COVERAGE * plane))


@inline
def vignetted(strength: float, squared: Floats) -> Floats:
    """What a lens lets through, by the cos^4 law. `squared` is 1 at the picture's corners."""
    return 1.0 - (1.0 - 1.0 / ((1.0 + squared) * (1.0 + squared))) * (strength / 0.75)


@inline
def off_centre(process: Process, x: int, y: int) -> Floats:
    width, height = np.float32(process.width), np.float32(process.height)
    right, down = floats(lane_numbers() + x) * 2.0 + (1.0 - width), np.float32(2 * y + 1) - height
    return fma(right, right, down * down) * (1.0 / (width * width + height * height))


@inline
def through_lens(process: Process, x: int, y: int) -> Floats:
    if process.vignette > 0.0:
        return vignetted(process.vignette, off_centre(process, x, y))
    return floats(1.0)


@inline
def backdrop_at(process: Process, backdrop: np.ndarray, x: int, y: int) -> Vec3:
    """`backdrop` has a row of each channel in turn, and one that is narrower is repeated."""
    return load3(backdrop, 3 * y, x if backdrop.shape[1] == process.width else 0)


@inline
def laid_over(process: Process, light: Vec3, coverage: Floats, behind: Vec3) -> Vec3:
    """Lays toned light over the backdrop, from 0 to 1."""
    if process.opacity > 0.0 and some(behind.x + behind.y + behind.z > DARK):
        return saturate(fma(behind, transmittance(light, coverage, process.opacity), light))
    return saturate(fma(behind, 1.0 - coverage, light))


@inline
def white_of(process: Process) -> float:
    return 255.0 if process.depth == 1 else 65535.0


@inline
def levels_in(process: Process, light: Vec3) -> Vec3:
    """Encodes light as sRGB, as exactly as the picture's depth needs."""
    return encode_srgb_roughly(light) if process.depth == 1 else encode_srgb(light)


@inline
def encoded(process: Process, shown: Vec3, coverage: Floats) -> tuple[Vec3, Floats]:
    """Returns the levels of colour and alpha, not yet rounded."""
    if process.for_display and not process.display and some(coverage > 0.0):
        coverage = display_alpha(shown, coverage)
    if not process.display:
        shown = levels_in(process, shown)
    if process.channels == 4:
        coverage = hidden(shown, coverage, process.opacity)
    return shown * white_of(process), coverage * white_of(process)


@inline
def dither(x: int, y: int) -> Floats:
    """A fixed, even pattern (the R2 sequence), short of half a level so that flat colours stay."""
    bits = (lane_numbers() + x) * 0xC13FA9A9 + y * 0x91E10DA5
    return floats(bits) * (0.47 / 2.0**31)


@inline
def put_dithered(
    process: Process, pixels: np.ndarray, x: int, y: int, stop: int, levels: Vec3, alpha: Floats
) -> None:
    levels = minimum(levels + dither(x, y), white_of(process))
    if process.straight:
        levels, alpha = unmultiplied(nearest(levels), nearest(alpha), white_of(process))
    put_pixels(process, pixels, x, y, stop, levels, alpha)


@inline
def rounded(level: Floats) -> Words:
    return bits_of(level + ROUNDER) & 0xFFFF


@inline
def packed(levels: Vec3) -> Words:
    """Packs three levels into a word, a byte each."""
    return rounded(levels.x) | (rounded(levels.y) << 8) | (rounded(levels.z) << 16)


@inline
def put_pixels(
    process: Process, pixels: np.ndarray, x: int, y: int, stop: int, levels: Vec3, alpha: Floats
) -> None:
    """Writes a packet of pixels. It may overwrite later ones before `stop`, not yet written."""
    size, left = process.channels * process.depth, stop - x
    at = (y * process.width + x) * size
    low, high = packed(levels) | (rounded(alpha) << 24), rounded(alpha)
    if process.depth == 2:
        low, high = rounded(levels.x) | (rounded(levels.y) << 16), rounded(levels.z) | (high << 16)
    elif left * size >= 4 * LANES:
        write(pixels, at, low if size == 4 else three_bytes(low))
        return
    for pixel in range(min(LANES, left)):
        both = np.int64(lane(low, pixel)) | np.int64(lane(high, pixel)) << 32
        for byte in range(size):
            pixels[at + pixel * size + byte] = both >> 8 * byte & 255
