"""How kernels are declared, compiled, cached and run. Nothing outside this package sees numba."""
