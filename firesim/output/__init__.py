"""Pixels in, files out: a module per format, each imported only when it is asked for."""
