"""Indexed colour for GIF: choosing a palette, dithering to it and compressing the indices."""
