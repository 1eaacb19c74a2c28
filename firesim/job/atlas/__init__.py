"""Lays many moments out in one picture: the sprite sheet and the timeline strip."""
