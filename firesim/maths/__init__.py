"""Provides mathematics for kernels, on lanes. It knows nothing of particles or pixels."""
