"""Solves gas on a grid that particles feed, and shapes it into a volume to draw."""
