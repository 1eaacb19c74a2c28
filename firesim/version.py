"""The release number, read by the build and by `firesim --version`."""

__version__ = "0.3.0"
