"""Draws toon and pixel art, in place of the realistic lighting and painting.

`shapes` measures each group once. In each frame it then cuts that, by the rules in `forms`, into
shapes, which are distance fields, and `toon` or `pixel` paints those. It all runs on the CPU.
"""
