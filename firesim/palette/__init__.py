"""Reduces pictures to a palette, and compresses the indices as a GIF needs."""
