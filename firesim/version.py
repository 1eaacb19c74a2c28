"""The release number, read by the build and by `firesim --version`."""

__version__ = "0.2.0"
