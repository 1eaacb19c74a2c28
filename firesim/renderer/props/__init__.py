"""Draws a preset's props: a depth buffer, and the light that leaves them at each moment."""
