"""The stage that takes the place of lighting and painting in toon and pixel art.

`levels` measures each group once. In each frame `flame` and `balls` then turn it into shapes,
which are distance fields, and `toon` or `pixel` paints those. It all runs on the CPU.
"""
