"""A user's bytes in, text out: UTF-8, UTF-16, UTF-32 or Windows-1252, marked or not.

Every format that is read begins with an ASCII character, so JSON's rule tells its encoding. The
libraries that guess from letter frequencies misread short files that are sound UTF-8.
"""

import codecs
import io

LEGACY = "firesim.cp1252"  # the error handler for bytes that are not Unicode


def _legacy(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(LEGACY, _legacy)


def decoded(data: bytes, encoding: str | None = None) -> str:
    """`encoding` is one that the file itself declares."""
    from json import detect_encoding

    return data.decode(encoding or detect_encoding(data), LEGACY)


def streamed(stream: io.BufferedReader) -> io.TextIOWrapper:
    """The same, line by line as a pipe delivers it."""
    from json import detect_encoding

    return io.TextIOWrapper(stream, detect_encoding(stream.peek(4)), LEGACY)
