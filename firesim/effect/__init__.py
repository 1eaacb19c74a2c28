"""A preset in; the read-only records and tables that kernels work from out."""
