"""Sets part of a picture alight, or burns it away.

One map says when the fire arrives at each pixel. It drives both the emitters and the surface.
"""
