"""Draws the volumes of fluids, by marching rays through them."""
