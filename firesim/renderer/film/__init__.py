"""Develops a film of light into a picture: bloom, exposure, tone curve, background and sRGB."""
