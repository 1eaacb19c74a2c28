"""Draws what a fire does to the picture that it burns: char, holes, firelight and soot."""
