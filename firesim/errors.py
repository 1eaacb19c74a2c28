"""Defines the failures that are reported without a traceback, each with its exit status."""


class FiresimError(Exception):
    """A failure whose message names the cause and the hint."""

    status = 1


class RenderError(FiresimError):
    """Rendering or writing failed after a valid request."""


class InputError(FiresimError):
    """The call, the preset or a file that it names is at fault."""

    status = 2
