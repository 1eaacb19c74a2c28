"""Runs the command line. Each command has a module, which imports the engine only when it runs."""
