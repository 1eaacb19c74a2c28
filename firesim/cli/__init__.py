"""The command line: one file a command, each importing the engine only when it runs."""
