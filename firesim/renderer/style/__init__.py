"""Draws toon and pixel art, in place of the realistic lighting and painting.

`levels` measures each group once. In each frame `flame` and `balls` then turn it into shapes,
which are distance fields, and `toon` or `pixel` paints those. It all runs on the CPU.
"""
