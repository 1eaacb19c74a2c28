"""Paints splats onto a film of premultiplied light. It knows nothing of particles."""
