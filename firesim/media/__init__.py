"""Reads the files that users bring: images, video, tracks, fonts, logos and palettes."""
