"""Turns particles into pixels: draws, lights, paints, develops and composites them."""
