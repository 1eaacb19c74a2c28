"""Writes pictures and animations to files. `formats` has a row for each kind of file."""
