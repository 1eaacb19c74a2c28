"""Defines what is kept of the props for each pixel while the camera is still, premultiplied."""

from firesim.backend.arguments import Buffer, FloatField, VectorField, WordField


class Light(Buffer):
    """A frame is steady + fire * sum(share * lamp's surge) + glow * the embers' breath."""

    steady: VectorField  # of the suns and the sky
    fire: VectorField  # with every lamp at its usual power
    glow: VectorField  # of embers, and what they light
    coverage: FloatField


class Surfaces(Light):
    """A sample, or the mean of a pixel's. A pixel's place and depth are its nearest sample's."""

    albedo: VectorField
    normal: VectorField
    place: VectorField
    depth: FloatField
    blur: FloatField  # a pixel's radius of defocus


class Shares(Buffer):
    """Each lamp's part in a pixel's firelight, a byte a lamp, and the phase of its embers."""

    low: WordField
    high: WordField
    phase: FloatField
