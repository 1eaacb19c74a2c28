"""Fewer colours, for the encoders: a GIF's palette, dither and LZW, and calm for lossy alpha."""
