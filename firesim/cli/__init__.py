"""Runs the command line. A command's module is imported only when that command runs."""
