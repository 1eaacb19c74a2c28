"""A film of light in, a picture out: bloom, exposure, tone curve, background and sRGB."""
