"""Computes elementary functions, on kernels' lanes and on numpy arrays.

Sines and exponentials are polynomials, so that every CPU gives the same bits.
"""

from firesim.backend.kernel import inline
from firesim.backend.lanes import (
    Floats,
    fma,
    from_bits,
    maximum,
    minimum,
    nearest,
    words,
    wrapped,
)


@inline
def clamp(x: Floats, low: Floats, high: Floats) -> Floats:
    """Limits x to a range. NaN becomes `low`."""
    return minimum(maximum(x, low), high)


@inline
def saturate(x: Floats) -> Floats:
    return minimum(maximum(x, 0.0), 1.0)


@inline
def smooth(x: Floats) -> Floats:
    """0 up to x = 0, 1 from x = 1, and an S between."""
    t = minimum(maximum(x, 0.0), 1.0)
    return t * t * fma(t, -2.0, 3.0)


@inline
def smoothstep(start: float, end: float, value: Floats) -> Floats:
    """0 at `start`, 1 at `end`, and an S between."""
    return smooth((value - start) * (1.0 / (end - start)))


@inline
def sine(turns: Floats) -> Floats:
    """sin(2 pi turns), within 1e-6."""
    x = wrapped(turns)
    s = x * x
    series = fma(fma(fma(s, 12.2333165, -38.1232039), s, 67.0438991), s, -64.8346812)
    return x * (0.25 - s) * fma(series, s, 25.1327304)


@inline
def cosine(turns: Floats) -> Floats:
    return sine(turns + 0.25)


@inline
def exp(x: Floats) -> Floats:
    """Computes e^x to a part in a million near 0, and six at 80 or -80, where x is clamped."""
    octaves = clamp(x, -80.0, 80.0) * 1.44269504
    whole = nearest(octaves)
    f = octaves - whole
    series = fma(fma(fma(f, 0.00134072559, 0.00967187567), f, 0.0555030837), f, 0.240222346)
    return fma(fma(series, f, 0.693147215), f, 1.0) * from_bits(words(whole + 127.0) << 23)
