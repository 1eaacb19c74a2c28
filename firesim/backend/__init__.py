"""Declares, compiles, caches and runs kernels. Nothing outside this package sees numba."""
