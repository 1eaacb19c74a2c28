"""Renders fire, smoke and sparks from a TOML preset. Nothing heavy is imported until it is used."""

from typing import TYPE_CHECKING

from firesim.errors import FiresimError, InputError, RenderError
from firesim.version import __version__

__all__ = ["FiresimError", "InputError", "RenderError", "__version__", "frames", "load", "render"]

if TYPE_CHECKING:
    from firesim.api import frames, load, render
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'firesim' has no attribute {name!r}")
        from firesim import api

        return getattr(api, name)

    def __dir__():
        return __all__
