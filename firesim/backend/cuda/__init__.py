"""Runs kernels on an NVIDIA GPU: the same functions, with lanes one wide and a thread to a row.

numba-cuda compiles them. CuPy holds the arrays and launches the code.
Nothing outside this package imports either.
"""
