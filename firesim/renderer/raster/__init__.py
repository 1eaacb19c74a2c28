"""Splats in pixel space in, a film of premultiplied light out. It knows nothing of particles."""
