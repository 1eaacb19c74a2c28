"""Compiles a scene into the read-only records and tables that kernels work from."""
